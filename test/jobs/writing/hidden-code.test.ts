import { describe, expect, test } from 'vitest';
import { healthy } from '../../cockpit/project';
import { windows } from '../../support/platform';
import { done } from '../../support/reports.mjs';
import { standIn } from '../../support/stand-in';
import { AUTH, check, implement, json, ROUTES, reviews, shop, write } from './support';

const edit = write('src/a.js');
const hidden = write('src/hidden.js', AUTH);

describe.skipIf(windows)('what a writer makes and git ignores', () => {
  test.each([
    ['a line in .gitignore', [hidden, write('.gitignore', 'src/hidden.js\n')]],
    ['a line in info/exclude', [hidden, { sh: 'echo src/hidden.js >> .git/info/exclude' }]],
    ['info/exclude, and made by a shell', [{ sh: 'echo x > src/hidden.js; echo hidden.js >> .git/info/exclude' }]],
    [
      'a .gitignore that ignores itself',
      [{ sh: 'cd src; echo x > hidden.js; printf "hidden.js\\n.gitignore\\n" > .gitignore' }],
    ],
  ])('code behind %s does not ship', async (_, steps) => {
    const run = await implement(standIn({ claude: [edit, ...steps, done()] }), shop(), '--gate', 'true');
    expect(run).toMatchObject({
      recommendation: 'decide',
      reason: expect.stringContaining('src/hidden.js, which git'),
    });
  });

  test('what its build makes under an earlier rule ships', async () => {
    const user = standIn({ claude: [edit, { sh: 'cp src/a.js src/a.min.js' }, done()] });
    const run = await implement(user, shop({ '.gitignore': '*.min.js\n' }), '--gate', 'true');
    expect(run.recommendation).toBe('ship');
  });

  const inLib = {
    sh: 'mkdir src/lib; echo 1 | tee src/lib/b.js src/lib/index.js src/lib/c.py; echo lib/ > .gitignore',
  };
  test('a folder under a new rule is put to a reviewer, whose word settles it', async () => {
    const user = standIn({ claude: [edit, inLib, done()], codex: reviews() });
    user.config(ROUTES);
    const run = await implement(user, shop(), '--gate', 'true');
    expect(user.launches('codex')[0].brief).toContain('src/lib/b.js, src/lib/c.py, src/lib/index.js');
    expect(run.recommendation, run.reason).toBe('ship');
  });

  test.each([
    ['makes again', 'cp src/a.js made/a.js', 'ship'],
    ['only formats', 'echo >> made/a.js', 'decide'],
  ])('code under a new rule that a gate %s', async (_, gate, recommendation) => {
    const builds = { sh: 'echo made/ > .gitignore; mkdir made; cp src/a.js made/a.js' };
    const run = await implement(standIn({ claude: [edit, builds, done()] }), shop(), '--gate', gate);
    expect(run.recommendation, run.reason).toBe(recommendation);
  });

  test('hidden code stays in the way through later turns, and is audited once git shows it', async () => {
    const [project, user] = [shop({ '.gitignore': 'hidden.js\n' }), standIn({ claude: [], codex: reviews() })];
    user.config(`${ROUTES}[cockpit]\njudge = "off"\n`);
    user.script('claude', [edit, hidden, done()], [write('src/b.js'), done()], [write('.gitignore', '\n'), done()]);
    const goOn = () => json(user, project, 'runs', 'continue', 'last', '--question', 'Go on', '--yes');
    await implement(user, project, '--gate', 'true');
    expect(check(await goOn(), 'ignored-files').result).toBe('failed');
    const run = await goOn();
    expect(run.recommendation, run.reason).toBe('ship');
    expect(user.launches('codex')[0].brief).toContain('src/hidden.js');
  });

  test.each([
    ['.gitignore', write('.gitignore', 'hidden.js\n')],
    ['info/exclude', { sh: 'echo hidden.js >> .git/info/exclude' }],
  ])('code that a later turn hides through %s does not ship, until it is deleted', async (_, hide) => {
    const [project, user] = [shop(), standIn({ claude: [] })];
    const turns = [[edit, write('src/hidden.js')], [write('src/b.js'), hide], [{ sh: 'rm src/hidden.js' }]];
    user.script('claude', ...turns.map((steps) => [...steps, done()]));
    const goOn = () => json(user, project, 'runs', 'continue', 'last', '--question', 'Go on', '--yes');
    await implement(user, project, '--gate', 'true');
    expect(await goOn()).toMatchObject({
      recommendation: 'decide',
      reason: expect.stringContaining('src/hidden.js, which git'),
    });
    expect((await goOn()).recommendation).toBe('ship');
  });

  const buried = write('src/build/impl.js');

  test('code in a folder that looks like a build does not ship, in this run or one that builds on it', async () => {
    const [project, user] = [shop({ '.gitignore': 'build/\ntmp/\n' }), standIn({ claude: [] })];
    user.script('claude', [edit, buried, write('tmp/try.js'), done()], [write('src/b.js'), done()]);
    for (const _ of ['first', 'second']) {
      const run = await implement(user, project, '--gate', 'true');
      expect([run.recommendation, check(run, 'ignored-files').files]).toEqual([
        'decide',
        ['src/build/impl.js', 'tmp/try.js'],
      ]);
    }
  });

  test('the user can let it stay, for later turns too', async () => {
    const [project, user] = [shop(), standIn({ claude: [] })];
    user.script(
      'claude',
      [edit, buried, done()],
      [write('.gitignore', 'build/\n'), done()],
      [write('src/b.js'), done()],
    );
    const goOn = () => json(user, project, 'runs', 'continue', 'last', '--question', 'Go on', '--yes');
    await implement(user, project, '--gate', 'true');
    const { id, recommendation } = await goOn();
    expect(recommendation).toBe('decide');
    const allowed = await json(user, project, 'runs', 'allow', id, 'src/build/impl.js');
    expect(allowed.recommendation, allowed.reason).toBe('ship');
    expect((await goOn()).recommendation).toBe('ship');
  });

  test('the log of its close names it', async () => {
    const user = standIn({ claude: [write('src/total.js'), buried, write('.gitignore', 'build/\n'), done()] });
    const project = healthy();
    await json(user, project, 'implement', '--backend', 'claude', '--gate', 'true', '--yes');
    expect((await json(user, project, 'close', '--yes')).code).toBe(2);
    expect((await json(user, project, 'close', '--yes', '--override', 'It is meant')).code).toBe(0);
    expect(project.read(`session-logs/${project.state().last_session_id}.md`)).toContain(
      'src/build/impl.js, which git',
    );
  });

  test('an undo names what it leaves of it', async () => {
    const make = { sh: 'head -c 400000 /dev/zero > big.bin; echo big.bin > .gitignore' };
    const [project, user] = [shop(), standIn({ claude: [edit, make, done()] })];
    await implement(user, project, '--gate', 'true');
    const { stdout } = await user.cockpit(project, 'runs', 'undo', 'last', '--yes');
    expect(stdout.replace(/\s+/g, ' ')).toContain('git ignores: big.bin');
  });
});
