// Linked worktrees of our own. Each is detached, so none of them holds a branch that the user may want.

import { existsSync, lstatSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { namesIn } from '../files/json';
import { pathInside, realPath } from '../files/paths';
import { readText } from '../files/read';
import { makePrivateFolder, writeAtomic } from '../files/write';
import { git } from './git';
import { gitFolderOf } from './git-folder';

/** The git folder that all the worktrees of a repository share. */
export function commonFolderOf(root: string): string {
  const own = gitFolderOf(root);
  return realPath(resolve(own, readText(join(own, 'commondir'))?.text.trim() ?? ''));
}

/** It holds no file until it is reset. Git trips over a worktree that is half made, so make one at a time. */
export async function addWorktree(root: string, checkout: string, commit: string): Promise<void> {
  makePrivateFolder(dirname(checkout));
  await git(root, ['worktree', 'add', '--quiet', '--detach', '--no-checkout', checkout, commit]);
}

/** Makes a worktree of a folder that git has lost its note of. Its files stay as they are, as changes to `commit`. */
export async function adoptWorktree(root: string, checkout: string, commit: string): Promise<void> {
  // Git adds none in a folder that holds files.
  const empty = join(dirname(checkout), '.adopting');
  removeWorktrees(root, empty);
  await addWorktree(root, empty, commit);
  await git(empty, ['read-tree', commit]);
  writeAtomic(join(gitFolderOf(empty), 'gitdir'), `${join(checkout, '.git')}\n`);
  removeWorktrees(root, empty);
  reattach(root, checkout);
}

export async function moveWorktree(root: string, from: string, to: string): Promise<void> {
  makePrivateFolder(dirname(to));
  await git(root, ['worktree', 'move', from, to]);
}

/**
 * Points a checkout at its repository again. Whoever can write in it could point it at a git folder of their own, whose
 * settings name commands that our next git call would run. False when it is no worktree of this repository.
 */
export function reattach(root: string, checkout: string): boolean {
  const [entry] = entriesUnder(root, checkout);
  if (!entry || !existsSync(checkout)) return false;
  const expected = { [join(checkout, '.git')]: `gitdir: ${entry}\n`, [join(entry, 'commondir')]: '../..\n' };
  for (const [file, text] of Object.entries(expected)) {
    if (lstatSync(file, { throwIfNoEntry: false })?.isFile() && readText(file)?.text === text) continue;
    rmSync(file, { recursive: true, force: true });
    writeAtomic(file, text);
  }
  return true;
}

/** Removes a folder and git's note of each worktree in it. `git worktree prune` would take the user's too. */
export function removeWorktrees(root: string, folder: string): void {
  for (const path of [...entriesUnder(root, folder), folder])
    rmSync(path, { recursive: true, force: true, maxRetries: 3 });
}

function entriesUnder(root: string, folder: string): string[] {
  const [entries, real] = [join(commonFolderOf(root), 'worktrees'), realPath(folder)];
  return namesIn(entries)
    .map((name) => join(entries, name))
    .filter((entry) => {
      const pointer = readText(join(entry, 'gitdir'))?.text.trim();
      return pointer && pathInside(real, realPath(dirname(resolve(entry, pointer)))) !== undefined;
    });
}
