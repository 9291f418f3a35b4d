import { posix } from 'node:path';
import { isUnder } from '../../files/paths';
import { diskAt } from '../disk';
import { git, splitNul } from '../git';
import { gitPath } from '../git-folder';
import { REPOSITORY_MODE, readFlagged, readStatus, type TreeChange } from '../listings';
import { copyIndexFile, type GitPlace, unflag, updateIndex, writeTree } from '../objects';
import { privateIndex, type Workshop } from './trees';

/** A checkout's uncommitted work, as trees. */
export interface Uncommitted {
  staged: string;
  files: string;
  /** A private index that holds `files`, and knows that the disk does too. */
  index: GitPlace;
}

/**
 * `files` has every tracked file as it is on disk, the untracked ones in `folders`, and whatever lies in the way of
 * the `incoming` changes, even if git ignores it or has been told not to look at it.
 */
export async function readUncommitted(shop: Workshop, incoming: TreeChange[], folders: string[]): Promise<Uncommitted> {
  const { root } = shop;
  const index = privateIndex(shop);
  copyIndexFile(await gitPath(root, 'index'), index.file);
  const [staged, { entries }, flagged, inTheWay] = await Promise.all([
    writeTree(index),
    readStatus(root),
    readFlagged(root),
    lyingInTheWay(root, incoming),
  ]);
  const disk = diskAt(root);
  const isThere = (path: string) => 'stats' in disk(path);
  const changed = entries
    .filter(({ path, unstaged, untracked, nested }) => unstaged && !nested && (!untracked || isUnder(folders, path)))
    .map(({ path }) => path);
  const hidden = flagged.map(({ path }) => path).filter((path) => inTheWay.has(path));
  await unflag(index, hidden);
  const gone = changed.filter((path) => !isThere(path) && disk(path).kind !== 'unreadable');
  await updateIndex(index, ['--force-remove', '--stdin'], gone);
  await updateIndex(index, ['--add', '--replace', '--stdin'], [...changed.filter(isThere), ...inTheWay]);
  return { staged, files: await writeTree(index), index };
}

async function lyingInTheWay(root: string, incoming: TreeChange[]): Promise<Set<string>> {
  const disk = diskAt(root);
  const found = new Set<string>();
  const leaving = new Set(incoming.flatMap(({ path, after }) => (after ? [] : path.toLowerCase())));
  for (const { path, before, after } of incoming) {
    // Where letter case does not count, a file that is only being respelled would be in its own way.
    if (!before && leaving.has(path.toLowerCase())) continue;
    for (let each = path; each !== '.'; each = posix.dirname(each)) if ('stats' in disk(each)) found.add(each);
    if (disk(path).kind !== 'folder' || !after || after.mode === REPOSITORY_MODE) continue;
    // One file is enough to make a conflict of it, and the folder may be huge.
    const others = splitNul(await git(root, ['--literal-pathspecs', 'ls-files', '-z', '--others', '--', path]));
    const first = others.find((file) => !file.endsWith('/'));
    if (first) found.add(first);
  }
  return found;
}
