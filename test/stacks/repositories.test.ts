// Repositories and tools that do more than keep plain files, each with the real program.
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { contentsOf, edits, experiments, prove, SANDBOXES, sh, userOf } from '../proof/support';
import { builds, night, results, sliceOf } from '../queue/run-support';
import { done } from '../support/reports.mjs';
import { folder, repository } from '../support/sandbox';
import { reasons, SHIPPED } from '../workspace/support';
import { registrySettings } from './install.mjs';
import { pnpm } from './projects/workspaces.mjs';
import { binOf } from './tools.mjs';

function equip(user, ...tools) {
  user.env.PATH = [...tools.map(binOf), user.env.PATH].join(path.delimiter);
  folder(registrySettings(), user.env.HOME);
  return user;
}

describe('a proof in a pnpm workspace', () => {
  function installed(sandbox) {
    const [user, project] = [equip(userOf({}, sandbox), ...pnpm.tools), repository(pnpm.files)];
    sh(user, project, 'pnpm install && git add -A && git commit -m Lock');
    return { user, project };
  }

  test("leaves the user's packages as they were, with no sandbox", async () => {
    const { user, project } = installed(SANDBOXES[1]);
    project.write(pnpm.slices[0].files);
    const files = () => Object.entries(contentsOf(project.root)).filter(([file]) => !file.includes('/.git/'));
    const before = files();
    const run = await prove(user, project, '--gate', 'pnpm test', '--trust-gates');
    expect(experiments(run)['tests-notice']).toBe('passed');
    expect(files()).toEqual(before);
  });

  test('takes a new package for no test', async () => {
    const { user, project } = installed();
    const { 'packages/app/count.test.js': _, ...untested } = pnpm.slices[1].files;
    project.write(untested);
    sh(user, project, 'pnpm install');
    const run = await prove(user, project, '--gate', 'pnpm test', '--trust-gates');
    expect(experiments(run)['tests-notice']).toBe('failed');
  });
});

test("hooks in git's settings count, and run only when confined", async () => {
  const commits = { sh: 'git add -A && git commit -m Mine' };
  const writers = {
    tidy: [[...edits({ 'src/tidy.js': '1\n' }), commits, done()]],
    untidy: [builds('untidy', 'UNTIDY\n')],
  };
  const { user, project, run } = await night({ tidy: [], untidy: [] }, { writers });
  equip(user, 'git');
  const hooks = { 'pre-commit': '! grep -rq UNTIDY src', 'post-commit': ':', 'post-index-change': ':' };
  for (const [event, line] of Object.entries(hooks)) {
    project.git('config', `hook.on-${event}.event`, event);
    project.git('config', `hook.on-${event}.command`, `touch ~/escaped; ${line} #`);
  }
  const queue = await run('--rounds', '0');
  expect(reasons(queue)).toEqual([SHIPPED, expect.stringContaining('pre-commit hook')]);
  expect(folder({}, user.env.HOME).has('escaped')).toBe(false);
});

describe('with a filter', () => {
  const files = {
    'src/rate.js': 'exports.rate = 1;\n',
    'test/data.test.js':
      "require('node:assert').equal(require('node:fs').readFileSync('data/a.bin', 'utf8'), 'plain');\n",
  };
  const tested = {
    'src/rate.js': 'exports.rate = 2;\n',
    'test/rate.test.js': "require('node:assert').equal(require('../src/rate.js').rate, 2);\n",
    'data/b.bin': 'new words',
  };

  test.each([
    ['Git LFS', 'git lfs install && git lfs track "*.bin"', 'version https://git-lfs', []],
    [
      'git-crypt',
      'git-crypt init && echo "*.bin filter=git-crypt diff=git-crypt" > .gitattributes',
      '\0GITCRYPT',
      ['data/b.bin'],
    ],
  ])('the experiments run, and a new file is stored as %s stores it', async (_, setUp, stored, unread) => {
    const writers = { tested: [[...edits(tested), done()]] };
    const { user, project, run, cockpit } = await night({ tested: [], untested: [] }, { writers, files });
    project.write({ 'data/a.bin': 'plain' });
    sh(user, project, `${setUp} && git add .gitattributes data && git commit -m Data`);
    let queue = await run('--gate', 'node --test', '--rounds', '0');
    // No reviewer is shown what is encrypted.
    const { runId, toAllow = [] } = sliceOf(queue, 'tested');
    expect(toAllow).toEqual(unread);
    if (unread.length > 0) queue = await cockpit('runs', 'allow', runId, ...unread);
    expect(results(queue), reasons(queue).join('\n')).toEqual({ tested: 'shipped', untested: 'parked' });
    expect(sliceOf(queue, 'untested').reason).toContain('No test fails');
    expect(project.git('cat-file', 'blob', `${queue.branch}:data/b.bin`).slice(0, stored.length)).toBe(stored);
    expect((await cockpit('queue', 'land', '--yes')).code).toBe(0);
    expect(project.read('data/b.bin')).toBe('new words');
  });
});

test('a repository with reftable gives a workspace its tags', async () => {
  const { user, project, run, cockpit } = await night({ a: [] });
  sh(equip(user, 'git'), project, 'git tag -am One v1 && git refs migrate --ref-format=reftable');
  expect(reasons(await run('--gate', 'git describe | grep ^v1'))).toEqual([SHIPPED]);
  expect((await cockpit('queue', 'land', '--yes')).code).toBe(0);
  expect(project.read('src/a.js')).toBe('a\n');
});

test('a Go test that runs the built program is never answered from the cache', async () => {
  const program = (word) => `package main\n\nfunc main() { println("${word}") }\n`;
  const project = repository({ 'go.mod': 'module shop\n\ngo 1.26\n', 'main.go': program('old') });
  project.write({
    'main.go': program('new'),
    'e2e/run_test.go': `package e2e

import ("os/exec"; "testing")

func TestRun(t *testing.T) {
\tif out, _ := exec.Command("go", "run", "..").CombinedOutput(); string(out) != "new\\n" { t.Fatal(string(out)) }
}
`,
  });
  const user = equip(userOf({}), 'go');
  Object.assign(user.env, { GOTOOLCHAIN: 'local', GOPROXY: 'off', CGO_ENABLED: '0' });
  expect(experiments(await prove(user, project, '--gate', 'go test ./...'))['tests-notice']).toBe('passed');
});
