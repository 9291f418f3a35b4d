import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { namesIn } from '../files/json';
import { realPath } from '../files/paths';
import { readText } from '../files/read';
import { git } from './git';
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

/** Where the repository keeps one of its own files, which differs in a linked worktree. */
export async function gitPath(root: string, name: string): Promise<string> {
  // No setting moves these two, so they need no process.
  if (['index', 'objects'].includes(name) && existsSync(resolve(root, '.git'))) {
    const objects = resolve(commonFolderOf(root), 'objects');
    if (existsSync(objects)) return name === 'index' ? resolve(gitFolderOf(root), name) : objects;
  }
  return resolve(root, (await git(root, ['rev-parse', '--git-path', name])).replace(/\n$/, ''));
}

/** Where the objects and branches live that a repository's worktrees share. */
export function commonFolderOf(root: string): string {
  const own = gitFolderOf(root);
  return pointedAt(own, 'commondir') ?? own;
}

function pointedAt(folder: string, name: string): string | undefined {
  const target = readText(join(folder, name))?.text.trim();
  return target ? realPath(resolve(folder, target)) : undefined;
}

/** The repository that a working tree belongs to: its main folder, and the roots of its linked worktrees. */
export function repositoryAround(root: string): { home: string; worktrees: string[] } {
  if (!existsSync(join(root, '.git'))) return { home: root, worktrees: [] };
  return { home: mainFolderOf(commonFolderOf(root)), worktrees: linkedWorktrees(root).map(({ root }) => root) };
}

/** Each linked worktree, with the folder in which git keeps its note of it. */
export function linkedWorktrees(root: string): { root: string; entry: string }[] {
  const entries = join(commonFolderOf(root), 'worktrees');
  return namesIn(entries).flatMap((name) => {
    const pointer = pointedAt(join(entries, name), 'gitdir');
    return pointer ? { root: dirname(pointer), entry: join(entries, name) } : [];
  });
}

/** A submodule's git folder names its working tree. A bare repository has none, and is its own main folder. */
function mainFolderOf(gitFolder: string): string {
  if (basename(gitFolder) === '.git') return dirname(gitFolder);
  const named = /^\s*worktree = "?(.+?)"?$/m.exec(readText(join(gitFolder, 'config'))?.text ?? '')?.[1];
  return realPath(resolve(gitFolder, named ?? ''));
}

/** Where HEAD has been, oldest first, as far as git remembers. */
export function headLog(root: string): { commit: string; at: number }[] {
  const log = existsSync(join(root, '.git'))
    ? readText(join(gitFolderOf(root), 'logs', 'HEAD'), Number.POSITIVE_INFINITY)
    : undefined;
  const entries = log?.text.matchAll(/^\w+ (\w+) [^\t\n]*> (\d+) /gm) ?? [];
  return [...entries].map(([, commit = '', seconds]) => ({ commit, at: Number(seconds) * 1000 }));
}

/** The path or address that a working tree was cloned from. */
export function clonedFrom(root: string): string | undefined {
  if (!existsSync(join(root, '.git'))) return undefined;
  const log = readText(join(gitFolderOf(root), 'logs', 'HEAD'), Number.POSITIVE_INFINITY);
  return /^[^\n]*\tclone: from (?:file:\/\/)?(.+)/.exec(log?.text ?? '')?.[1];
}
