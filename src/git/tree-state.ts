import { contentMark, type DiskEntry, diskAt, statMark } from './disk';
import { REVIEW_BUDGET, withinBudget } from './left-out';
import { compareTrees, idsByPath, readStatus, readTree } from './listings';
import { emptyTree, idsOnDisk } from './objects';

export { fingerprint } from './fingerprint';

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

function cheapMark(entry: DiskEntry): string | undefined {
  return 'stats' in entry ? statMark(entry.stats) : undefined;
}
