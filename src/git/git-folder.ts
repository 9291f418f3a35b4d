import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { readText } from '../files/read';
import type { WorkingTree } from './repository';

/** The working tree around a path, found without starting git. `fallback` is the root when there is none. */
export function nearestWorkingTree(path: string, fallback: string): WorkingTree {
  for (let folder = path; ; folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return { root: realpathSync.native(folder), git: true };
    if (folder === dirname(folder)) return { root: realpathSync.native(fallback), git: false };
  }
}

/** Where a working tree's HEAD and index live. For a linked worktree or a submodule, `.git` is a file that says so. */
export function gitFolderOf(root: string): string {
  const entry = join(root, '.git');
  const target = statSync(entry).isFile() ? /^gitdir: (.+)/.exec(readText(entry)?.text ?? '')?.[1] : undefined;
  return target ? resolve(root, target.trim()) : entry;
}
