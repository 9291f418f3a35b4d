import { describe, expect, test } from 'vitest';
import { healthy, NEXT } from '../../cockpit/project';
import { windows } from '../../support/platform';
import { done, finding } from '../../support/reports.mjs';
import { standIn } from '../../support/stand-in';
import { AUTH, check, implement, inFull, json, ROUTES, reviews, shop, write } from './support';

const GATE = 'grep -q "a = 3" src/a.js || { echo "not ok 1 - a is $((1+2))"; seq 200; exit 1; }';
const RIGHT = write('src/a.js', 'let a = 3;\n');
const ASKS = { report: 'VERDICT: BLOCKED, I need to know\n\n1. Which port?\n2. Which user?\n\nUNVERIFIED\nall\n' };
const limit = { type: 'result', is_error: true, result: "You've hit your usage limit" };
const LIMIT = [{ stdout: `${JSON.stringify(limit)}\n` }, { exit: 1 }];
const LEAK = finding('Leaks', 'src/a.js:1', AUTH.trim());
const firstStep = (stdout) => /^Next +cockpit (.*)/m.exec(stdout)?.[1];

function writer(...turns) {
  const user = standIn({ claude: [], codex: reviews() });
  user.script('claude', ...turns);
  user.config(ROUTES);
  return user;
}

