import { join } from 'node:path';
import * as v from 'valibot';
import { isUnder } from '../../files/paths';
import { MEGABYTE, readText } from '../../files/read';
import { writeAtomic } from '../../files/write';
import { CockpitError } from '../../model/errors';
import type { Infer } from '../../model/schema';
import { fitting, optionalText, texts } from '../../model/schema';
import { PATH_AND_REASON } from '../../model/subject';
import { parseJson } from '../../model/unknown';
import { digest } from '../disk';
import type { TreeEntry } from '../listings';
import { withoutSlash } from '../scope';

/** Something in scope whose content is not kept. Its `mark` still shows whether it changed. */
const SKIPPED = v.object({ ...PATH_AND_REASON.entries, mark: optionalText });
export type Skipped = Infer<typeof SKIPPED>;

/** The part of a snapshot that stays in the store. */
const MANIFEST = v.object({
  tree: v.string(),
  /** The permissions that git's two file modes do not tell, by path. */
  modes: v.array(v.tuple([v.string(), v.number()])),
  /** The ignored files that it holds all the same, or that an earlier one of its series did. No diff shows them. */
  keptIgnored: v.optional(texts, []),
  /** The folders that were repositories of their own. */
  nested: v.optional(texts, []),
  /** What git ignored at this moment, and it does not hold. Folders end in a slash. */
  ignored: texts,
  /** What stays out of scope: ignored when the first snapshot of the series was taken. */
  excluded: texts,
  /** Paths of earlier snapshots that were looked for and not found. */
  missing: texts,
  skipped: v.array(SKIPPED),
});
export type Manifest = Infer<typeof MANIFEST>;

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
  return text !== undefined && digest(text) === id ? fitting(MANIFEST, parseJson(text)) : undefined;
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
    if (isUnder(skipped, path)) return reasons.get(path) ?? 'its folder is not in the snapshot';
    return !missing.has(path) && isUnder(ignored, path) ? 'ignored by git' : undefined;
  };
}

export function permissionsIn(manifest: Manifest): (entry: TreeEntry) => number {
  const modes = new Map(manifest.modes);
  return ({ path, mode }) => modes.get(path) ?? Number.parseInt(mode, 8) & 0o777;
}
