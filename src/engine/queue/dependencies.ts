// What a slice does to the installed packages is in no commit, so its gates must not have passed by it.

import { statSync } from 'node:fs';
import { join } from 'node:path';
import { editedDependencies } from '../../history/dependency-edits';
import { isLockfile } from '../../model/file-kinds';
import type { Bench } from './bench';

const DECLARES =
  /(?:^|\/)(?:package\.json|pyproject\.toml|requirements[^/]*\.txt|go\.mod|Cargo\.toml|Gemfile|composer\.json)$/;

export function changesInstall(paths: string[]): boolean {
  return paths.some((path) => DECLARES.test(path) || isLockfile(path));
}

/**
 * Others use the folders that a checkout is lent, so a writer answers only for what changed while it was at work. That
 * counts against its later turns too, until the file is put back.
 */
export async function lentEdits(bench: Bench, since: string, until: number): Promise<string[]> {
  const { project } = bench.room;
  const timeOf = (path: string) => statSync(join(project, path), { throwIfNoEntry: false })?.mtimeMs;
  const earlier = Object.entries(bench.notes.lentEdits ?? {}).filter(([path, time]) => timeOf(path) === time);
  const edited = Object.fromEntries(earlier);
  for (const path of await editedDependencies(project, since, [])) {
    const time = timeOf(path);
    if (time !== undefined && time <= until) edited[path] = time;
  }
  const paths = Object.keys(edited);
  if (paths.length > 0 || bench.notes.lentEdits) bench.note({ lentEdits: paths.length > 0 ? edited : undefined });
  return paths;
}
