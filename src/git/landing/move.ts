// The only part of a landing that touches the user's checkout.

import * as v from 'valibot';
import { type Infer, text } from '../../model/schema';
import { git, runGit } from '../git';
import { compareTrees, readFlagged, readIndex, type TreeChange } from '../listings';
import { type GitPlace, readBlobs, updateIndex } from '../objects';
import { changesByPath, indexRecords, type Placement, patchTree, readTreeInto, type Workshop } from './trees';
import { readUncommitted } from './uncommitted';

const FROM_TO = v.object({ from: text, to: text });

export const MOVE = v.object({ branch: text, commit: FROM_TO, staged: FROM_TO, files: FROM_TO });
export type Move = Infer<typeof MOVE>;

/** The branch moves last, so that until it has, `undoMove` takes everything back. `index` holds `files.from`. */
export async function applyMove(root: string, move: Move, index: GitPlace, reason: string): Promise<void> {
  const { branch, commit, staged, files } = move;
  await switchFiles(index, files.from, files.to);
  const changes = await compareTrees(root, [staged.from, staged.to]);
  const outsideSparse = (await readIndex(root, index.env)).filter(({ flag }) => flag === 'skip-worktree');
  const placements = changes.map(({ path, after }): Placement => [path, after]);
  await restage(root, placements, staged.to.length, outsideSparse);
  await git(root, ['update-ref', '-m', reason, `refs/heads/${branch}`, commit.to, commit.from]);
}

/** Takes back a move that failed or was killed. A file or index entry that has been changed since stays as it is. */
export async function undoMove(shop: Workshop, { staged, files }: Move): Promise<void> {
  const { root } = shop;
  const written = await compareTrees(root, [files.from, files.to]);
  const now = await readUncommitted(shop, written, []);
  const since = await changesByPath(root, files.to, now.files);
  const back: Placement[] = [];
  for (const { path, before } of written) {
    const change = since.get(path);
    if (!change || (await isHalfWritten(root, change))) back.push([path, before]);
  }
  await switchFiles(now.index, now.files, await patchTree(shop, now.files, back));

  const restaged = await changesByPath(root, staged.to, now.staged);
  const ours = (await compareTrees(root, [staged.from, staged.to])).filter(({ path }) => !restaged.has(path));
  const placements = ours.map(({ path, before }): Placement => [path, before]);
  await restage(root, placements, staged.to.length, []);
}

/** Git checks every file before it writes one, and refuses to overwrite what the index does not know. */
async function switchFiles(index: GitPlace, from: string, to: string): Promise<void> {
  await readTreeInto(index, ['-m', '-u', from, to]);
}

/** Changes these entries of the user's index and no other. Each keeps its flag. */
async function restage(root: string, placements: Placement[], idLength: number, skipped: { path: string }[]) {
  if (placements.length === 0) return;
  const kept = new Set(placements.flatMap(([path, entry]) => (entry ? path : [])));
  const flagged = [...(await readFlagged(root)), ...skipped.map(({ path }) => ({ path, flag: 'skip-worktree' }))];
  const own = { cwd: root, env: {} };
  await updateIndex(own, ['--index-info'], indexRecords(placements, idLength));
  for (const name of ['assume-unchanged', 'skip-worktree']) {
    const paths = flagged.filter(({ path, flag }) => flag === name && kept.has(path)).map(({ path }) => path);
    await updateIndex(own, [`--${name}`, '--stdin'], paths);
  }
  await runGit(root, ['update-index', '-q', '--refresh']);
}

/** Git removes a file and then writes it, so a kill can leave none, or only its start. */
async function isHalfWritten(root: string, { before: whole, after: found }: TreeChange): Promise<boolean> {
  if (!whole || !found) return !found;
  if (whole.mode !== found.mode || !whole.mode.startsWith('100')) return false;
  const blobs = await readBlobs({ cwd: root, env: {} }, [whole.id, found.id]);
  const start = blobs.get(found.id) ?? Buffer.alloc(0);
  return blobs.get(whole.id)?.subarray(0, start.length).equals(start) ?? false;
}
