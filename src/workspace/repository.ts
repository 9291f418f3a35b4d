// A workspace's repository has its own index, settings, stash, refs and hooks. It borrows only the project's objects.

import { existsSync, lstatSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../files/json';
import { isDirect } from '../files/paths';
import { readText } from '../files/read';
import { openFolders, removeAll } from '../files/remove';
import { isPlainPath } from '../git/disk';
import { git, quotePath, splitNul, tryGit } from '../git/git';
import { commonFolderOf } from '../git/git-folder';
import { save } from '../git/run-folder';
import { copyAll } from './copy';
import { configFor } from './git-settings';
import { type Clone, noteOf } from './workspace';

/** Of the user's git folder. The last two hold the keys of git-crypt and transcrypt. */
const COPIED = ['hooks', 'info', 'shallow', 'git-crypt', 'crypt'];
/** What a repository needs to keep from one command to the next. All else in it is removed or made again. */
const STAYS = /^(?:HEAD|COMMIT_EDITMSG|index|objects|refs|packed-refs|logs|lfs)$/;
const LIST_REFS = ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/tags', 'refs/remotes'];

/**
 * Makes the repository, or puts it back in order. Call it after anything but our own git has run in the workspace:
 * settings name commands, which our next git call would run unconfined.
 */
export async function restoreRepository(clone: Clone, kept = noteOf(clone).kept): Promise<void> {
  const { checkout, project } = clone;
  const [own, users] = [join(checkout, '.git'), commonFolderOf(project)];
  const config = await configFor(clone);
  if (!lstatSync(own, { throwIfNoEntry: false })?.isDirectory()) removeAll(own);
  openFolders(own);
  for (const name of namesIn(own)) if (!STAYS.test(name)) removeAll(join(own, name));
  for (const entry of existsSync(own) ? readdirSync(own, { recursive: true, withFileTypes: true }) : [])
    if (entry.isSymbolicLink() || entry.name.endsWith('.lock')) removeAll(join(entry.parentPath, entry.name));
  const write = (name: string, text: string) => {
    // It may have been made a second name of one of the user's files.
    removeAll(join(own, name));
    save(join(own, name), text);
  };
  write('config', config);
  write('objects/info/alternates', `${quotePath(join(users, 'objects'))}\n`);
  write('refs/.keep', '');
  if (!existsSync(join(own, 'HEAD'))) write('HEAD', 'ref: refs/heads/main\n');
  const skips = (path: string) => /(?:\.sample|[\\/]sparse-checkout)$/.test(path);
  for (const name of COPIED)
    await copyAll(join(users, name), join(own, name), { moves: [{ from: project, to: checkout }], skips });
  // What an install has made is no part of anyone's work, whether or not the project ignores it.
  const installed = kept.map((path) => `\n/${path.replace(/[\\*?[ ]/g, '\\$&')}`).join('');
  write('info/exclude', `${readText(join(users, 'info', 'exclude'))?.text ?? ''}${installed}\n`);
  for (const inner of await submodulesOf(clone))
    if (lstatSync(join(inner.checkout, '.git'), { throwIfNoEntry: false })) await restoreRepository(inner, []);
}

/** The submodules that the user has checked out. */
export async function submodulesOf({ checkout, project }: Clone): Promise<(Clone & { path: string })[]> {
  if (!existsSync(join(project, '.gitmodules'))) return [];
  const listed = await tryGit(project, ['config', '-z', '--file=.gitmodules', '--get-regexp', '\\.path$']);
  return splitNul(listed ?? '')
    .map((entry) => entry.slice(entry.indexOf('\n') + 1))
    .filter((path) => isPlainPath(path) && isDirect(checkout, path) && existsSync(join(project, path, '.git')))
    .map((path) => ({ path, checkout: join(checkout, path), project: join(project, path) }));
}

/** Forgets the branches, the stash and the history of whoever worked here before. Builds ask git for the project's tags. */
export async function renewRefs({ checkout, project }: Clone): Promise<void> {
  const own = join(checkout, '.git');
  const refs = await git(project, LIST_REFS);
  for (const name of ['refs', 'logs', 'packed-refs']) removeAll(join(own, name));
  save(join(own, 'refs', '.keep'), '');
  save(join(own, 'packed-refs'), refs);
}

/** Moves HEAD alone, and off any branch. */
export function setHead({ checkout }: Clone, commit?: string): void {
  const head = join(checkout, '.git', 'HEAD');
  save(`${head}.new`, `${commit ?? 'ref: refs/heads/main'}\n`);
  removeAll(head);
  renameSync(`${head}.new`, head);
}

/** Makes the index and the tracked files those of a tree, in the submodules too. Untracked files stay. */
export async function checkOut(clone: Clone, tree: string): Promise<void> {
  const { checkout } = clone;
  const read = () => git(checkout, ['read-tree', '--reset', '-u', tree]);
  await read().catch(() => {
    openFolders(checkout);
    removeAll(join(checkout, '.git', 'index'));
    return read();
  });
  await checkOutSubmodules(clone, tree);
}

export async function checkOutSubmodules(clone: Clone, tree: string, onlyMissing = false): Promise<void> {
  for (const inner of await submodulesOf(clone)) {
    const commit = /^160000 commit (\w+)/.exec(await git(clone.checkout, ['ls-tree', tree, '--', inner.path]))?.[1];
    const isThere = existsSync(join(inner.checkout, '.git'));
    if (!commit || (isThere && onlyMissing)) continue;
    // The user may never have fetched that commit. The gates then show whether it is needed.
    if ((await tryGit(inner.project, ['cat-file', '-e', commit])) === undefined) continue;
    if (!isThere) removeAll(inner.checkout);
    await restoreRepository(inner, []);
    await renewRefs(inner);
    setHead(inner, commit);
    await checkOut(inner, commit);
    await git(inner.checkout, ['clean', '-ffdxq']);
  }
}
