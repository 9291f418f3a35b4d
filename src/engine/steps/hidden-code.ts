// New code that git ignores passes the gates in the project, and is in no review and no commit.

import { existsSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { MEGABYTE, readText } from '../../files/read';
import { diskAt } from '../../git/disk';
import { git, splitNul } from '../../git/git';
import { gitPath } from '../../git/git-folder';
import { ignoredAmong } from '../../git/listings';
import { isDependencyFolder } from '../../git/scratch/ignored';
import { markFiles, writtenFilesChanged } from '../../history/staleness';
import { isProgramText, isSource } from '../../model/file-kinds';
import { type FileChange, isAgents, type RunRecord } from '../../model/record';
import { hiddenIn } from '../../verdict/checks/ignored-files';
import { pathMatcher } from '../../verdict/checks/paths';

interface Work {
  /** Of all the turns, which began at `since`. */
  changes: FileChange[];
  since: string;
  newlyIgnored: string[];
  /** The files that this turn's own events show it writing. */
  wrote?: Set<string>;
  earlier?: RunRecord;
  /** What earlier runs, on which this one builds, left hidden. */
  left?: string[];
}

/** What a build makes is ignored too, so a file counts only if the agent wrote it itself, or changed the ignore rules. */
export async function hiddenCodeOf(root: string, work: Work, accepted: string[] = []): Promise<string[]> {
  const { changes, newlyIgnored, since, wrote = [], earlier, left = [] } = work;
  const unseen = addedByAgent(changes).flatMap(({ path, ignored }) => (ignored ? path : []));
  // A file stays among the changes once a turn has shown it, whatever is ignored later.
  const onceShown = earlier ? addedByAgent([...(earlier.changes ?? []), ...changes]).filter(isShown) : [];
  const ruled = unseen.length + newlyIgnored.length > 0 ? await foldersWithNewRules(root, changes, since) : [];
  const isRuled = (path: string) => ruled.some((folder) => path.startsWith(folder));
  const suspects = new Set([
    ...wrote,
    ...left,
    ...hiddenIn(earlier?.checks ?? []),
    ...onceShown.map(({ path }) => path),
    ...unseen.filter(isRuled),
    ...(await namedByTheChange(root, changes, newlyIgnored.filter(isRuled))),
  ]);
  for (const { path, status, by } of changes) if (status !== 'added' || by === 'user') suspects.delete(path);

  const disk = diskAt(root);
  const code = [...suspects].filter((path) => isProgramText(path) && 'stats' in disk(path) && !isSetApart(root, path));
  const hidden = [...new Set([...code.filter((path) => unseen.includes(path)), ...(await ignoredAmong(root, code))])];
  if (hidden.length === 0) return [];
  const isAccepted = await pathMatcher(accepted);
  return hidden.filter((path) => !isAccepted(path));
}

/** A folder such as `lib/` is taken for a build's output, but for those of its files that the new code refers to. */
async function namedByTheChange(root: string, changes: FileChange[], ignored: string[]): Promise<string[]> {
  const folders = ignored.filter((path) => path.endsWith('/') && !isSetApart(root, `${path}*`));
  if (folders.length === 0) return [];
  const sources = changes.filter(isAgents).filter((change) => isShown(change) && isSource(change.path));
  const disk = diskAt(root);
  const names = sources
    .flatMap(({ path }) => {
      const entry = disk(path);
      return entry.kind === 'file' && entry.stats.size <= MEGABYTE ? (readText(join(root, path))?.text ?? '') : [];
    })
    // Imports part a path with slashes, dots or colons.
    .flatMap((text) => text.replace(/::|[.\\]/g, '/').split(/[^\w@/-]+/))
    .flatMap((word) => (word.includes('/') ? `/${word}/` : []))
    .join(' ');
  const found: string[] = [];
  for (const folder of folders.filter((each) => names.includes(`/${posix.basename(each)}/`))) {
    const files = splitNul(await git(root, ['--literal-pathspecs', 'ls-files', '-z', '-o', '--', folder]));
    const importOf = (file: string) =>
      posix
        .relative(posix.dirname(folder), file)
        .replace(/(?:\/(?:index|__init__|mod))?\.\w+$/, '')
        .replaceAll('.', '/');
    found.push(...files.filter((file) => names.includes(`/${importOf(file)}/`)));
  }
  return found;
}

/**
 * Starts watching hidden code. The function that it answers with names the files that have been made again since, as
 * they were. Those are a build's output, where a formatter would have changed them or left them alone.
 */
export function watchRemaking(root: string, paths: string[]): () => string[] {
  const timeOf = (path: string) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs;
  const [times, marks] = [paths.map(timeOf), markFiles(root, paths)];
  return () => {
    const changed = writtenFilesChanged(root, marks);
    return paths.filter((path, at) => timeOf(path) !== times[at] && !changed.includes(path));
  };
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
