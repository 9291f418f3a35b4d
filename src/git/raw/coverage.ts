import { isUnder } from '../../files/paths';
import { MEGABYTE } from '../../files/read';
import { type Disk, hasLostName, statMark } from '../disk';
import { REASONS, withinBudget } from '../left-out';
import type { Skipped } from './manifest';
import type { Survey } from './survey';

const MAX_MEGABYTES = { known: 128, untracked: 16 };
const UNTRACKED_BUDGET = { files: 20_000, bytes: 256 * MEGABYTE };

/** What an earlier snapshot settles for the later ones. */
export interface EarlierScope {
  /** Always looked for, whatever git ignores by now. */
  paths: Set<string>;
  /** Never taken in later: they would look added, and an undo would delete them. */
  skipped: Skipped[];
}

export interface Coverage {
  /** Links have no mode. */
  files: { path: string; mode?: number }[];
  skipped: Skipped[];
  missing: string[];
}

/** Decides, before anything is hashed, which files a snapshot keeps. */
export function chooseFiles(found: Survey, disk: Disk, earlier: EarlierScope): Coverage {
  const known = new Set([...earlier.paths, ...found.tracked]);
  const reasons = new Map([...earlier.skipped, ...found.skipped].map(({ path, reason }) => [path, reason]));
  const settled = new Set(reasons.keys());
  const candidates: { path: string; size: number; mode?: number }[] = [];
  const missing: string[] = [];
  for (const path of new Set([...known, ...found.untracked])) {
    if (!earlier.paths.has(path) && isUnder(settled, path)) continue;
    const entry = disk(path);
    const limit = MAX_MEGABYTES[known.has(path) ? 'known' : 'untracked'];
    reasons.delete(path);
    if (entry.kind === 'unreadable') reasons.set(path, REASONS.unreadable);
    else if (hasLostName(path, entry)) reasons.set(path, REASONS.name);
    else if (!('stats' in entry)) missing.push(path);
    else if (entry.stats.size > limit * MEGABYTE) reasons.set(path, `larger than ${limit} MB`);
    else if (entry.kind === 'link') candidates.push({ path, size: 0 });
    else candidates.push({ path, size: entry.stats.size, mode: entry.stats.mode & 0o7777 });
  }
  const { over } = withinBudget(
    candidates.filter(({ path }) => !known.has(path)),
    UNTRACKED_BUDGET,
  );
  for (const { path } of over) reasons.set(path, REASONS.budget);

  const skipped = [...reasons].map(([path, reason]) => {
    const entry = disk(path);
    if ('stats' in entry) return { path, reason, mark: statMark(entry.stats) };
    return { path, reason, mark: entry.kind === 'absent' ? undefined : entry.kind };
  });
  return {
    files: candidates.filter(({ path }) => !reasons.has(path)),
    skipped,
    missing: missing.filter((path) => earlier.paths.has(path)),
  };
}
