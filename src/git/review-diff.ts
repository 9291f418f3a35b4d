import { join } from 'node:path';
import { decodeText } from '../files/decode';
import type { LeftOut, ReviewedFile } from '../model/subject';
import { isPlainPath } from './disk';
import { git } from './git';
import { asGenerated, isBinary, leaveOut, MAX_REVIEWED_BYTES, REASONS, REVIEW_BUDGET, withinBudget } from './left-out';
import { compareTrees, REPOSITORY_MODE, type TreeChange, type TreeEntry } from './listings';
import { blobSizes, type GitPlace, patchBetween, readBlobs, treeOf, withIndex } from './objects';
import { countPatch } from './patch';
import { frozenCopy, save, scratchIndex } from './run-folder';
import type { Scope } from './scope';

type Blobs = Map<string, Buffer>;

/** Saves the diff and the frozen copies of the changes that a reviewer can read, and names the others. */
export async function saveDiff(
  workspace: GitPlace,
  folder: string,
  changes: TreeChange[],
  scope: Scope,
  /** The trees that `changes` are the whole difference of, when they are. */
  whole?: [string, string],
): Promise<{ files: ReviewedFile[]; leftOut: LeftOut[] }> {
  const { kept, blobs, leftOut } = await sift(workspace, changes, scope);
  if (kept.length === 0) return { files: [], leftOut };

  // Two trees of the reviewed files alone limit the diff without a list of paths on the command line.
  const sideTree = async (side: 'before' | 'after') => {
    const entries: TreeEntry[] = [];
    for (const entry of kept.flatMap((change) => change[side] ?? []))
      entries.push(await legible(workspace, entry, blobs));
    return treeOf(withIndex(workspace, scratchIndex(folder, side)), entries);
  };
  const untouched = kept.length === changes.length && ![...blobs.values()].some(isUtf16);
  const trees = (untouched && whole) || (await Promise.all([sideTree('before'), sideTree('after')]));
  const { cwd, env } = workspace;
  const mayRename = kept.some(({ before }) => !before) && kept.some(({ after }) => !after);
  const [pairs, patch] = await Promise.all([
    untouched && !mayRename ? kept : compareTrees(cwd, trees, { env, renames: true }),
    patchBetween(workspace, trees, ['--text', '-M']),
  ]);
  save(join(folder, 'changes.diff'), patch);

  const ids = new Map(kept.map(({ path, after }) => [path, after?.id]));
  const counts = countPatch(decodeText(patch).text);
  const files = pairs.map((pair, index): ReviewedFile => {
    const { added = 0, removed = 0, hunks = [] } = counts[index] ?? {};
    const blob = ids.get(pair.path);
    const content = blob && blobs.get(blob);
    if (content) save(frozenCopy(folder, pair.path), content);
    return { path: pair.path, ...statusOf(pair), added, removed, hunks: blob ? hunks : [], blob };
  });
  return { files, leftOut };
}

/** Goes by name, then size, then content, so that nothing large is ever read. */
async function sift(workspace: GitPlace, changes: TreeChange[], scope: Scope) {
  const leftOut: LeftOut[] = [];
  const without = <Change extends TreeChange>(list: Change[], reason: string, test: (change: Change) => boolean) =>
    list.filter((change) => {
      const excluded = test(change);
      if (excluded) leftOut.push(asGenerated(change.path, scope) ?? leaveOut(change.path, reason));
      return !excluded;
    });
  const sides = ({ before, after }: TreeChange) => [before, after].flatMap((side) => side ?? []);
  const idsOf = (change: TreeChange) => sides(change).map(({ id }) => id);

  const named = without(changes, REASONS.name, ({ path }) => !isPlainPath(path) || !!asGenerated(path, scope));
  const files = without(named, REASONS.nested, (change) => sides(change).some(({ mode }) => mode === REPOSITORY_MODE));
  const sizes = await blobSizes(workspace, files.flatMap(idsOf));
  const sized = files.map((change) => ({
    ...change,
    size: Math.max(...idsOf(change).map((id) => sizes.get(id) ?? 0)),
  }));
  const small = without(sized, REASONS.large, ({ size }) => size > MAX_REVIEWED_BYTES);
  const over = new Set(withinBudget(small, { ...REVIEW_BUDGET, files: Number.POSITIVE_INFINITY }).over);
  const taken = without(small, REASONS.budget, (change) => over.has(change));
  const blobs = await readBlobs(workspace, taken.flatMap(idsOf));
  const binary = (id: string) => isBinary(blobs.get(id) ?? Buffer.alloc(0));
  return { kept: without(taken, REASONS.binary, (change) => idsOf(change).some(binary)), blobs, leftOut };
}

/** Git compares bytes, so UTF-16 goes into the diff as UTF-8. */
async function legible({ cwd, env }: GitPlace, entry: TreeEntry, blobs: Blobs): Promise<TreeEntry> {
  const bytes = blobs.get(entry.id);
  if (!bytes || !isUtf16(bytes)) return entry;
  const { text } = decodeText(bytes);
  return { ...entry, id: (await git(cwd, ['hash-object', '-w', '--stdin'], { env, input: `\ufeff${text}` })).trim() };
}

function isUtf16(bytes: Buffer): boolean {
  return decodeText(bytes.subarray(0, 2)).encoding.startsWith('utf16');
}

function statusOf({ before, after }: TreeChange): Pick<ReviewedFile, 'status' | 'oldPath'> {
  if (!before) return { status: 'added' };
  if (!after) return { status: 'deleted' };
  return before.path === after.path ? { status: 'modified' } : { status: 'renamed', oldPath: before.path };
}
