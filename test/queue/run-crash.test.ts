import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { pruneRuns } from '../../src/history/prune';
import { write } from '../jobs/writing/support';
import { done } from '../support/reports.mjs';
import { scratch } from '../support/sandbox';
import { until } from '../support/until.mjs';
import { builds, night, results, sliceOf } from './run-support';

const STEPS = [
  '^waiting: after git (read-tree|update-ref branch)',
  '^setting-up: after git (init|read-tree)',
  '^(writing: before claude|writing: before git hash-object|gates: before command|review: before codex)',
  '^review: after git commit-tree',
  '^joining: after git (commit-tree|cherry-pick|check-ignore)',
  '^done: (before|after) git update-ref branch',
];

// KILL_AT=. tries every point, which takes minutes.
test('a kill at each step leaves no stuck run, stray checkout or half-closed slice, and repeats no agent', async () => {
  const died = path.join(scratch(), 'died');
  fs.writeFileSync(died, '');
  const preload = `--require ${path.join(import.meta.dirname, 'run-die.cjs')}`;
  const env = { NODE_OPTIONS: preload, DIE_AT: process.env.KILL_AT ?? STEPS.join('|'), DIED: died };
  const { run, subjects, checkouts, user, project } = await night({ a: [] }, { env });

  let queue = await run();
  for (; queue.outcome === 'interrupted'; queue = await run()) {
    const at = fs.readFileSync(died, 'utf8').trim().split('\n').at(-1);
    const [{ stage, result, checkout }] = queue.slices;
    const family = (each) => [each, ...each.children.flatMap(family)];
    expect(
      family(queue).filter(({ outcome }) => outcome === 'running'),
      at,
    ).toEqual([]);
    expect(['waiting', 'done'], at).toContain(stage);
    expect(checkouts(queue.id), at).toEqual(checkout ? { known: 0, folders: 1 } : { known: 0, folders: 0 });
    const exists = project.git('branch', '--list', queue.branch);
    expect(exists ? subjects(queue.branch).slice(1).length : 0, at).toBe(result === 'shipped' ? 2 : 0);
  }

  expect(fs.readFileSync(died, 'utf8').trim().split('\n').length).toBeGreaterThanOrEqual(11);
  expect([queue.recommendation, queue.reason]).toEqual(['ship', expect.any(String)]);
  expect(subjects(queue.branch)).toHaveLength(3);
  expect(project.git('show', `${queue.branch}:src/a.js`)).toBe('a');
  expect([user.launches('claude').length, user.launches('codex').length]).toEqual([1, 1]);
  expect(project.git('branch', '--list', 'cockpit-*').split('\n')).toHaveLength(1);
}, 1_200_000);

test('a writer that is cut off keeps its work and its session, and old runs are pruned around it', async () => {
  const writers = { a: [[write('src/begun.js'), { hang: true }], [done()]], b: [builds('b')] };
  const { run, cockpit, user, store, project } = await night({ a: [], b: ['a'] }, { writers });
  const { id } = await run('--detach');
  await until(() => fs.existsSync(path.join(store.read(id).slices[0].checkout ?? '', 'src/begun.js')), 'the work');
  expect((await cockpit('queue', 'run', '--yes')).error).toMatchObject({
    code: 'busy',
    message: expect.stringContaining(id),
  });
  await cockpit('runs', 'cancel', id);
  const stopped = await cockpit('runs', 'show', id);
  expect(sliceOf(stopped, 'a')).toMatchObject({ result: 'parked', paused: true });
  expect((await user.cockpit(project, 'runs', 'show', id)).stdout.match(/You stopped the queue/)).toBeNull();

  await pruneRuns({ root: project.root, git: true, env: user.env, store }, { keepRuns: 0, keepDays: 0 });
  const resumed = await run();
  expect([resumed.id, results(resumed)]).toEqual([id, { a: 'shipped', b: 'shipped' }]);
  expect(user.launches('claude')[1].args).toContain('--resume');
  expect(project.git('ls-tree', '--name-only', resumed.branch, 'src/')).toContain('src/begun.js');

  await pruneRuns({ root: project.root, git: true, env: user.env, store }, { keepRuns: 0, keepDays: 0 });
  expect(store.has(id)).toBe(true);
  await user.cockpit(project, 'queue', 'land', '--yes');
  await pruneRuns({ root: project.root, git: true, env: user.env, store }, { keepRuns: 0, keepDays: 0 });
  expect(store.has(id)).toBe(false);
}, 120_000);
