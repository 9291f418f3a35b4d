import { carry } from '../carry';
import { git, outputOf, runGit, splitNul } from '../git';
import { updateIndex, writeTree } from '../objects';
import type { Sides } from './trees';

export interface Conflict {
  path: string;
  /** False where one side has deleted the file that the other changed. */
  onBothSides: boolean;
}

/** Merges in a checkout that holds `ours`. Conflicts are left there, as git leaves them. */
export async function mergeIn(checkout: string, { base, ours, theirs }: Sides): Promise<Conflict[]> {
  // Unlike `git merge`, this takes the base that it is given. A file is never moved because its neighbours were.
  const merged = await runGit(checkout, [
    '-c',
    'merge.directoryRenames=false',
    'merge-recursive',
    base,
    '--',
    ours,
    theirs,
  ]);
  const conflicts = await conflictsIn(checkout);
  if (conflicts.length === 0) outputOf(checkout, merged);
  return conflicts;
}

export async function conflictsIn(checkout: string): Promise<Conflict[]> {
  const stages = new Map<string, string>();
  for (const record of splitNul(await git(checkout, ['ls-files', '-z', '--unmerged']))) {
    const tab = record.indexOf('\t');
    const path = record.slice(tab + 1);
    stages.set(path, `${stages.get(path) ?? ''}${record[tab - 1]}`);
  }
  return [...stages].map(([path, held]) => ({ path, onBothSides: held.includes('23') }));
}

/** The checkout's tree, with these paths as they now are on disk. The repository at `root` is given it. */
export async function treeWithSettled(checkout: string, paths: string[], root: string): Promise<string> {
  const place = { cwd: checkout, env: {} };
  await updateIndex(place, ['--add', '--remove', '--stdin'], paths);
  const tree = await writeTree(place);
  await carry(place, root, tree);
  return tree;
}