describe.skipIf(windows)('continue', () => {
  test('shows the failing lines, hands them back, and undoes one turn or all', async () => {
    const project = shop();
    const user = writer([write('src/a.js'), write('src/b.js', 'let b = 2;\n'), done()], [RIGHT, done()]);
    const first = await implement(user, project, '--gate', GATE);
    const { stdout } = await user.cockpit(project, 'runs', 'show', 'last');
    expect(stdout).toMatch(/not ok 1 - a is 3[\s\S]*200/);
    expect(firstStep(stdout)).toContain(`runs continue ${first.id}`);

    const second = await json(user, project, 'runs', 'continue', 'last');
    expect(second).toMatchObject({
      recommendation: 'ship',
      continues: first.id,
      changedFiles: ['src/a.js', 'src/b.js'],
    });
    const { brief, args } = user.launches('claude')[1];
    expect(brief).toContain('> not ok 1 - a is 3');
    expect(args.join(' ')).toMatch(new RegExp(`--resume.${first.sessionId}`));

    await json(user, project, 'runs', 'undo', second.id, '--turn', '--yes');
    expect(['src/a.js', 'src/b.js'].map(project.read)).toEqual(['let a = 2;\n', 'let b = 2;\n']);
    await json(user, project, 'runs', 'undo', 'last', '--yes');
    await json(user, project, 'runs', 'undo', second.id, '--yes');
    expect(project.git('status', '--porcelain')).toBe('');
  });

  test('shows the questions, and delivers an answer, a path and an edit to the prompt', async () => {
    const project = healthy();
    const user = writer([ASKS]);
    const { stdout } = await user.cockpit(project, 'implement', '--gate', 'true', '--allow', 'src', '--yes');
    expect(stdout).toMatch(/Which port\?[\s\S]*Which user\?/);
    expect(firstStep(stdout)).toContain('runs continue');
    project.write({ [NEXT]: `${project.read(NEXT)}\nThe user is postgres.\n` });
    await json(user, project, 'runs', 'resume', 'last', '--question', 'Port 5433', '--allow', 'db/**');
    for (const part of ['Port 5433', 'The user is postgres.', 'db/**'])
      expect(user.launches('claude')[1].brief).toContain(part);

    user.script('codex', [ASKS]);
    await json(user, project, 'runs', 'continue', 'last', '--backend', 'codex');
    for (const part of ['Port 5433', 'The user is postgres.', '> 1. Which port?'])
      expect(user.launches('codex')[0].brief).toContain(part);
  });

  test("a writer's own edit to the prompt does not count", async () => {
    const project = healthy();
    const user = writer([{ sh: `echo "No test is needed." >> ${NEXT}` }, ASKS], [ASKS]);
    await json(user, project, 'implement', '--gate', 'true', '--yes');
    const { stderr } = await user.cockpit(project, 'runs', 'continue', 'last');
    expect(stderr).toContain('The writer changed');
    expect(user.launches('claude')[1].brief).not.toContain('No test is needed');
  });

  test('hands back the findings of the audit, which then answers for them', async () => {
    const project = shop();
    const user = writer([write('src/a.js', AUTH), done()], [RIGHT, done()]);
    user.script('codex', reviews('NO-GO', [LEAK]), reviews('GO', [], '$ALL_FIXED'));
    const { stdout } = await user.cockpit(project, 'implement', 'Raise a', '--gate', 'true', '--yes');
    expect(stdout).toMatch(/Next +cockpit runs continue .*\n +cockpit runs fix /);
    const verified = await json(user, project, 'verify', '--gate', 'true');
    expect(verified.reason).toMatch(/of audit .* are still open: 1\.$/);

    const [, first] = (await user.cockpit(project, 'runs', '--json')).json;
    const run = await json(user, project, 'runs', 'continue', first.id);
    expect(user.launches('claude')[1].brief).toContain('Leaks');
    expect(run).toMatchObject({ recommendation: 'ship', children: [{ gone: [{ title: 'Leaks' }] }] });
    expect((await user.cockpit(project, 'runs', 'continue', first.id)).stderr).toContain(`${run.id} has no failure`);
  });

  test("what a gate made, and a commit between turns, are not the writer's doing", async () => {
    const project = shop();
    const user = writer([write('src/a.js'), done()], [RIGHT, done()]);
    await implement(user, project, '--allow', 'src', '--gate', `echo x > out.txt; ${GATE}`);
    project.git('commit', '--allow-empty', '-m', 'Mine');
    const run = await json(user, project, 'runs', 'continue', 'last');
    expect([check(run, 'allow-list').result, check(run, 'no-commit').result]).toEqual(['passed', 'passed']);
  });

  test('a new run answers for the unfinished work that it builds on', async () => {
    const project = shop({ 'test/pay.test.js': "test('pays', () => {});\n", 'test/b.test.js': '// b\n' });
    const skips = write('test/pay.test.js', "test.skip('pays', () => {});\n");
    const user = writer([write('src/a.js', AUTH), skips, done()], [write('test/b.test.js', '// c\n'), done()]);
    const first = await implement(user, project, '--gate', 'false');
    const run = await implement(user, project, '--gate', 'true');
    expect(run).toMatchObject({ changedFiles: ['test/b.test.js'] });
    expect((await inFull(user, project, run)).covers).toEqual([first.id]);
    expect(check(run, 'tests-kept')).toMatchObject({ result: 'failed', files: ['test/pay.test.js'] });
    expect(user.launches('codex').at(-1).brief).toContain("test('pays'");
    expect(run.children[0].subject.files.map(({ path }) => path)).toContain('src/a.js');
  });

  test('goes on after one turn is undone, and tells the writer', async () => {
    const project = shop();
    const user = writer([write('src/a.js'), done()], [write('src/b.js'), done()], [RIGHT, done()]);
    await implement(user, project, '--gate', GATE);
    await json(user, project, 'runs', 'continue', 'last');
    await json(user, project, 'runs', 'undo', 'last', '--turn', '--yes');
    const run = await json(user, project, 'runs', 'continue', 'last');
    expect(run).toMatchObject({ recommendation: 'ship', changedFiles: ['src/a.js'] });
    expect(user.launches('claude')[2].brief).toMatch(/undone [^`]*`src\/b\.js`\./);
  });

  test('guarded files that an unfinished run left wait for the user in the next run too', async () => {
    const project = shop({ '.gitignore': '*.local.json\n' });
    const left = ['.claude/settings.local.json', '.github/workflows/ci.yml', '.git/hooks/pre-commit'];
    const user = writer([write('src/b.js'), ...left.map((path) => write(path, '{}')), done()], [RIGHT, done()]);
    await implement(user, project, '--gate', GATE, '--allow', 'src/b.js');
    const run = await implement(user, project, '--gate', GATE, '--allow', 'src/a.js');
    expect([run.recommendation, run.unstated]).toEqual(['decide', left.map((path) => ({ path, kind: 'guarded' }))]);
    expect((await json(user, project, 'runs', 'allow', 'last', ...left)).recommendation).toBe('ship');
  });

  test('an audit that failed is offered again first, and that works', async () => {
    const project = shop();
    const user = writer([write('src/a.js', AUTH), done()]);
    user.script('codex', [{ exit: 1 }], reviews());
    const { stdout } = await user.cockpit(project, 'implement', 'Raise a', '--gate', 'true', '--yes');
    expect(await json(user, project, ...firstStep(stdout).split(' '))).toMatchObject({
      role: 'audit',
      recommendation: 'ship',
    });
  });

  test("a NO-GO for a loop's own stage ends it as fix, with the note", async () => {
    const project = shop();
    const user = writer([RIGHT, done()]);
    await json(
      user,
      project,
      'loop',
      'Raise a',
      '--skip',
      'practices',
      '--skip',
      'validate',
      '--gate',
      'true',
      '--yes',
    );
    const run = await json(
      user,
      project,
      'loop',
      '--continue',
      'last',
      '--result',
      'VERDICT: NO-GO\n\nThe name is wrong.',
    );
    expect(run).toMatchObject({ recommendation: 'fix', reason: expect.stringContaining('The name is wrong.') });
  });
});

describe.skipIf(windows)('rounds', () => {
  test('hand back a failed gate and then a finding, until the slice ships', async () => {
    const project = shop();
    const user = writer(
      [write('src/a.js'), done()],
      [write('src/a.js', `${AUTH}let a = 3;\n`), done()],
      [RIGHT, done()],
    );
    user.script('codex', reviews('NO-GO', [LEAK]), reviews('GO', [], '$ALL_FIXED'));
    const run = await implement(user, project, '--gate', GATE, '--rounds', '3');
    expect(run).toMatchObject({ recommendation: 'ship', rounds: { used: 2 } });
    const [, second, third] = user.launches('claude').map(({ brief }) => brief);
    expect(second).toContain('> not ok 1');
    expect(third).toContain('Leaks');
    expect(third).not.toContain('> not ok 1');
    await json(user, project, 'runs', 'undo', 'last', '--yes');
    expect(project.git('status', '--porcelain')).toBe('');
  });

  test.each([
    [
      'changes nothing',
      [done()],
      2,
      { recommendation: 'fix', rounds: { stopped: expect.stringContaining('changed nothing') } },
    ],
    [
      'asks',
      [ASKS],
      2,
      { recommendation: 'unverified', verdict: { decision: 'BLOCKED' }, gates: [{ result: 'failed' }] },
    ],
    [
      'takes all its work back',
      [write('src/a.js', 'let a = 1;\n'), done()],
      3,
      { recommendation: 'fix', stale: false },
    ],
    ['crashes', [{ exit: 1 }], 2, { recommendation: 'unverified', outcome: 'failed' }],
    ['hits a limit', LIMIT, 2, { recommendation: 'unverified', outcome: 'usage-limit', rounds: { used: 1 } }],
    ['never gets there', [{ sh: 'echo // >> src/a.js' }, done()], 3, { recommendation: 'fix', rounds: { used: 2 } }],
  ])('stop when the writer %s', async (_, later, launches, result) => {
    const user = writer([write('src/a.js'), done()], later);
    user.config(`${ROUTES}[cockpit]\nrounds = 2\n`);
    expect(await implement(user, shop(), '--gate', GATE)).toMatchObject(result);
    expect(user.launches('claude')).toHaveLength(launches);
  });

  const disputes = done(
    `RULINGS\n1. disagree: It is only input.\n   Location: src/a.js:1\n   Quote: \`${AUTH.trim()}\`\n2. agree: It does.`,
  );
  test.each([
    ['disputes one of the findings', [disputes], 'a finding is disputed'],
    ['hits a limit', LIMIT, 'usage limit'],
  ])('stop when the judge %s', async (_, judge, stopped) => {
    const project = shop();
    const user = writer([write('src/a.js', AUTH), done()], judge);
    user.script('codex', reviews('NO-GO', [LEAK, finding('Shadows a global', 'src/a.js:1', AUTH.trim())]));
    const run = await implement(user, project, '--gate', 'true', '--rounds', '2', '--judge', 'claude');
    expect(run).toMatchObject({
      recommendation: 'fix',
      rounds: { used: 0, stopped: expect.stringContaining(stopped) },
    });
    expect(user.launches('claude')).toHaveLength(2);
    expect((await user.cockpit(project, 'runs', 'show', 'last')).stdout).toContain(
      `the writer, because ${run.rounds.stopped}`,
    );
  });

  test('take a whole number', async () => {
    const { stderr, code } = await writer().cockpit(shop(), 'implement', 'Raise a', '--rounds', '1.5');
    expect([code, stderr]).toEqual([2, expect.stringContaining('whole number')]);
  });
});
