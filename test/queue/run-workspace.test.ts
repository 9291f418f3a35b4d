import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { findSandbox } from '../../src/sandbox/find';
import { json, ROUTES, reviews, shop, write } from '../jobs/writing/support';
import { done } from '../support/reports.mjs';
import { cleanEnv, folder } from '../support/sandbox';
import { standIn } from '../support/stand-in';
import { reasons, SHIPPED } from '../workspace/support';
import { asks, builds, night, results, sliceOf } from './run-support';

const confined = findSandbox(cleanEnv()).kind !== 'none';
const testOf = (amount) => `require('node:assert').equal(require('lib'), ${amount});\n`;

test("a workspace's gates, experiments and writer all test the checkout's code", async () => {
  const files = {
    '.gitignore': 'node_modules\n.env\n*.secret\nmade/\n',
    '.worktreeinclude': '.env\n',
    'lib/index.js': "module.exports = require('one');\n",
    'test/lib.test.js': testOf(1),
    'lint.sh': 'test -f .env && test ! -e other.secret && node src/shared.js\n',
    'src/shared.js': '\n',
  };
  const writers = {
    honest: [
      [
        write('lib/index.js', "module.exports = require('one') + 1;\n"),
        write('test/lib.test.js', testOf(2)),
        { sh: 'node -p "require(\'lib\')" > seen.txt' },
        done(),
      ],
    ],
    untested: [builds('untested', 'exports.more = () => 1;\n')],
    leaning: [
      [
        { sh: 'mkdir made && echo > made/x.js' },
        write('src/shared.js', "require('../made/x.js');\n"),
        done('DECISIONS\n- No test: refactor — same sums'),
      ],
    ],
  };
  const { project, run } = await night({ honest: [], untested: [], leaning: [] }, { writers, files });
  project.write({ 'node_modules/one/index.js': 'module.exports = 1;\n', '.env': 'A=1\n', 'other.secret': 'x' });
  fs.symlinkSync('../lib', project.at('node_modules/lib'));
  const prompt = (await project.model()).prompts.find(({ title }) => title === 'leaning').file;
  project.replace(prompt, 'tests: required', 'tests: optional');

  const queue = await run('--gate', 'node --test test/lib.test.js', '--rounds', '0');
  expect(reasons(queue)).toEqual([
    SHIPPED,
    expect.stringContaining('No test fails'),
    expect.stringMatching(/leave made.* out of the commit.* sh lint.sh failed/),
  ]);
  expect(project.git('show', `${queue.branch}:seen.txt`)).toBe('2');
  expect(project.git('ls-tree', '-r', '--name-only', queue.branch)).not.toMatch(/\.env|node_modules|made/);
}, 180_000);

