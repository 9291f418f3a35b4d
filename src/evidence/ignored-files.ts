import type { Check } from '../model/finding';
import { type FileChange, isAgents } from '../model/record';
import { someOf } from '../model/text';
import { CHECK, failed } from './checks';

/** A local database is written by whatever runs the project. */
const DATA = /\.(?:db|sqlite3?)$/i;

const KEPT = '. A copy is kept in ';
const MOST_ASKED = 40;

/** Left out unless the agent changed or removed an ignored file that was there before. */
export function ignoredFilesKept(changes: FileChange[]): Check | undefined {
  const touched = changes
    .filter(isAgents)
    .filter(
      ({ path, ignored, status }) => ignored && (status === 'deleted' || (status === 'modified' && !DATA.test(path))),
    );
  if (touched.length === 0) return undefined;
  const named = touched.map(({ path, status }) => `${path} was ${status}`);
  return failed(
    CHECK.ignoredFiles,
    `${someOf(named)}. Git ignores that, so no review shows the change. Undoing the run restores it`,
  );
}

/** No name tells whether such a file is needed, so a reviewer rules on it. `keptIn` is the folder that has copies. */
export function leftOutOfCommit(files: string[], keptIn?: string): Check | undefined {
  if (files.length === 0) return undefined;
  const kept = keptIn ? `${KEPT}${keptIn}` : '';
  const detail = `the writer made ${someOf(files)}, which git ignores, so the commit will not include it${kept}`;
  const ask = `Git ignores these files of the writer's, so the commit lacks them: ${someOf(files, MOST_ASKED)}. Does the change work without each of them?`;
  return { ...failed(CHECK.ignoredFiles, detail), files, asks: [ask] };
}

/** The files that `leftOutOfCommit` named. */
export function hiddenIn(checks: Check[]): string[] {
  return checks.flatMap(({ name, files = [] }) => (name === CHECK.ignoredFiles ? files : []));
}

/** The checks, as they stand once some of those files are accounted for. */
export function withoutHidden(checks: Check[], isAccountedFor: (path: string) => boolean): Check[] {
  return checks.flatMap((check) => {
    const hidden = hiddenIn([check]);
    return hidden.length > 0
      ? (leftOutOfCommit(
          hidden.filter((path) => !isAccountedFor(path)),
          check.detail.split(KEPT)[1],
        ) ?? [])
      : check;
  });
}

export function dependenciesKept(edited: string[]): Check | undefined {
  const advice = 'No review shows that edit, and an undo does not restore it. Reinstall the package to remove the edit';
  return edited.length > 0
    ? failed(CHECK.ignoredFiles, `the writer edited ${someOf(edited, 3)} in an installed package. ${advice}`)
    : undefined;
}
