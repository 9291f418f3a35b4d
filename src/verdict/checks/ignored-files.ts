import { posix } from 'node:path';
import { isProgramText } from '../../model/file-kinds';
import type { Check } from '../../model/finding';
import type { FileChange } from '../../model/record';
import { someOf } from '../../model/text';
import { CHECK, failed } from './names';

/** A local database is written by whatever runs the project. */
const DATA = /\.(?:db|sqlite3?)$/i;

/** Left out unless the agent changed or removed an ignored file that was there before. */
export function ignoredFilesKept(changes: FileChange[]): Check | undefined {
  const touched = changes.filter(
    ({ path, ignored, status, by, byGate }) =>
      ignored && by !== 'user' && !byGate && (status === 'deleted' || (status === 'modified' && !DATA.test(path))),
  );
  if (touched.length === 0) return undefined;
  const named = touched.map(({ path, status }) => `${path} was ${status}`);
  return failed(CHECK.ignoredFiles, `${someOf(named)}, which git ignores and so no review shows; an undo restores it`);
}

/**
 * New code that git ignores passes the gates here, and is in no review and no commit. What a build makes is ignored
 * too, so it counts only if the agent `wrote` it itself, or changed the ignore rules. `ignoredLater` is what an earlier
 * turn added in plain sight: it stays in the diff, but no commit would hold it.
 */
export function noHiddenCode(changes: FileChange[], wrote: Set<string>, ignoredLater: string[]): Check | undefined {
  const agents = changes.filter(({ by, byGate }) => by !== 'user' && !byGate);
  const changedRules = (path: string) =>
    agents.some(
      (rules) =>
        posix.basename(rules.path) === '.gitignore' && path.startsWith(rules.path.slice(0, -'.gitignore'.length)),
    );
  const neverShown = agents
    .filter(({ path, ignored, status }) => ignored && status === 'added' && isProgramText(path))
    .map(({ path }) => path)
    .filter((path) => wrote.has(path) || changedRules(path));
  const files = [...neverShown, ...ignoredLater.filter(isProgramText)];
  if (files.length === 0) return undefined;
  const advice = 'If the work needs it, have the writer stop ignoring it. If not, have it deleted';
  const detail = `it added ${someOf(files)}, which git ignores and so no commit would hold. ${advice}`;
  return { ...failed(CHECK.ignoredFiles, detail), files };
}

export function dependenciesKept(edited: string[]): Check | undefined {
  const advice = 'which no review shows, no undo restores and the next install drops';
  return edited.length > 0
    ? failed(CHECK.ignoredFiles, `it edited ${someOf(edited, 3)} in an installed package, ${advice}`)
    : undefined;
}
