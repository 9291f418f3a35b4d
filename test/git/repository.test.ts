import fs from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import {
  branchAhead,
  changedHunks,
  changedPaths,
  findWorkingTree,
  headOf,
  recentCommits,
} from '../../src/git/repository';
import { windows } from '../support/platform';
import { folder, repository, scratch } from '../support/sandbox';
import { contents, numbered } from './support';

afterEach(() => vi.unstubAllEnvs());

test('the working tree is the real top level, and a linked worktree is its own', async () => {
  const [project, linked, link] = [repository({ 'sub/a.ts': 'a\n' }), scratch(), `${scratch()}/link`];
  fs.symlinkSync(project.at('sub'), link, 'junction');
  project.git('worktree', 'add', '-q', '--detach', linked);
  expect(await findWorkingTree(link)).toEqual({ root: project.root, git: true });
  expect(await findWorkingTree(`${linked}/sub`)).toEqual({ root: linked, git: true });
});

test('outside git, or without it, the folder stands alone', async () => {
  const [plain, project] = [folder(), repository()];
  expect(await findWorkingTree(plain.root)).toEqual({ root: plain.root, git: false });
  vi.stubEnv('PATH', scratch());
  expect(await findWorkingTree(project.root)).toEqual({ root: project.root, git: false });
});

test("another user's repository is an error that says so", async () => {
  const project = repository();
  vi.stubEnv('GIT_TEST_ASSUME_DIFFERENT_OWNER', '1');
  await expect(findWorkingTree(project.root)).rejects.toThrow(/dubious ownership.*safe\.directory/);
});

test('head and history, before the first commit and when detached', async () => {
  const project = repository();
  const { root } = project;
  expect([await headOf(root), await recentCommits(root, 5), await branchAhead(root)]).toEqual([
    { branch: 'main' },
    [],
    undefined,
  ]);
  project.commit('First');
  const sha = project.commit('Second  one');
  project.git('checkout', '-q', '--detach');
  expect([await headOf(root), await recentCommits(root, 1)]).toEqual([
    { commit: sha },
    [{ sha, subject: 'Second  one' }],
  ]);
});

test.skipIf(windows)('changed paths and hunks tell the index from the working tree', async () => {
  const project = repository({ '*.ts': numbered(20), 'same.ts': 'same\n' });
  const staged = numbered(20).replace('line 2\n', 'two\n');
  project.write({ '*.ts': staged });
  project.git('add', '-A');
  project.write({
    '*.ts': staged.replace('line 10\n', '').replace('line 20\n', ''),
    'new.ts': numbered(3),
    'same.ts': 'same\n',
  });
  const before = contents(project.root, 'git');
  expect(await changedPaths(project.root)).toEqual([
    { path: '*.ts', staged: true, unstaged: true },
    { path: 'new.ts', staged: false, unstaged: true },
  ]);
  const hunks = async (path, side) =>
    (await changedHunks(project.root, path, side)).map(({ start, end }) => `${start}-${end}`);
  expect(await hunks('*.ts', 'staged')).toEqual(['2-2']);
  expect(await hunks('*.ts', 'uncommitted')).toEqual(['2-2', '10-10', '18-18']);
  expect([await hunks('new.ts', 'uncommitted'), await hunks('new.ts', 'staged')]).toEqual([['1-3'], []]);
  expect(await hunks('same.ts', 'uncommitted')).toEqual([]);
  expect(contents(project.root, 'git')).toEqual(before);
});
