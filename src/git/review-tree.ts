import { CockpitError } from '../model/errors';
import type { LeftOut } from '../model/subject';
import { contentMark, type Disk, type DiskEntry, diskAt, hasLostName } from './disk';
import { git } from './git';
import { asGenerated, leaveOut, MAX_REVIEWED_BYTES, REASONS, REVIEW_BUDGET, withinBudget } from './left-out';
import { readFlagged, readStatus, type StatusEntry } from './listings';
import { type GitPlace, idsOnDisk, updateIndex, writeTree } from './objects';
import type { Scope } from './scope';

/** The new side of a review. */
export interface ReviewTree {
  tree: string;
  /** Changes on disk that the tree does not hold. */
  leftOut: LeftOut[];
  /** For the working tree: the content of each changed file, marked before git read it. */
  marks?: Map<string, string | undefined>;
}

export async function stagedTree(indexCopy: GitPlace): Promise<ReviewTree> {
  try {
    return { tree: await writeTree(indexCopy), leftOut: [] };
  } catch (error) {
    if (!(await git(indexCopy.cwd, ['ls-files', '--unmerged']))) throw error;
    const advice = 'Resolve and stage them, or review the uncommitted changes.';
    throw new CockpitError('conflict', `The index has unresolved conflicts. ${advice}`, { cause: error });
  }
}

/** The working tree as a commit would hold it. One `git status` finds the files, so the disk is walked only once. */
export async function workingTree(root: string, indexCopy: Promise<GitPlace>, scope: Scope): Promise<ReviewTree> {
  const disk = diskAt(root);
  const [{ entries, unopened }, hidden, workspace] = await Promise.all([
    readStatus(root),
    hiddenEdits(root, disk),
    indexCopy,
  ]);
  const leftOut = hidden.map((path) => leaveOut(path, REASONS.flagged));
  for (const path of unopened) leftOut.push(leaveOut(`${path}/`, REASONS.unreadable));
  const gone: string[] = [];
  const unusable: string[] = [];
  const found: { path: string; size: number; untracked: boolean }[] = [];
  for (const change of entries.filter(({ unstaged }) => unstaged)) {
    const { path, untracked } = change;
    const entry = disk(path);
    const generated = asGenerated(path, scope);
    const reason = obstacle(change, entry) ?? (untracked ? generated?.reason : undefined);
    if (reason) {
      leftOut.push(generated ?? leaveOut(path, reason));
      // A conflict that stayed in the index would stop the tree from being written.
      if (change.conflicted) unusable.push(path);
    } else if ('stats' in entry) found.push({ path, size: entry.stats.size, untracked });
    else gone.push(path);
  }

  // Files outside the scope only give context, and must not use up the budget of those inside it.
  const budgets = [true, false].map((inside) =>
    withinBudget(
      found.filter(({ path, untracked }) => untracked && scope.has(path) === inside),
      REVIEW_BUDGET,
    ),
  );
  const over = budgets.flatMap((budget) => budget.over.map(({ path }) => leaveOut(path, REASONS.budget)));
  const taken = [...found.filter(({ untracked }) => !untracked), ...budgets.flatMap((budget) => budget.taken)];
  const paths = taken.map(({ path }) => path);
  const marks = new Map(
    [...paths, ...gone].filter(scope.has).map((path) => [path, contentMark(root, path, disk(path))]),
  );
  await updateIndex(workspace, ['--force-remove', '--stdin'], [...gone, ...unusable]);
  await updateIndex(workspace, ['--add', '--remove', '--replace', '--stdin'], paths);
  return { tree: await writeTree(workspace), leftOut: [...leftOut, ...over], marks };
}

function obstacle({ path, nested }: StatusEntry, entry: DiskEntry): string | undefined {
  if (nested && entry.kind === 'folder') return REASONS.nested;
  if (entry.kind === 'unreadable') return REASONS.unreadable;
  if (hasLostName(path, entry)) return REASONS.name;
  return 'stats' in entry && entry.stats.size > MAX_REVIEWED_BYTES ? REASONS.large : undefined;
}

/** Flagged files that differ from the index. Those that a sparse checkout leaves off the disk are not edits. */
async function hiddenEdits(root: string, disk: Disk): Promise<string[]> {
  const flagged = (await readFlagged(root)).filter(
    ({ path, flag }) => flag === 'assume-unchanged' || disk(path).kind !== 'absent',
  );
  const ids = await idsOnDisk(
    root,
    flagged.map(({ path }) => path),
  );
  return flagged.filter(({ path, id }) => disk(path).kind !== 'folder' && ids.get(path) !== id).map(({ path }) => path);
}
