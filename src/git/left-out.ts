import { decodeText } from '../files/decode';
import { MEGABYTE } from '../files/read';
import { CockpitError } from '../model/errors';
import { isLockfile } from '../model/file-kinds';
import type { LeftOut } from '../model/subject';
import { someOf } from '../model/text';
import { byPath, type Scope } from './scope';

export const MAX_REVIEWED_BYTES = 2 * MEGABYTE;
export const REVIEW_BUDGET = { files: 5000, bytes: 64 * MEGABYTE };
const MAX_NAMED_PER_FOLDER = 50;

export const REASONS = {
  binary: 'binary file',
  large: `larger than ${MAX_REVIEWED_BYTES / MEGABYTE} MB`,
  nested: 'nested repository',
  unreadable: 'cannot be read',
  name: 'its name cannot be used',
  flagged: 'differs on disk, but is marked assume-unchanged or skip-worktree',
  link: 'symbolic link',
  budget: 'too many files, or too much data, to review',
};

// Only names decide. An attribute or a header would let a change declare itself generated and go unreviewed.
const GENERATED =
  /(^|\/)(node_modules|__pycache__)\/|(^|\/)\.DS_Store$|\.(min\.(js|css)|([cm]?js|css|d\.ts)\.map|tsbuildinfo|pb\.go)$|_pb2\.py$/;

export function leaveOut(path: string, reason: string): LeftOut {
  return { path, reason, generated: false };
}

/** A generated file is reviewed only when the user names it. */
export function asGenerated(path: string, scope: Scope): LeftOut | undefined {
  if (scope.names(path)) return undefined;
  if (GENERATED.test(path)) return { path, reason: 'generated file', generated: true };
  return isLockfile(path) ? { path, reason: 'lockfile', generated: true } : undefined;
}

export function isBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, 8000).includes(0) && decodeText(bytes).text.slice(0, 8000).includes('\0');
}

/** Splits files at a budget. Those in the least crowded folders come first, so a dump of data crowds out no source. */
export function withinBudget<File extends { path: string; size: number }>(
  files: File[],
  budget: { files: number; bytes: number },
): { taken: File[]; over: File[] } {
  const crowds = countBy(files, ({ path }) => topFolder(path));
  const crowd = ({ path }: File) => crowds.get(topFolder(path)) ?? 0;
  const taken = new Set<File>();
  let bytes = 0;
  for (const file of files.toSorted((one, other) => crowd(one) - crowd(other) || one.size - other.size)) {
    if (taken.size >= budget.files || bytes + file.size > budget.bytes) continue;
    taken.add(file);
    bytes += file.size;
  }
  return { taken: files.filter((file) => taken.has(file)), over: files.filter((file) => !taken.has(file)) };
}

/** Names a folder once, with a count, where many of its files are left out for one reason. */
export function foldCrowds<Item extends { path: string; reason: string }>(items: Item[]): Item[] {
  const keyOf = ({ path, reason }: Item) => `${topFolder(path)}\0${reason}`;
  const counts = countBy(items, keyOf);
  const folded = new Map<string, Item>();
  for (const item of items) {
    const count = counts.get(keyOf(item)) ?? 0;
    if (count <= MAX_NAMED_PER_FOLDER) folded.set(item.path, item);
    else folded.set(keyOf(item), { ...item, path: topFolder(item.path), reason: `${count} files: ${item.reason}` });
  }
  return [...folded.values()].sort(byPath);
}

export function nothingToReview(label: string, leftOut: LeftOut[], isSession = false): CockpitError {
  const named = leftOut.map(({ path, reason }) => `${path} (${reason})`);
  const cause = named.length > 0 ? `Every file is left out: ${someOf(named, 10)}` : 'We found no change';
  const instead = isSession
    ? 'For earlier work, ask for a second opinion on its commits'
    : 'Choose a branch, a commit or a file instead';
  return new CockpitError('nothing-to-review', `Nothing to review in ${label}. ${cause}. ${instead}.`);
}

function topFolder(path: string): string {
  return path.slice(0, path.indexOf('/') + 1) || './';
}

function countBy<Item>(items: Item[], keyOf: (item: Item) => string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const key of items.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}
