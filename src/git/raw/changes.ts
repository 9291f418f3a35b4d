import { join } from 'node:path';
import { decodeText } from '../../files/decode';
import { isUnder } from '../../files/paths';
import { isPlainPath } from '../disk';
import { outputOf, runGit } from '../git';
import { withinBudget } from '../left-out';
import { compareTrees, idsByPath, readTree, type TreeChange } from '../listings';
import { blobSizes, patchBetween, readBlobs, treeOf, withIndex } from '../objects';
import { byPath, withoutSlash } from '../scope';
import { readingStore } from './damage';
import { blindSpots, type Manifest, readManifest } from './manifest';
import { storeWorkspace } from './repository';
import type { RawSnapshot } from './snapshot';
import { usingStore } from './store';

export interface RawChange {
  path: string;
  status: 'added' | 'modified' | 'deleted';
  /** Git ignores it, so no review and no commit shows it. */
  ignored?: true;
}

/**
 * What changed on disk. A file that is not covered is listed too when its size or time changed. `newlyIgnored` is what
 * git ignores only in `after`: whatever was written there is not among the changes. `lost` is gone, and has no copy.
 */
export async function changesBetween(
  store: string,
  before: RawSnapshot,
  after: RawSnapshot,
): Promise<{ changes: RawChange[]; newlyIgnored: string[]; lost: RawSnapshot['notCovered'] }> {
  const [from, to] = [readManifest(store, before.id), readManifest(store, after.id)];
  const statuses = new Map<string, RawChange['status']>();
  const [oldModes, newModes] = [new Map(from.modes), new Map(to.modes)];
  const [oldMarks, newMarks] = [marksOf(from), marksOf(to)];
  const { cwd, env } = storeWorkspace(store);
  const ignoredBefore = new Set([...from.ignored, ...from.excluded].map(withoutSlash));
  const ignoredSince = to.ignored.filter((path) => !isUnder(ignoredBefore, withoutSlash(path)));
  // Whole trees are listed only for what their comparison cannot show.
  const needsIds = [oldModes, newModes, oldMarks, newMarks].some(({ size }) => size > 0) || ignoredSince.length > 0;
  const idsIn = async ({ tree }: Manifest) => idsByPath(needsIds ? await readTree(cwd, tree, env) : []);
  const [oldIds, newIds] = await readingStore(store, () => Promise.all([idsIn(from), idsIn(to)]));

  for (const change of await contentChanges(store, from, to))
    statuses.set(change.path, statusOf(change.before, change.after));
  for (const path of [...oldModes.keys(), ...newModes.keys()]) {
    if (oldIds.has(path) && newIds.has(path) && oldModes.get(path) !== newModes.get(path))
      statuses.set(path, 'modified');
  }
  for (const path of [...oldMarks.keys(), ...newMarks.keys()]) {
    const [was, is] = [oldMarks.get(path) ?? oldIds.get(path), newMarks.get(path) ?? newIds.get(path)];
    if (was !== is) statuses.set(path, statusOf(was, is));
  }

  const hidden = hiddenIn(from, to);
  return {
    changes: [...statuses]
      .map(([path, status]) => ({ path, status, ...(hidden.has(path) && { ignored: true as const }) }))
      .sort(byPath),
    lost: lostBetween(from, to),
    newlyIgnored: ignoredSince.filter((path) => !newIds.has(path)),
  };
}

/** A file's bytes or a link's target, or undefined when the snapshot holds neither at this path. */
export async function readAt(store: string, snapshot: RawSnapshot, path: string): Promise<Buffer | undefined> {
  const { tree } = readManifest(store, snapshot.id);
  if (!isPlainPath(path)) return undefined;
  const { cwd, env } = storeWorkspace(store);
  return readingStore(store, async () => {
    const read = await runGit(cwd, ['cat-file', 'blob', `${tree}:${path}`], { env });
    if (read.exitCode === 0) return read.stdout;
    const isHeld = (await readTree(cwd, tree, env)).some((entry) => entry.path === path);
    return isHeld ? outputOf(cwd, read) : undefined;
  });
}

