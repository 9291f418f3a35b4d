import { expect, test } from 'vitest';
import { manifest, reviews, write } from '../jobs/writing/support';
import { done, finding } from '../support/reports.mjs';
import { asks, builds, night, results, sliceOf } from './run-support';

test('each kind of parked slice has a way on, and a writer is paid again only to mend its work', async () => {
  const files = {
    '.gitignore': 'node_modules\n',
    'package.json': manifest({ lint: 'node src/shared.js' }),
    'src/shared.js': '\n',
  };
  const withDependency = JSON.stringify({ scripts: { lint: 'node src/shared.js' }, dependencies: { two: '1' } });
  const writers = {
    script: [[write('lint.sh', '! grep -rq BROKEN src\n'), done()]],
    adding: [[write('package.json', withDependency), write('src/shared.js', "require('two');\n"), done()]],
    patching: [[write('node_modules/one/index.js', 'patched\n'), ...asks], builds('patching')],
  };
  const reviewers = {
    named: [reviews('NO-GO', [finding('A bad name', 'src/named.js:1', 'named')]), reviews()],
    unread: [reviews().slice(1), reviews()],
  };
  const needs = { script: [], named: [], adding: [], patching: [], unread: [] };
  const { project, run, cockpit, user } = await night(needs, { writers, reviewers, files });
  project.write({ 'node_modules/one/index.js': '\n' });
  const flags = ['--gate', 'cat src/shared.js | node', '--rounds', '0'];
  const first = await run(...flags);
  expect(first.slices.map(({ reason }) => reason)).toEqual([
    expect.stringMatching(/weakened.*allow those paths/),
    expect.stringContaining('A bad name'),
    expect.stringContaining('a set-up command'),
    expect.stringContaining('a question'),
    expect.stringContaining('a new review'),
  ]);

  expect((await user.cockpit(project, 'runs', 'show', first.id)).stdout).toContain(
    `runs allow ${sliceOf(first, 'script').runId} PATH...`,
  );
  const allowed = await cockpit('runs', 'allow', sliceOf(first, 'script').runId, 'lint.sh');
  expect(sliceOf(allowed, 'script')).toMatchObject({ result: 'shipped' });
  expect(user.launches('codex').at(-1).brief).toMatch(/user accepts .*gates.*lint\.sh/);

  // The edit was to the workspace's own copy, and the gates ran without it.
  const patched = await cockpit('runs', 'continue', sliceOf(first, 'patching').runId, '--message', 'Euros');
  expect([results(patched).patching, project.read('node_modules/one/index.js')]).toEqual(['shipped', '\n']);

  await user.cockpit(project, 'runs', 'dismiss', `${sliceOf(first, 'named').runId}.1`, '1', '--reason', 'It is fine');
  const page = (await user.cockpit(project, 'runs', 'show', first.id)).stdout;
  expect(page).toContain('You have dismissed');
  const last = await run(...flags, '--setup', 'mkdir -p node_modules && touch node_modules/two.js');
  expect(results(last)).toEqual({
    script: 'shipped',
    named: 'shipped',
    adding: 'shipped',
    patching: 'shipped',
    unread: 'shipped',
  });
  expect(user.launches('claude')).toHaveLength(6);
}, 180_000);

test('prompts that wait for each other, or for nothing that exists, are refused', async () => {
  const { project, run } = await night({ a: [], b: ['a'] });
  const [a] = (await project.model()).prompts.filter(({ title }) => title === 'a');
  project.replace(a.file, /depends_on: .*/, 'depends_on: [PHASE-NOPE]');
  await expect(run()).rejects.toThrow(/does not exist: PHASE-NOPE/);
  project.replace(a.file, 'PHASE-NOPE', 'PHASE-B');
  await expect(run()).rejects.toThrow(/wait for each other/);
}, 60_000);

test('a slice sees what it needs even when the user built that by hand, and is closed as the user last wrote it', async () => {
  const writers = { a: [asks], b: [[{ sh: 'cp src/a.js src/b.js' }, done()]], d: [asks, builds('d')] };
  const { project, run, user, cockpit } = await night({ a: [], b: ['a'], c: [], d: [] }, { writers });
  const first = await run();
  project.write({ 'src/a.js': 'by hand\n' });
  await user.cockpit(project, 'close', '--shipped', '--prompt', sliceOf(first, 'a').prompt, '--yes');
  await user.cockpit(project, 'verify', '--gate', 'true');
  const second = await run();
  const page = (await user.cockpit(project, 'runs', 'show', 'last')).stdout;
  expect(page).toContain('2 shipped, 1 parked, 1 no longer queued');
  expect(page).not.toContain(`continue ${sliceOf(second, 'a').runId} `);
  expect((await cockpit('runs', 'continue', sliceOf(second, 'a').runId)).error.message).toContain('only be dropped');
  expect(project.git('show', `${second.branch}:src/b.js`)).toBe('by hand');

  const { prompt, runId } = sliceOf(second, 'd');
  project.replace(prompt, 'Hurry', 'Use dollars');
  const last = await cockpit('runs', 'continue', runId);
  expect([last.recommendation, results(last)]).toEqual([
    'ship',
    { a: 'parked', b: 'shipped', c: 'shipped', d: 'shipped' },
  ]);
  expect(project.git('show', `${last.branch}:${prompt}`)).toMatch(/status: shipped.*Use dollars/s);
  expect(user.launches('claude')).toHaveLength(5);
}, 180_000);