test('the set-up and the commit hooks run confined, and what a writer does to .git is never run', async () => {
  const files = { 'lint.sh': 'test -f installed && ! grep -rq BROKEN src && date >> gate.out\n' };
  const planted =
    'rm -r .git && git init -q . && git config filter.x.clean "touch $HOME/escaped; cat" && echo "* filter=x" > .git/info/attributes';
  const writers = {
    tidy: [[...builds('tidy', 'UNTIDY\n'), { sh: planted }]],
    refused: [builds('refused', 'FORBIDDEN\n'), builds('refused', 'fine\n')],
  };
  const { project, user, run, subjects, launches } = await night({ tidy: [], refused: [] }, { writers, files });
  const hooks = {
    'pre-commit': `touch "$HOME/hooked" 2>/dev/null\ngit stash create > /dev/null || exit 1\n! git diff --cached | grep -q '^+FORBIDDEN' || exit 1\nif grep -q UNTIDY src/tidy.js; then echo tidy > src/tidy.js; git add src/tidy.js; fi`,
    'commit-msg': `grep -Eq '^[a-z]+(\\(.*\\))?: ' "$1"`,
    'post-commit': 'touch "$HOME/pushed"',
  };
  for (const [name, text] of Object.entries(hooks)) {
    project.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${text}\n` });
    fs.chmodSync(project.at(`.git/hooks/${name}`), 0o755);
  }
  await user.cockpit(project, 'profile', '--setup', 'touch installed; touch "$HOME/set-up" || true');

  if (confined) {
    const { reason } = await run('--gate', 'touch "$HOME/gated"');
    expect(reason).toMatch(/did not start.*write outside the project[^\n]*$/s);
  }
  const queue = await run();
  expect(reasons(queue)).toEqual([SHIPPED, SHIPPED]);
  expect(subjects(queue.branch).filter((subject) => subject.startsWith('feat'))).toEqual([
    'feat: tidy',
    'feat: refused',
  ]);
  expect(project.git('show', `${queue.branch}:src/tidy.js`)).toBe('tidy');
  expect(launches('claude', 'refused')[1].brief).toContain('the pre-commit hook failed');
  expect(project.git('ls-tree', '--name-only', queue.branch)).not.toMatch(/installed|gate\.out/);
  const traces = ['escaped', 'pushed', ...(confined ? ['hooked', 'set-up'] : [])];
  expect(traces.filter((name) => fs.existsSync(path.join(user.env.HOME, name)))).toEqual([]);
}, 180_000);

test("implement --isolated builds a task beside the user's work, with no cockpit", async () => {
  const user = standIn({ claude: [write('src/a.js'), write('id_rsa', 'key\n'), done()], codex: reviews() });
  user.config(ROUTES);
  const project = shop();
  project.write({ 'src/b.js': 'mine\n' });
  const flags = ['--isolated', '--yes', '--allow-unconfined', '--gate', 'grep -q 2 src/a.js'];
  const parked = await json(user, project, 'implement', 'Raise a', ...flags);
  expect([parked.recommendation, results(parked)]).toEqual(['decide', { 'Raise a': 'parked' }]);
  expect(parked.reason).toMatch(/secret.*id_rsa/);

  user.script('claude', [{ sh: 'rm id_rsa' }, done()]);
  const queue = await json(user, project, 'runs', 'continue', 'last');
  expect([queue.code, queue.changedFiles, sliceOf(queue, 'Raise a').result]).toEqual([0, ['src/a.js'], 'shipped']);
  expect(project.git('status', '--porcelain')).toBe('M src/b.js');
  await user.cockpit(project, 'queue', 'land', '--yes');
  expect([project.read('src/a.js'), project.read('src/b.js')]).toEqual(['let a = 2;\n', 'mine\n']);
}, 120_000);

test('work that passes only by what no commit holds does not ship', async () => {
  const files = {
    '.gitignore': 'node_modules\n',
    'package.json': '{"dependencies": {"one": "1"}}',
    'lint.sh': 'node src/shared.js\n',
    'src/shared.js': "require('one');\n",
  };
  const writers = {
    undeclared: [
      [write('node_modules/two/index.js', '\n'), ...builds('undeclared', "require('two');\n", 'src/shared.js')],
    ],
    removing: [builds('removing', '{}', 'package.json')],
    empty: [[{ sh: 'mkdir uploads' }, ...builds('empty', "require('fs').readdirSync('uploads');\n", 'src/shared.js')]],
  };
  const { run } = await night({ undeclared: [], removing: [], empty: [] }, { writers, files });
  const setup = 'mkdir -p node_modules && if grep -q one package.json; then touch node_modules/one.js; fi';
  const queue = await run('--setup', setup, '--rounds', '0');
  expect(reasons(queue)).toEqual([
    expect.stringMatching(/leave node_modules\/two\/index.js out.* sh lint.sh failed/),
    expect.stringMatching(/did not pass: sh lint.sh failed/),
    expect.stringMatching(/leave the empty folder uploads.*sh lint.sh failed/),
  ]);
}, 120_000);

function renamed({ root }) {
  fs.renameSync(root, `${root}-renamed`);
  return folder({}, `${root}-renamed`);
}

function forgotten(project, checkout) {
  fs.rmSync(path.join(checkout, '.git'), { recursive: true });
  return project;
}

test.each([
  ['the project is renamed', renamed],
  ['its repository is deleted', forgotten],
])("a parked slice keeps its work, and the user's edits to it, when %s", async (_, upset) => {
  const writers = {
    a: [
      [write('src/first.js', "console.log(require('@own/one'));\n"), ...asks],
      [{ sh: 'node src/first.js > src/seen.txt' }, ...builds('a')],
    ],
  };
  const { project, run, user } = await night({ a: [] }, { writers, files: { '.gitignore': 'node_modules\n' } });
  project.write({ 'node_modules/@own/one/index.js': 'module.exports = 1;\n' });
  const { checkout, runId } = sliceOf(await run(), 'a');
  fs.writeFileSync(path.join(checkout, 'src/mine.txt'), 'my own mend\n');

  const now = upset(project, checkout);
  const queue = await json(user, now, 'runs', 'continue', runId, '--message', 'Euros.');
  expect(sliceOf(queue, 'a')).toMatchObject({ result: 'shipped' });
  const added = now.git('diff', '--name-only', 'main', queue.branch, '--', 'src').split('\n');
  expect(added).toEqual(['src/a.js', 'src/first.js', 'src/mine.txt', 'src/seen.txt']);
  expect(now.git('show', `${queue.branch}:src/seen.txt`)).toBe('1');
  expect(now.git('worktree', 'list').split('\n')).toHaveLength(1);
});

test.each(['src/cache/store.js', 'src/needed.log', 'coverage/limits.json'])(
  'no name spares the gates their run without an ignored file: %s',
  async (file) => {
    const files = { '.gitignore': 'cache/\n*.log\ncoverage\n', 'lint.sh': `test ! -e src/a.js || test -e ${file}\n` };
    const writers = { a: [[{ sh: `mkdir -p ${path.dirname(file)} && echo 1 > ${file}` }, ...builds('a')]] };
    const { run } = await night({ a: [] }, { writers, files });
    expect(sliceOf(await run('--rounds', '0'), 'a').reason).toMatch(/out of the commit.* sh lint.sh failed/);
  },
);
