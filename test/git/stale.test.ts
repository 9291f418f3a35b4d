import fs from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { repository } from '../support/sandbox';
import { review } from './support';

afterEach(() => vi.unstubAllEnvs());

test.each([{ kind: 'uncommitted' }, { kind: 'files', paths: ['a.ts'] }])(
  '$kind goes stale only while a reviewed file differs, and needs no git to tell',
  async (target) => {
    const project = repository({ 'a.ts': 'a\n' });
    project.git('config', 'core.autocrlf', 'true');
    project.write({ 'a.ts': 'reviewed\r\n' });
    const { stale } = await review(project, target);
    project.commit('Same content', { 'other.ts': 'other\n' });
    vi.stubEnv('PATH', '');
    expect(await stale()).toEqual([]);
    project.write({ 'a.ts': 'edited\r\n' });
    expect(await stale()).toEqual(['a.ts']);
    project.write({ 'a.ts': 'reviewed\r\n' });
    expect(await stale()).toEqual([]);
  },
);

test('a deleted file that comes back is stale', async () => {
  const project = repository({ 'a.ts': 'a\n' });
  fs.rmSync(project.at('a.ts'));
  const { stale } = await review(project);
  project.write({ 'a.ts': 'a\n' });
  expect(await stale()).toEqual(['a.ts']);
});

test('staged changes follow the index', async () => {
  const project = repository({ 'a.ts': 'a\n' });
  project.write({ 'a.ts': 'staged\n' });
  project.git('add', '-A');
  project.write({ 'a.ts': 'unstaged\n' });
  const { stale, diff } = await review(project, { kind: 'staged' });
  project.git('commit', '-qm', 'Same content');
  expect([diff().includes('+staged'), await stale()]).toEqual([true, []]);
  project.git('add', '-A');
  expect(await stale()).toEqual(['a.ts']);
});

test('a branch follows its tip, and a commit never goes stale', async () => {
  const project = repository({ 'a.ts': 'a\n' });
  project.git('checkout', '-qb', 'feature');
  project.commit('Feature', { 'a.ts': 'feature\n' });
  const [branch, commit] = [
    await review(project, { kind: 'branch' }),
    await review(project, { kind: 'commit', rev: 'HEAD' }),
  ];
  project.commit('Other', { 'other.ts': 'other\n' });
  expect(await branch.stale()).toEqual([]);
  project.commit('Again', { 'a.ts': 'again\n' });
  expect([await branch.stale(), await commit.stale()]).toEqual([['a.ts'], []]);
});
