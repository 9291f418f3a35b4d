// The cockpit of a commit that is landed, or landed on.

import { join } from 'node:path';
import type { CockpitLocation } from '../cockpit/base/model';
import type { CheckFinding, CheckResult } from '../cockpit/check/finding';
import { commitSource } from '../cockpit/git/commit-source';
import { inspectCockpit } from '../cockpit/inspect';

/** Where a cockpit lies in its repository's trees. */
export interface CockpitPlace {
  /** The project's folder, which is empty at the repository's top. */
  prefix: string;
  folder: CockpitLocation['folder'];
  /** Its own files and folders, from the repository's top. All else is code. */
  own: string[];
  logs: string;
}

/** The cockpit of a commit, or without one, that of the working tree. */
export async function inspectAt(
  root: string,
  { prefix, folder }: Pick<CockpitPlace, 'prefix' | 'folder'>,
  commit?: string,
) {
  const location = { root: join(root, prefix), folder };
  if (!commit) return inspectCockpit(location);
  return inspectCockpit(location, { commit, source: await commitSource(location.root, prefix, commit) });
}

/** The check's failures on a commit, less those that the user's `head` or files have already. */
export async function newFailures(
  root: string,
  place: CockpitPlace | undefined,
  head: string,
  commit: string,
): Promise<CheckFinding[]> {
  if (!place) return [];
  const failing = ({ findings }: CheckResult) => findings.filter(({ severity }) => severity === 'fail');
  const found = failing((await inspectAt(root, place, commit)).check);
  if (found.length === 0) return [];
  const known = await Promise.all([inspectAt(root, place, head), inspectAt(root, place)]);
  const before = known.flatMap(({ check }) => failing(check));
  return found.filter(({ rule, file }) => !before.some((each) => each.rule === rule && each.file === file));
}
