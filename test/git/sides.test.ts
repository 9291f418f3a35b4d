import { expect, test } from 'vitest';
import { branchAhead } from '../../src/git/repository';
import { folder, repository } from '../support/sandbox';
import { review } from './support';

function cloneOf(remote, ...options) {
  const project = folder();
  project.git('clone', '-q', ...options, `file://${remote.root}`, '.');
  return project;
}

const starts = {
  'behind the remote': () => {
    const remote = repository({ 'a.ts': 'a\n' });
    const project = cloneOf(remote);
    remote.commit('Theirs', { 'theirs.ts': 't\n' });
    project.git('fetch', '-q');
    return [project, 'origin/main'];
  },
  'ahead of the remote': () => {
    const project = cloneOf(repository({ 'a.ts': 'a\n' }));
    project.commit('Unpushed', { 'unpushed.ts': 'u\n' });
    return [project, 'main'];
  },
  'without a remote': () => [repository({ 'a.ts': 'a\n' }), 'main'],
};

test.each(Object.keys(starts))('a branch review holds exactly its own commit when main is %s', async (name) => {
  const [project, base] = starts[name]();
  const branch = 'fix/$(id);`é`';
  project.git('checkout', '-qb', branch, base);
  project.commit('Feature\n\nCo-authored-by: Claude <noreply@anthropic.com>', { 'feature.ts': 'f\n' });
  project.write({ 'uncommitted.ts': 'u\n' });
  expect(await branchAhead(project.root)).toEqual({ base, branch, commits: 1 });
  for (const target of [{ kind: 'branch' }, { kind: 'branch', base: 'main' }]) {
    expect((await review(project, target)).subject).toMatchObject({
      label: `${branch} against ${base}`,
      files: [{ path: 'feature.ts' }],
      coAuthors: ['Claude <noreply@anthropic.com>'],
    });
  }
});

test('on main, the branch is its unpushed commits', async () => {
  const project = cloneOf(repository({ 'a.ts': 'a\n' }));
  expect(await branchAhead(project.root)).toBeUndefined();
  project.commit('Unpushed', { 'b.ts': 'b\n' });
  expect((await review(project, { kind: 'branch' })).paths).toEqual(['b.ts']);
});

test('root commits, merges, searches and ranges give their own changes', async () => {
  const project = repository({ 'root.ts': 'r\n' });
  project.git('checkout', '-qb', 'side');
  project.commit('Side', { 'side.ts': 's\n' });
  project.git('checkout', '-q', 'main');
  project.commit('Main', { 'main.ts': 'm\n' });
  const pathsOf = async (target) => (await review(project, target)).paths;
  expect(await pathsOf({ kind: 'range', range: 'main..side' })).toEqual(['side.ts']);
  expect(await pathsOf({ kind: 'range', range: 'side...' })).toEqual(['main.ts']);
  project.git('merge', '-q', '--no-edit', 'side');
  expect(await pathsOf({ kind: 'commit', rev: 'HEAD' })).toEqual(['side.ts']);
  expect(await pathsOf({ kind: 'commit', rev: 'HEAD~2' })).toEqual(['root.ts']);
  expect(await pathsOf({ kind: 'commit', rev: ':/^Main' })).toEqual(['main.ts']);
});

test('the first commit of a shallow clone is not passed off as the whole project', async () => {
  const remote = repository({ 'a.ts': 'a\n' });
  remote.commit('Second', { 'b.ts': 'b\n' });
  await expect(review(cloneOf(remote, '--depth=1'), { kind: 'commit', rev: 'HEAD' })).rejects.toThrow('--deepen');
});

test("a session's work runs from its commit to the working tree, less the exceptions", async () => {
  const project = repository({ 'a.ts': 'a\n' });
  project.commit('Work', { 'b.ts': 'b\n', 'cockpit/now.md': 'now\n' });
  project.write({ 'cockpit.ts': 'c\n', 'cockpit/x.png': '\0' });
  const { paths, leftOut, stale } = await review(project, { kind: 'since', rev: 'HEAD~', except: ['cockpit/'] });
  expect([paths, leftOut, await stale()]).toEqual([['b.ts', 'cockpit.ts'], {}, []]);
});