/** The bytes of as many of these files as fit in `mostBytes`, with three git commands. */
export async function readAllAt(
  store: string,
  snapshot: RawSnapshot,
  paths: string[],
  mostBytes: number,
): Promise<Map<string, Buffer | undefined>> {
  return paths.length === 0 ? new Map() : readingStore(store, () => readFitting(store, snapshot, paths, mostBytes));
}

async function readFitting(store: string, snapshot: RawSnapshot, paths: string[], mostBytes: number) {
  const workspace = storeWorkspace(store);
  const ids = idsByPath(await readTree(workspace.cwd, readManifest(store, snapshot.id).tree, workspace.env));
  const sizes = await blobSizes(
    workspace,
    paths.flatMap((path) => ids.get(path) ?? []),
  );
  const sized = [...sizes].map(([path, size]) => ({ path, size }));
  const { taken } = withinBudget(sized, { files: sized.length, bytes: mostBytes });
  const blobs = await readBlobs(
    workspace,
    taken.map(({ path }) => path),
  );
  return new Map(paths.map((path) => [path, blobs.get(ids.get(path) ?? '')]));
}

/** A unified diff of everything that changed but ignored files, or of `paths` alone. */
export function diffBetween(store: string, before: RawSnapshot, after: RawSnapshot, paths?: string[]): Promise<string> {
  return usingStore(store, async (scratch) => {
    const wanted = new Set(paths?.map(withoutSlash) ?? ['']);
    const [from, to] = [readManifest(store, before.id), readManifest(store, after.id)];
    const all = await contentChanges(store, from, to);
    const hidden = hiddenIn(from, to);
    // An ignored file that was moved into sight holds the same secrets.
    const secrets = new Set(all.flatMap(({ path, before }) => (hidden.has(path) && before?.id) || []));
    const changes = all.filter(
      ({ path, after }) => isUnder(wanted, path) && !hidden.has(path) && !secrets.has(after?.id ?? ''),
    );
    const workspace = storeWorkspace(store);
    const sideTree = (side: 'before' | 'after') =>
      treeOf(
        withIndex(workspace, join(scratch, side)),
        changes.flatMap((change) => change[side] ?? []),
      );
    return readingStore(store, async () => {
      const trees = await Promise.all([sideTree('before'), sideTree('after')]);
      return decodeText(await patchBetween(workspace, trees, ['--no-renames'])).text;
    });
  });
}

/** A file that one snapshot could not see was not thereby added or deleted. */
async function contentChanges(store: string, from: Manifest, to: Manifest): Promise<TreeChange[]> {
  const { cwd, env } = storeWorkspace(store);
  const [unseenBefore, unseenAfter] = [blindSpots(from), blindSpots(to)];
  const changes = await readingStore(store, () => compareTrees(cwd, [from.tree, to.tree], { env }));
  return changes.filter(({ path, before, after }) => (before || !unseenBefore(path)) && (after || !unseenAfter(path)));
}

function hiddenIn(...manifests: Manifest[]): Set<string> {
  return new Set(manifests.flatMap(({ keptIgnored }) => keptIgnored));
}

function lostBetween(from: Manifest, to: Manifest): RawSnapshot['notCovered'] {
  return from.nested
    .filter((path) => !to.nested.includes(path))
    .map((path) => ({
      path: `${path}/.git`,
      reason: "this nested repository's history was removed, and an undo restores only its files",
    }));
}

function marksOf({ skipped }: Manifest): Map<string, string | undefined> {
  return new Map(skipped.map(({ path, mark }) => [path, mark]));
}

function statusOf(before: unknown, after: unknown): RawChange['status'] {
  if (!before) return 'added';
  return after ? 'modified' : 'deleted';
}
