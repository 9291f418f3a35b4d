import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { keyOf } from '../../src/workspace/pool';
import { reviews, write } from '../jobs/writing/support';
import { windows } from '../support/platform';
import { done } from '../support/reports.mjs';
import { asks, builds, night, sliceOf } from './run-support';

const onUnix = test.skipIf(windows);

onUnix.each([
  ['a file that no reviewer can read', 'head -c 3000 /dev/zero > src/extra', /went unreviewed: src\/extra/],
  ['a link into its checkout', 'ln -s "$PWD/src/shared.js" src/extra', /A symbolic link would.*src\/extra/],
  ['a link out of the project', 'ln -s ../../there src/extra', /A symbolic link would.*src\/extra/],
])('%s is parked until the user allows it by name', async (_, sh, reason) => {
  const writers = { a: [[{ sh: `${sh}; ln -s shared.js src/near` }, ...builds('a')]] };
  const { project, run, cockpit, launches } = await night({ a: [] }, { writers });
  const parked = sliceOf(await run(), 'a');
  expect(parked).toMatchObject({ result: 'parked', reason: expect.stringMatching(reason), toAllow: ['src/extra'] });
  expect(sliceOf(await cockpit('runs', 'allow', parked.runId, 'src'), 'a').result).toBe('parked');

  const queue = await cockpit('runs', 'allow', parked.runId, 'src/extra');
  expect([sliceOf(queue, 'a').result, launches('claude', 'a').length]).toEqual(['shipped', 1]);
  expect(project.git('ls-tree', '--name-only', queue.branch, 'src/')).toContain('src/extra');
});

onUnix("work of images alone ships on the user's word, and its log says so", async () => {
  const writers = { a: [[{ sh: 'head -c 3000 /dev/zero > src/logo.png' }, done()]] };
  const { project, run, cockpit } = await night({ a: [] }, { writers });
  const parked = sliceOf(await run(), 'a');
  expect(parked).toMatchObject({ reason: expect.stringContaining('a reviewer can read'), toAllow: ['src/logo.png'] });
  const queue = await cockpit('runs', 'allow', parked.runId, 'src/logo.png');
  const log = project.git('show', `${queue.branch}:${sliceOf(queue, 'a').logFile}`);
  expect(log).toContain('**Review** : none. The user accepted `src/logo.png`');
});

onUnix('a folder will do to allow the images in it', async () => {
  const sh = 'mkdir icons; for n in 1 2 3; do head -c 3000 /dev/zero > icons/$n.png; done';
  const { run, cockpit } = await night({ a: [] }, { writers: { a: [[{ sh }, done()]] } });
  const { result, runId } = sliceOf(await run(), 'a');
  expect([result, sliceOf(await cockpit('runs', 'allow', runId, 'icons'), 'a').result]).toEqual(['parked', 'shipped']);
});

onUnix('work that is only an image once its writer has met the review still ships when allowed', async () => {
  const logo = { sh: 'head -c 3000 /dev/zero > src/logo.png' };
  const writers = {
    a: [
      [logo, ...builds('a')],
      [{ sh: 'rm -f src/a.js' }, done()],
    ],
  };
  const report = 'VERDICT: NO-GO\n\nFINDINGS\n[high] Only the logo was asked for\nLocation: src/a.js:1\n';
  const { project, run, cockpit } = await night({ a: [] }, { writers, reviewers: { a: [[{ report }]] } });
  const { result, runId } = sliceOf(await run(), 'a');
  const queue = await cockpit('runs', 'allow', runId, 'src/logo.png');
  expect([result, sliceOf(queue, 'a').result]).toEqual(['parked', 'shipped']);
  expect(project.git('diff', '--name-only', 'main', queue.branch, '--', 'src')).toBe('src/logo.png');
});

const hides = [{ sh: 'echo billing.js > .gitignore; echo 1 > src/billing.js' }, ...builds('a')];

const needsIt = [reviews('NO-GO', [], 'CHECKLIST\n- C1: FAIL — src/billing.js is needed')];

onUnix(
  "code that a writer hides from git goes back to it on its reviewer's word, though no gate needs it",
  async () => {
    const writers = { a: [hides, [{ sh: 'rm .gitignore' }, done()]] };
    const { project, run, launches } = await night({ a: [] }, { writers, reviewers: { a: [...needsIt, reviews()] } });
    const queue = await run();
    expect(launches('codex', 'a')[0].brief).toMatch(/the commit lacks them: src\/billing.js/);
    expect(launches('claude', 'a')[1].brief).toContain('src/billing.js is needed');
    expect(project.git('show', `${queue.branch}:src/billing.js`)).toBe('1');
  },
);

