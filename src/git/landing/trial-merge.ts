import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { git, outputOf, runGit, splitNul } from '../git';
import { updateIndex, writeTree } from '../objects';
import { readTreeInto, type Sides, type Workshop } from './trees';

export interface Conflict {
  path: string;
  /** False where one side has deleted the file that the other changed. */
  onBothSides: boolean;
}

const env = { GIT_LFS_SKIP_SMUDGE: '1' };

/** Merges in a checkout of its own, whose HEAD is `head`. Conflicts are left there, as git leaves them. */
export async function trialMerge(
  shop: Workshop,
  head: string,
  { base, ours, theirs }: Sides,
  moreBases: string[] = [],
) {
  const checkout = await unlistedCheckout(shop, head);
  await readTreeInto({ cwd: checkout, env }, ['--reset', '-u', '--no-sparse-checkout', ours]);
  // Unlike `git merge`, this takes the base that it is given. A file is never moved because its neighbours were.
  const args = ['-c', 'merge.directoryRenames=false', 'merge-recursive', base, ...moreBases, '--', ours, theirs];
  const merged = await runGit(checkout, args, { env });
  const conflicts = await conflictsIn(checkout);
  if (conflicts.length === 0) outputOf(checkout, merged);
  return { checkout, conflicts };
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

/** The checkout's tree, with these paths as they now are on disk. */
export async function treeWithSettled(checkout: string, paths: string[]): Promise<string> {
  const workspace = { cwd: checkout, env };
  await updateIndex(workspace, ['--add', '--remove', '--stdin'], paths);
  return writeTree(workspace);
}

/** It shares the repository's objects and settings, and the repository does not list it: a kill leaves nothing there. */
async function unlistedCheckout({ root, folder }: Workshop, head: string): Promise<string> {
  const common = resolve(root, (await git(root, ['rev-parse', '--git-common-dir'])).replace(/\n$/, ''));
  const place = mkdtempSync(join(folder, 'merge-'));
  const [checkout, gitFolder] = [join(place, 'files'), join(place, 'git')];
  for (const each of [checkout, join(gitFolder, 'reftable')]) mkdirSync(each, { recursive: true });
  writeFileSync(join(gitFolder, 'commondir'), `${common}\n`);
  writeFileSync(join(gitFolder, 'HEAD'), `${head}\n`);
  writeFileSync(join(checkout, '.git'), `gitdir: ${gitFolder}\n`);
  // A repository that keeps its refs in tables does not read that HEAD file.
  await git(checkout, ['update-ref', '--no-deref', 'HEAD', head]);
  return checkout;
}
