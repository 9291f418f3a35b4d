import { randomUUID } from 'node:crypto';
import { lstatSync, mkdirSync, readdirSync, rmdirSync, rmSync, symlinkSync, unlinkSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { MEGABYTE } from '../../files/read';
import { renamePatiently, writeAtomic } from '../../files/write';
import { CockpitError, messageOf } from '../../model/errors';
import { diskAt, isPlainPath } from '../disk';
import { REASONS } from '../left-out';
import { LINK_MODE, readTree, type TreeEntry } from '../listings';
import { blobSizes, type GitPlace, readBlobs } from '../objects';
import { byPath } from '../scope';
import { readingStore } from './damage';
import { blindSpots, latestManifest, permissionsIn, readManifest } from './manifest';
import { storeWorkspace } from './repository';
import type { RawSnapshot } from './snapshot';
import { usingStore } from './store';

export interface Restored {
  restored: string[];
  left: { path: string; reason: string }[];
}

const BATCH_BYTES = 32 * MEGABYTE;

/**
 * Puts `paths` back as they are in the snapshot, and removes those it does not have. Take a snapshot first: that one is
 * the redo, and a file of which it has no copy is left alone.
 */
export function restore(root: string, store: string, to: RawSnapshot, paths: string[]): Promise<Restored> {
  return usingStore(store, async () => {
    const manifest = readManifest(store, to.id);
    const workspace = storeWorkspace(store);
    const entries = await readingStore(store, () => readTree(workspace.cwd, manifest.tree, workspace.env));
    const held = new Map(entries.map((entry) => [entry.path, entry]));
    const [unseen, permissions] = [blindSpots(manifest), permissionsIn(manifest)];
    const uncopied = new Map(
      latestManifest(store)?.skipped.flatMap(({ path, reason, mark }) => (mark ? [[path, reason]] : [])),
    );
    const wanted = [...new Set(paths)];
    // This fails on a damaged store before any file is touched.
    const batches = await readingStore(store, () =>
      inBatches(
        workspace,
        wanted.flatMap((path) => held.get(path) ?? []),
      ),
    );

    const reasons = new Map<string, string>();
    const attempt = (path: string, change: () => void) => {
      try {
        if (!isPlainPath(path)) refuse('not a file of the project');
        const blind = (held.has(path) ? undefined : unseen(path)) ?? uncopied.get(path);
        if (blind) refuse(`no copy is kept: ${blind}`);
        if (diskAt(root)(path).kind === 'unreadable') refuse(REASONS.unreadable);
        change();
      } catch (error) {
        reasons.set(path, messageOf(error));
      }
    };
    // Removals come first, since they make way where a file and a folder have swapped.
    for (const path of wanted.filter((each) => !held.has(each))) {
      attempt(path, () => remove(root, path, Date.parse(to.takenAt)));
    }
    for (const batch of batches) {
      const blobs = await readingStore(store, () =>
        readBlobs(
          workspace,
          batch.map(({ id }) => id),
        ),
      );
      for (const entry of batch) {
        attempt(entry.path, () =>
          put(root, entry, blobs.get(entry.id) ?? refuse('its copy is gone'), permissions(entry)),
        );
      }
    }
    return {
      restored: wanted.filter((path) => !reasons.has(path)),
      left: [...reasons].map(([path, reason]) => ({ path, reason })).sort(byPath),
    };
  });
}

async function inBatches(workspace: GitPlace, entries: TreeEntry[]): Promise<TreeEntry[][]> {
  const sizes = await blobSizes(
    workspace,
    entries.map(({ id }) => id),
  );
  const batches: TreeEntry[][] = [];
  let bytes = BATCH_BYTES;
  for (const entry of entries) {
    if (bytes >= BATCH_BYTES) {
      batches.push([]);
      bytes = 0;
    }
    batches.at(-1)?.push(entry);
    bytes += sizes.get(entry.id) ?? 0;
  }
  return batches;
}

/** Folders that this leaves empty go too, unless they are older than the snapshot. */
function remove(root: string, path: string, takenAt: number): void {
  if (!('stats' in diskAt(root)(path))) return;
  unlinkSync(join(root, path));
  try {
    for (const folder of foldersAbove(path)) {
      if (lstatSync(join(root, folder)).birthtimeMs < takenAt) return;
      rmdirSync(join(root, folder));
    }
  } catch {
    // The folder holds something else.
  }
}

function put(root: string, { path, mode }: TreeEntry, content: Buffer, permissions: number): void {
  const disk = diskAt(root);
  const file = join(root, path);
  const blocker = foldersAbove(path).find((folder) => 'stats' in disk(folder));
  if (blocker) refuse(`${blocker} is no longer a folder`);
  if (disk(path).kind === 'folder') for (const folder of emptyFolders(file)) rmdirSync(folder);
  if (mode === LINK_MODE) linkAtomic(file, content);
  else writeAtomic(file, content, permissions);
}

/** The folder and those inside it, deepest first. It refuses when any holds a file. */
function emptyFolders(folder: string): string[] {
  const inner = readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? emptyFolders(join(folder, entry.name)) : refuse('a folder with other files is in the way'),
  );
  return [...inner, folder];
}

function linkAtomic(file: string, target: Buffer): void {
  const temporary = join(dirname(file), `.${randomUUID()}.tmp`);
  mkdirSync(dirname(file), { recursive: true });
  try {
    symlinkSync(target, temporary);
    renamePatiently(temporary, file);
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** Nearest first. */
function foldersAbove(path: string): string[] {
  const parent = posix.dirname(path);
  return parent === '.' ? [] : [parent, ...foldersAbove(parent)];
}

function refuse(reason: string): never {
  throw new CockpitError('refused', reason);
}
