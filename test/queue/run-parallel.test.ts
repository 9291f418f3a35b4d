import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { write } from '../jobs/writing/support';
import { done } from '../support/reports.mjs';
import { scratch } from '../support/sandbox';
import { until } from '../support/until.mjs';
import { asks, builds, night, results, sliceOf } from './run-support';

test('slices built at once join one by one, and one that conflicts or is red on the branch gets one round', async () => {
  const go = path.join(scratch(), 'go');
  const later = (steps) => [{ waitFor: go }, ...steps];
  const writers = {
    first: [[write('src/shared.js', 'first\n'), write('src/oil.js', 'OIL\n'), done()]],
    clash: [later(builds('clash', 'clash\n', 'src/shared.js')), builds('clash', 'first\nclash\n', 'src/shared.js')],
    water: [later(builds('water', 'WATER\n')), builds('water', 'dry\n')],
    stubborn: [later(builds('stubborn', 'WATER\n')), [done()]],
    marked: [later(builds('marked', 'marked\n', 'src/oil.js')), builds('marked')],
    asking: [asks, builds('asking')],
  };
  const needs = { first: [], clash: [], water: [], stubborn: [], marked: [], asking: [] };
  const { run, cockpit, store, launches, project, subjects } = await night(needs, { writers });
  const { id } = await run('--jobs', '6', '--detach');
  const slice = (name) => sliceOf(store.read(id), name);
  await until(() => slice('first').result === 'shipped' && slice('asking').question, 'the first two', 90_000);
  expect(['clash', 'water', 'stubborn'].map((name) => slice(name).stage)).toEqual(['writing', 'writing', 'writing']);
  // The user goes on working, and answers while the rest is being built.
  project.write({ 'src/shared.js': 'mine\n' });
  project.git('stash', '-q', '--', 'src/shared.js');
  expect((await cockpit('runs', 'continue', slice('asking').runId, '--message', 'Euros', '--detach')).id).toBe(id);
  await until(() => slice('asking').result === 'shipped', 'the answered slice', 90_000);
  fs.writeFileSync(go, '');

  const queue = await cockpit('runs', 'follow', id);
  expect(results(queue)).toEqual({
    first: 'shipped',
    clash: 'shipped',
    water: 'shipped',
    stubborn: 'parked',
    marked: 'parked',
    asking: 'shipped',
  });
  expect(project.git('show', `${queue.branch}:src/shared.js`)).toBe('first\nclash');
  expect(launches('claude', 'clash')[1].brief).toMatch(/work conflicts.*src\/shared\.js/s);
  expect(launches('claude', 'water')[1].brief).toContain('sh lint.sh failed');
  expect(['clash', 'water', 'stubborn'].map((name) => launches('claude', name).length)).toEqual([2, 2, 2]);
  expect(['clash', 'water', 'stubborn'].map((name) => launches('codex', name).length)).toEqual([2, 2, 1]);
  expect(sliceOf(queue, 'marked').reason).toMatch(/conflict markers .*src\/oil\.js/);
  expect(launches('codex', 'marked')).toHaveLength(1);
  expect(queue.children.find((child) => child.id === slice('water').runId).changedFiles).toEqual(['src/water.js']);
  expect(subjects(queue.branch)).toHaveLength(9);
  expect(project.git('rev-list', '--merges', queue.branch)).toBe('');
}, 180_000);

test("a round for a branch that no longer fits the user's builds it again on their commit", async () => {
  const writers = { b: [builds('b', 'b\n', 'src/shared.js'), builds('b', 'mine\nb\n', 'src/shared.js')] };
  const { run, user, project, launches } = await night({ a: [], b: ['a'] }, { writers });
  const { branch } = await run();
  project.write({ 'src/shared.js': 'mine\n' });
  project.git('commit', '-qm', 'Mine', 'src/shared.js');
  await user.cockpit(project, 'queue', 'land', '--round', '--yes');
  expect(project.git('merge-base', 'main', branch)).toBe(project.git('rev-parse', 'main'));
  expect(['a', 'b'].map((name) => launches('claude', name).length)).toEqual([1, 2]);
  await user.cockpit(project, 'queue', 'land', '--yes');
  expect([project.read('src/a.js'), project.read('src/shared.js')]).toEqual(['a\n', 'mine\nb\n']);
  expect(project.git('for-each-ref', 'refs/cockpit')).toBe('');
  expect((await user.cockpit(project, 'check')).code).toBe(0);
}, 120_000);

test('what something else puts on the branch is taken off it, and kept', async () => {
  const smuggles = `cd "$(cat "$HOME/project")" && b=$(git for-each-ref --format='%(refname)' 'refs/heads/cockpit-*') && git update-ref $b $(git commit-tree -p $b -m Mine $b^{tree})`;
  const { run, project, subjects, user } = await night(
    { a: [], b: ['a'] },
    { writers: { a: [[{ sh: smuggles }, ...builds('a')]] } },
  );
  fs.writeFileSync(`${user.env.HOME}/project`, project.root);
  const queue = await run();
  expect([queue.recommendation, results(queue)]).toEqual(['decide', { a: 'shipped', b: 'shipped' }]);
  expect(subjects(queue.branch)).not.toContain('Mine');
  expect(queue.reason).toContain(queue.queue.strays[0]);
  expect(project.git('log', '-1', '--format=%s', queue.queue.strays[0])).toBe('Mine');
}, 120_000);