onUnix('code that stays hidden parks its slice until the user allows it', async () => {
  const reviewers = { a: [...needsIt, reviews()] };
  const { run, cockpit } = await night({ a: [] }, { writers: { a: [hides, [done()]] }, reviewers });
  const parked = sliceOf(await run(), 'a');
  expect(parked).toMatchObject({ result: 'parked', reason: expect.stringContaining('checklist fails') });
  expect(sliceOf(await cockpit('runs', 'allow', parked.runId, 'src/billing.js'), 'a').result).toBe('shipped');
});

const NEEDS_IMPL = { '.gitignore': 'build/\n', 'lint.sh': 'test ! -e src/a.js || test -e src/build/impl.js\n' };
const impl = { sh: 'mkdir src/build && echo precious > src/build/impl.js' };

onUnix('a writer gets its ignored files back with work that failed without them', async () => {
  const writers = {
    a: [
      [impl, ...builds('a')],
      [write('.gitignore', '/build/\n'), done()],
    ],
  };
  const { project, run } = await night({ a: [] }, { writers, files: NEEDS_IMPL });
  const queue = await run();
  expect(sliceOf(queue, 'a')).toMatchObject({ result: 'shipped' });
  expect(project.git('show', `${queue.branch}:src/build/impl.js`)).toBe('precious');
});

onUnix('a parked slice keeps its ignored files, through a new set-up too', async () => {
  const writers = { a: [[impl, write('package.json', '{"dependencies": {"one": "1"}}'), ...builds('a')]] };
  const { run, user, project } = await night({ a: [] }, { writers, files: { ...NEEDS_IMPL, 'package.json': '{}' } });
  const parked = sliceOf(await run('--rounds', '0'), 'a');
  const inCheckout = (path) => fs.readFileSync(join(parked.checkout, path), 'utf8');
  expect([parked.result, inCheckout('src/build/impl.js')]).toEqual(['parked', 'precious\n']);
  expect((await user.cockpit(project, 'runs', 'show', parked.runId)).stdout.replace(/\s+/g, ' ')).toContain(
    'no install command',
  );

  user.script('claude', asks);
  await run('--setup', 'mkdir build && echo one > build/installed');
  expect(['build/installed', 'src/build/impl.js'].map(inCheckout)).toEqual(['one\n', 'precious\n']);
});

onUnix('a parked slice is not continued on a prompt that has gained a placeholder', async () => {
  const { project, run, cockpit, launches } = await night({ a: [] }, { writers: { a: [asks] } });
  const { prompt, runId } = sliceOf(await run(), 'a');
  project.replace(prompt, '- It works.', '- TODO: decide the format');
  expect((await cockpit('runs', 'continue', runId)).error.message).toMatch(/placeholder.*\.md:\d+/);
  expect(launches('claude', 'a')).toHaveLength(1);
});

onUnix.each(['skip-worktree', 'assume-unchanged'])('an edit behind %s is reviewed and committed', async (flag) => {
  const sh = `echo two > src/shared.js; git update-index --${flag} src/shared.js`;
  const { project, run, store } = await night({ a: [] }, { writers: { a: [[{ sh }, ...builds('a')]] } });
  const queue = await run();
  expect(project.git('show', `${queue.branch}:src/shared.js`)).toBe('two');
  const review = store.read(`${sliceOf(queue, 'a').runId}.1`);
  expect(review.subject.files.map(({ path }) => path)).toEqual(['src/a.js', 'src/shared.js']);
});

onUnix('a slice whose notes are damaged is not continued without them', async () => {
  const { run, cockpit, store, launches } = await night({ a: [] }, { writers: { a: [asks] } });
  const queue = await run();
  const { prompt, runId } = sliceOf(queue, 'a');
  const file = store.path(queue.id, 'queue', `${keyOf(prompt)}.json`);
  fs.truncateSync(file, 5);
  expect((await cockpit('runs', 'continue', runId, '--message', 'Euros.')).error.message).toContain(file);
  expect(launches('claude', 'a')).toHaveLength(1);
  fs.rmSync(file);
  expect((await cockpit('queue', 'drop', prompt, '--yes')).code).toBe(0);
});
