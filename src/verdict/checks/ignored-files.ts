import type { Check } from '../../model/finding';
import { type FileChange, isAgents } from '../../model/record';
import { someOf } from '../../model/text';
import { CHECK, failed } from './names';

/** A local database is written by whatever runs the project. */
const DATA = /\.(?:db|sqlite3?)$/i;

/** Left out unless the agent changed or removed an ignored file that was there before. */
export function ignoredFilesKept(changes: FileChange[]): Check | undefined {
  const touched = changes
    .filter(isAgents)
    .filter(
      ({ path, ignored, status }) => ignored && (status === 'deleted' || (status === 'modified' && !DATA.test(path))),
    );
  if (touched.length === 0) return undefined;
  const named = touched.map(({ path, status }) => `${path} was ${status}`);
  return failed(CHECK.ignoredFiles, `${someOf(named)}, which git ignores and so no review shows; an undo restores it`);
}

export function noHiddenCode(files: string[]): Check | undefined {
  if (files.length === 0) return undefined;
  const advice = 'If the work needs it, it must not be ignored. If not, have it deleted, or allow it';
  const detail = `it wrote ${someOf(files)}, which git ignores and so no commit would hold. ${advice}`;
  return { ...failed(CHECK.ignoredFiles, detail), files };
}

/** The files that `noHiddenCode` named. */
export function hiddenIn(checks: Check[]): string[] {
  return checks.flatMap(({ name, files = [] }) => (name === CHECK.ignoredFiles ? files : []));
}

/** The checks, as they stand once some of that code is accounted for. */
export function withoutHidden(checks: Check[], isAccountedFor: (path: string) => boolean): Check[] {
  return checks.flatMap((check) => {
    const hidden = hiddenIn([check]);
    return hidden.length > 0 ? (noHiddenCode(hidden.filter((path) => !isAccountedFor(path))) ?? []) : check;
  });
}

export function dependenciesKept(edited: string[]): Check | undefined {
  const advice = 'which no review shows, no undo restores and the next install drops';
  return edited.length > 0
    ? failed(CHECK.ignoredFiles, `it edited ${someOf(edited, 3)} in an installed package, ${advice}`)
    : undefined;
}
