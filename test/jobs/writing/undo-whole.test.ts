import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { noteUserEdit } from '../../../src/history/user-edits';
import { cockpit } from '../../support/cli';
import { windows } from '../../support/platform';
import { done } from '../../support/reports.mjs';
import { folder, repository } from '../../support/sandbox';
import { standIn } from '../../support/stand-in';
import { AUTH, answering, appears, check, implement, json, ROUTES, reviews, shop, write } from './support';

const SECRET = 'KEY=only-copy\n';
const undo = (user, project, ...args) => json(user, project, 'runs', 'undo', 'last', '--yes', ...args);

function withSecrets() {
  const project = shop({ '.gitignore': '.env\nsecrets/\nnode_modules\n*.log\n*.db\n' });
  project.write({
    '.env': SECRET,
    'secrets/deep/key.pem': 'pem\n',
    'node_modules/x/index.js': '1\n',
    'dev.db': 'rows',
  });
  return project;
}

describe.skipIf(windows)('an undo is whole', () => {
  test.each([
    ['moved', 'mv .env app.env', '.env was deleted'],
    ['overwritten', 'echo KEY=other > .env; rm -r secrets', '.env was modified'],
  ])('an ignored file that was %s is named and restored, and enters no diff or brief', async (_, sh, said) => {
    const [project, user] = [
      withSecrets(),
      standIn({ claude: [write('src/a.js', AUTH), { sh }, done()], codex: reviews() }),
    ];
    user.config(ROUTES);
    const run = await implement(user, project, '--gate', 'true');
    expect([run.recommendation, check(run, 'ignored-files').detail]).toEqual(['decide', expect.stringContaining(said)]);
    const { stdout } = await user.cockpit(project, 'runs', 'diff', run.id);
    expect([stdout.includes('password'), stdout.includes('KEY='), user.launches('codex')]).toEqual([true, false, []]);
    expect((await undo(user, project)).reason).toMatch(/^The files are restored/);
    expect([project.read('.env'), project.read('secrets/deep/key.pem'), project.has('app.env')]).toEqual([
      SECRET,
      'pem\n',
      false,
    ]);
  });

  test('what running the project leaves behind is no obstacle to ship', async () => {
    const sh =
      'echo x >> run.log; echo x >> dev.db; mkdir node_modules/.cache; echo 2 > node_modules/.cache/x.js; echo x > secrets/new';
    const [project, user] = [withSecrets(), standIn({ claude: [write('src/a.js'), { sh }, done()] })];
    const run = await implement(user, project, '--gate', 'true', '--allow', 'src');
    expect([run.recommendation, run.changedFiles]).toEqual(['ship', ['dev.db', 'secrets/new', 'src/a.js']]);
  });

  test('what a gate changed is undone with the work', async () => {
    const [project, user] = [shop(), standIn({ claude: [write('src/a.js'), done('DONE\n- src/a.js: raised')] })];
    const run = await implement(user, project, '--gate', 'echo // formatted >> src/a.js; echo x > made.txt');
    expect(run.changes).toMatchObject([
      { path: 'made.txt', byGate: true },
      { path: 'src/a.js', by: 'agent', claimed: true },
    ]);
    await undo(user, project);
    expect(project.git('status', '--porcelain')).toBe('');
  });

  test('whatever is left is named, and the pick shows what the agent did not claim', async () => {
    const project = shop();
    repository({ 'i.txt': 'inner\n' }, fs.mkdirSync(project.at('inner'), { recursive: true }));
    const user = standIn({
      claude: [write('src/a.js'), write('src/b.js'), { sh: 'rm -rf inner' }, done('DONE\n- src/a.js, src/b.js')],
    });
    await implement(user, project);
    project.write({ 'src/b.js': 'mine\n' });
    const { stdout } = await user.cockpit(project, 'runs', 'undo', 'last', '--dry-run');
    expect(stdout).toMatch(/inner\/i\.txt \(deleted, not in its report\)[\s\S]*inner\/\.git \(this nested repository/);
    const { reason } = await undo(user, project);
    expect(reason).toMatch(/^Only .*you picked.*inner\/\.git.*src\/b\.js/);
  });

  test('a git hook that the writer left is named, even one that was accepted', async () => {
    const [project, hook] = [shop(), '.git/hooks/pre-commit'];
    const user = standIn({ claude: [write('src/a.js'), { sh: `mkdir -p .git/hooks; echo true > ${hook}` }, done()] });
    await implement(user, project, '--allow', 'src', '--allow', hook);
    expect((await user.cockpit(project, 'runs', 'undo', 'last', '--dry-run')).stdout).toContain(hook);
    expect((await undo(user, project)).reason).toContain(`before the run: ${hook}`);
  });

  test('an undo of the last run that is killed and repeated is finished, and no more is undone than was asked', async () => {
    const [project, user] = [
      shop(),
      standIn({ claude: [write('src/a.js'), write('src/b.js'), write('notes.txt'), done()] }),
    ];
    await implement(user, project);
    const preload = folder({
      'die.cjs': `const fs = require('node:fs');
const { renameSync } = fs;
fs.renameSync = (from, to) => (to.endsWith('src/b.js') ? process.kill(process.pid, 'SIGKILL') : renameSync(from, to));`,
    }).at('die.cjs');
    const env = { ...user.env, NODE_OPTIONS: `--require ${preload}` };
    await cockpit(['runs', 'undo', 'last', 'src/a.js', 'src/b.js', '--yes'], { cwd: project.root, env });
    expect(project.git('status', '--porcelain', '-uno')).toBe('M notes.txt\n M src/b.js');
    await undo(user, project);
    expect(project.git('status', '--porcelain')).toBe('M notes.txt');
  });

  test('a folder that the user moves during the run is theirs', async () => {
    const project = shop({ 'docs/a.md': 'a\n', 'docs/deep/b.md': 'b\n' });
    const go = folder().at('go');
    const user = standIn({ claude: [write('src/c.js'), { waitFor: go }, done()] });
    const { id } = await implement(user, project, '--detach', '--allow', 'src', '--gate', 'true');
    await appears(project, 'src/c.js');
    fs.renameSync(project.at('docs'), project.at('guide'));
    const context = await answering(user, project);
    for (const path of ['docs', 'guide']) noteUserEdit(context, path);
    fs.writeFileSync(go, '');
    expect((await json(user, project, 'runs', 'follow', id)).recommendation).toBe('ship');
    await undo(user, project);
    expect(['src/c.js', 'docs', 'guide/deep/b.md'].map(project.has)).toEqual([false, false, true]);
  });

  test('a binary file is not printed as text', async () => {
    const [project, user] = [shop(), standIn({ claude: [write('logo.bin', 'PNG\0\u0001raw bytes'), done()] })];
    await implement(user, project);
    expect((await user.cockpit(project, 'runs', 'diff', 'last')).stdout).toMatch(
      /^(?![\s\S]*raw bytes)[\s\S]*Binary files/,
    );
  });
});
