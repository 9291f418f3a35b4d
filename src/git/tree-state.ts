import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { contentMark, type DiskEntry, digest, diskAt, statMark } from './disk';
import { REVIEW_BUDGET, withinBudget } from './left-out';
import { compareTrees, idsByPath, LINK_MODE, REPOSITORY_MODE, readIndex, readStatus, readTree } from './listings';
import { emptyTree, idsOnDisk } from './objects';
import { scopeOf } from './scope';

/** The working tree at one moment: a commit, and a mark for each file that differed from it. */
export interface TreeState {
  head?: string;
  dirty: { path: string; mark?: string; unread?: true }[];
}

export async function treeState(root: string): Promise<TreeState> {
  const { head, entries } = await readStatus(root);
  const disk = diskAt(root);
  const files = entries.map(({ path }) => {
    const entry = disk(path);
    return { path, entry, size: 'stats' in entry ? entry.stats.size : 0 };
  });
  const { taken, over } = withinBudget(files, REVIEW_BUDGET);
  const read = taken.map(({ path, entry }) => ({ path, mark: contentMark(root, path, entry) }));
  const unread = over.map(({ path, entry }) => ({ path, mark: cheapMark(entry), unread: true as const }));
  return { head, dirty: [...read, ...unread] };
}

/** The files whose content on disk has changed. Staging or committing changes none. */
export async function changedSince(root: string, before: TreeState): Promise<string[]> {
  const { head, entries } = await readStatus(root);
  const disk = diskAt(root);
  const edited = before.dirty
    .filter(({ path, mark, unread }) => mark !== (unread ? cheapMark(disk(path)) : contentMark(root, path, disk(path))))
    .map(({ path }) => path);

  // Every other file held what the earlier commit holds.
  const suspects = new Set(entries.map(({ path }) => path));
  if (head !== before.head) {
    const trees: [string, string] = [before.head ?? (await emptyTree(root)), head ?? (await emptyTree(root))];
    for (const { path } of await compareTrees(root, trees)) suspects.add(path);
  }
  for (const { path } of before.dirty) suspects.delete(path);
  if (suspects.size === 0) return edited.sort();
  const [now, then] = await Promise.all([
    idsOnDisk(root, [...suspects]),
    before.head ? readTree(root, before.head) : [],
  ]);
  const earlier = idsByPath(then);
  return [...edited, ...[...suspects].filter((path) => now.get(path) !== earlier.get(path))].sort();
}

/** Identifies the content of the working tree, untracked files included. Committing that content keeps it the same. */
export async function fingerprint(root: string, except: string[]): Promise<string> {
  const scope = scopeOf(root, [], except);
  const [index, { entries }] = await Promise.all([readIndex(root), readStatus(root)]);
  const content = new Map(index.map(({ path, mode, id }) => [path, `${mode} ${id}`]));
  const unseen = index.filter(({ flag, mode }) => flag || mode === REPOSITORY_MODE);
  const paths = [...unseen, ...entries.filter(({ unstaged }) => unstaged)].map(({ path }) => path).filter(scope.has);
  const ids = await idsOnDisk(root, paths);
  const disk = diskAt(root);
  for (const path of new Set(paths)) {
    const entry = disk(path);
    if (entry.kind === 'folder' && existsSync(join(root, path, '.git'))) {
      content.set(
        path,
        await fingerprint(
          join(root, path),
          except.map((each) => join(root, each)),
        ),
      );
    } else if ('stats' in entry) {
      const fileMode = entry.stats.mode & 0o100 ? '100755' : '100644';
      content.set(path, `${entry.kind === 'link' ? LINK_MODE : fileMode} ${ids.get(path)}`);
    } else {
      content.delete(path);
    }
  }
  const lines = [...content].filter(([path]) => scope.has(path)).map(([path, id]) => `${path}\0${id}\0`);
  return digest(lines.sort().join(''));
}

function cheapMark(entry: DiskEntry): string | undefined {
  return 'stats' in entry ? statMark(entry.stats) : undefined;
}
