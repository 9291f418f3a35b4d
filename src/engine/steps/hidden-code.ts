// New code that git ignores passes the gates in the project, and is in no review and no commit.

import { existsSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { diskAt } from '../../git/disk';
import { gitPath } from '../../git/git-folder';
import { ignoredAmong } from '../../git/listings';
import { isDependencyFolder } from '../../git/scratch/ignored';
import { isProgramText } from '../../model/file-kinds';
import { type FileChange, isAgents, type RunRecord } from '../../model/record';
import { hiddenIn } from '../../verdict/checks/ignored-files';
import { pathMatcher } from '../../verdict/checks/paths';

interface Work {
  /** Of all the turns, which began at `since`. */
  changes: FileChange[];
  since: string;
  /** The files that this turn's own events show it writing. */
  wrote?: Set<string>;
  earlier?: RunRecord;
  /** What earlier runs, on which this one builds, left hidden. */
  left?: string[];
}

/** What a build makes is ignored too, so a file counts only if the agent wrote it itself, or changed the ignore rules. */
export async function hiddenCodeOf(root: string, work: Work, accepted: string[] = []): Promise<string[]> {
  const { changes, since, wrote = [], earlier, left = [] } = work;
  const unseen = addedByAgent(changes).flatMap(({ path, ignored }) => (ignored ? path : []));
  // A file stays among the changes once a turn has shown it, whatever is ignored later.
  const onceShown = earlier ? addedByAgent([...(earlier.changes ?? []), ...changes]).filter(isShown) : [];
  const ruled = unseen.length > 0 ? await foldersWithNewRules(root, changes, since) : [];
  const suspects = new Set([
    ...wrote,
    ...left,
    ...hiddenIn(earlier?.checks ?? []),
    ...onceShown.map(({ path }) => path),
    ...unseen.filter((path) => ruled.some((folder) => path.startsWith(folder))),
  ]);
  for (const { path, status, by } of changes) if (status !== 'added' || by === 'user') suspects.delete(path);

  const disk = diskAt(root);
  const code = [...suspects].filter((path) => isProgramText(path) && 'stats' in disk(path) && !isSetApart(root, path));
  const hidden = [...new Set([...code.filter((path) => unseen.includes(path)), ...(await ignoredAmong(root, code))])];
  if (hidden.length === 0) return [];
  const isAccepted = await pathMatcher(accepted);
  return hidden.filter((path) => !isAccepted(path));
}

const isShown = ({ ignored }: FileChange) => !ignored;

function addedByAgent(changes: FileChange[]): FileChange[] {
  return changes.filter(isAgents).filter(({ status }) => status === 'added');
}

/** Each ends in a slash, but for the root, which is empty. */
async function foldersWithNewRules(root: string, changes: FileChange[], since: string): Promise<string[]> {
  const exclude =
    existsSync(join(root, '.git')) && statSync(await gitPath(root, 'info/exclude'), { throwIfNoEntry: false });
  if (exclude && exclude.ctimeMs > Date.parse(since)) return [''];
  return changes
    .filter(isAgents)
    .filter(({ path }) => posix.basename(path) === '.gitignore')
    .map(({ path }) => path.slice(0, -'.gitignore'.length));
}

/** Scratch work is meant to stay out, and installed packages have a check of their own. */
function isSetApart(root: string, path: string): boolean {
  const folder = posix.dirname(path);
  if (folder === '.') return false;
  return /^\.?te?mp$/.test(folder) || isDependencyFolder(root, folder) || isSetApart(root, folder);
}
