import { join } from 'node:path';
import { isUnder } from '../../files/paths';
import { MEGABYTE, readText } from '../../files/read';
import { writeAtomic } from '../../files/write';
import { CockpitError } from '../../model/errors';
import { digest } from '../disk';
import type { TreeEntry } from '../listings';
import { withoutSlash } from '../scope';

/** The part of a snapshot that stays in the store. */
export interface Manifest {
  tree: string;
  /** The permissions that git's two file modes do not tell. */
  modes: [path: string, mode: number][];
  /** What git ignored at this moment. Folders end in a slash. */
  ignored: string[];
  /** What stays out of scope: ignored when the first snapshot of the series was taken. */
  excluded: string[];
  /** Paths of earlier snapshots that were looked for and not found. */
  missing: string[];
  skipped: Skipped[];
}

/** Something in scope whose content is not kept. Its `mark` still shows whether it changed. */
export interface Skipped {
  path: string;
  reason: string;
  mark?: string;
}

const MAX_MANIFEST_BYTES = 256 * MEGABYTE;

export function manifestFolder(store: string): string {
  return join(store, 'snapshots');
}

/** Gives the snapshot's id. */
export function saveManifest(store: string, manifest: Manifest): string {
  const text = JSON.stringify(manifest);
  const id = digest(text);
  writeAtomic(join(manifestFolder(store), id), text);
  writeAtomic(join(store, 'latest'), id);
  return id;
}

export function findManifest(store: string, id: string): Manifest | undefined {
  const text = readText(join(manifestFolder(store), id), MAX_MANIFEST_BYTES)?.text;
  // The id is the manifest's checksum.
  return text !== undefined && digest(text) === id ? JSON.parse(text) : undefined;
}

export function readManifest(store: string, id: string): Manifest {
  const manifest = findManifest(store, id);
  if (manifest) return manifest;
  throw new CockpitError(
    'not-found',
    `The snapshot of this run is no longer in ${store}: it was pruned or damaged. Use git's history instead.`,
  );
}

export function latestManifest(store: string): Manifest | undefined {
  const id = readText(join(store, 'latest'))?.text;
  return id ? findManifest(store, id) : undefined;
}

/** For a path that the snapshot does not hold: why it cannot tell what was there, or undefined if nothing was. */
export function blindSpots(manifest: Manifest): (path: string) => string | undefined {
  const missing = new Set(manifest.missing);
  const reasons = new Map(manifest.skipped.map(({ path, reason }) => [path, reason]));
  const skipped = new Set(reasons.keys());
  const ignored = new Set([...manifest.ignored, ...manifest.excluded].map(withoutSlash));
  return (path) => {
    if (isUnder(skipped, path)) return reasons.get(path) ?? 'its folder is not covered';
    return !missing.has(path) && isUnder(ignored, path) ? 'ignored by git' : undefined;
  };
}

export function permissionsIn(manifest: Manifest): (entry: TreeEntry) => number {
  const modes = new Map(manifest.modes);
  return ({ path, mode }) => modes.get(path) ?? Number.parseInt(mode, 8) & 0o777;
}
