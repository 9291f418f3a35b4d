import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { readText } from '../files/read';
import { CockpitError } from '../model/errors';
import type { CockpitLocation } from './base/model';

const FOLDERS = ['cockpit', 'casp'];
const OWN_KEYS = /\b(?:last_session_id|last_commit|current_phase|next_phase|next_prompt|phases_shipped)\b/g;

/** The nearest cockpit at or above a folder. The search ends at a repository's root: beyond it is another project. */
export function findCockpit(startDir: string): CockpitLocation | undefined {
  for (let root = resolve(startDir); ; root = dirname(root)) {
    const found = cockpitIn(root);
    if (found || root === dirname(root) || existsSync(join(root, '.git'))) return found;
  }
}

export function requireCockpit(startDir: string): CockpitLocation {
  const found = findCockpit(startDir);
  if (found) return found;
  throw new CockpitError(
    'no-cockpit',
    `There is no cockpit in ${startDir} or above it. If it is in a subfolder, run the command there.`,
    { next: { action: 'create-cockpit' } },
  );
}

export function cockpitIn(root: string): CockpitLocation | undefined {
  return FOLDERS.map((folder) => cockpitAt(join(root, folder, 'state.json'))).find(Boolean);
}

/** The cockpit that a state.json belongs to, even a broken or deleted one; undefined for an unrelated folder. */
export function cockpitAt(statePath: string): CockpitLocation | undefined {
  const folder = dirname(resolve(statePath));
  if (!FOLDERS.includes(basename(folder))) return undefined;
  const recognised = hasOwnKeys(statePath) || ['now.md', 'roadmap.md'].every((name) => existsSync(join(folder, name)));
  return recognised ? { root: dirname(folder), folder: basename(folder) } : undefined;
}

function hasOwnKeys(statePath: string): boolean {
  try {
    return new Set(readText(statePath)?.text.match(OWN_KEYS)).size >= 2;
  } catch {
    // The files beside it decide, and the check then reports this one.
    return false;
  }
}
