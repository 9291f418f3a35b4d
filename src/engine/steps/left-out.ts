// What a writer made and git ignores is in no review and no commit. It is named, unless the gates make it again.

import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { hiddenIn } from '../../evidence/ignored-files';
import { pathMatcher } from '../../evidence/paths';
import { entriesOf } from '../../files/json';
import { gitPath } from '../../git/git-folder';
import { ignoredAmong } from '../../git/listings';
import { withoutSlash } from '../../git/scope';
import { markFiles, writtenFilesChanged } from '../../history/staleness';
import { type FileChange, isAgents, type RunRecord } from '../../model/record';
import { isBuildCache } from '../../workspace/ignored';

/** Any run of a project's tools leaves these behind. */
const BY_PRODUCT =
  /(?:^|\/)(?:node_modules|__pycache__|\.DS_Store|\.eslintcache)$|\.(?:log|pyc|tsbuildinfo)$|^(?:\.?coverage|\.venv)$/;
const MOST_IN_FOLDER = 200;

/** The files among these paths that nobody has accepted. A crowded folder stands for all that is in it. */
export async function worthNaming(root: string, paths: string[], accepted: string[] = []): Promise<string[]> {
  const counts = (path: string) => !BY_PRODUCT.test(path) && !isBuildCache(root, path);
  const filesOf = (start: string) => {
    const stats = lstatSync(join(root, start), { throwIfNoEntry: false });
    if (!stats?.isDirectory()) return stats ? [start] : [];
    const [folders, files] = [[start], [] as string[]];
    for (const folder of folders) {
      for (const entry of entriesOf(join(root, folder)))
        if (counts(`${folder}/${entry.name}`)) (entry.isDirectory() ? folders : files).push(`${folder}/${entry.name}`);
      if (files.length > MOST_IN_FOLDER) return [start];
    }
    return files;
  };
  const found = [...new Set(paths.map(withoutSlash).filter(counts).flatMap(filesOf))].sort();
  const isAccepted = found.length > 0 ? await pathMatcher(accepted) : () => false;
  return found.filter((path) => !isAccepted(path));
}

interface Work {
  /** Of all the turns, which began at `since`. */
  changes: FileChange[];
  since: string;
  newlyIgnored: string[];
  /** The files that this turn's own events show it writing. */
  wrote?: Set<string>;
  earlier?: RunRecord;
  /** What earlier runs, on which this one builds, were told of. */
  left?: string[];
}

/**
 * In the user's own checkout, where running the project leaves ignored files too, and none is lost. A file counts if
 * the writer wrote it itself, if git showed it earlier, or if it lies under ignore rules that the writer has changed.
 */
export async function ignoredByWriter(root: string, work: Work): Promise<string[]> {
  const { changes, newlyIgnored, since, wrote = [], earlier, left = [] } = work;
  // What an earlier turn's gates made was not named then, and is not the writer's now.
  const accountedFor = new Set(earlier?.notCovered?.map(({ path }) => path));
  const added = [...(earlier?.changes ?? []), ...changes].filter(isAgents).filter(({ status }) => status === 'added');
  const unseen = [
    ...added.flatMap(({ path, ignored }) => (ignored ? path : [])),
    ...newlyIgnored.filter((path) => !accountedFor.has(path)).map(withoutSlash),
  ];
  const ruled = unseen.length > 0 ? await foldersWithNewRules(root, changes, since) : [];
  const suspects = new Set([
    ...wrote,
    ...left,
    ...hiddenIn(earlier?.checks ?? []),
    ...added.flatMap(({ path, ignored }) => (ignored ? [] : path)),
    ...unseen.filter((path) => ruled.some((folder) => path.startsWith(folder))),
  ]);
  for (const { path, status, by } of changes) if (status !== 'added' || by === 'user') suspects.delete(path);
  return ignoredAmong(
    root,
    [...suspects].filter((path) => !path.startsWith('..') && !path.startsWith('/')),
  );
}

/** Each ends in a slash, but for the root, which is empty. */
async function foldersWithNewRules(root: string, changes: FileChange[], since: string): Promise<string[]> {
  const exclude = lstatSync(await gitPath(root, 'info/exclude'), { throwIfNoEntry: false });
  if (exclude && exclude.ctimeMs > Date.parse(since)) return [''];
  return changes.filter(isAgents).flatMap(({ path }) => /^(.*\/|)\.gitignore$/.exec(path)?.[1] ?? []);
}

/**
 * Starts watching files. The function that it answers with names those that have been made again since, as they were.
 * Those are a build's output, where a formatter would have changed them or left them alone.
 */
export function watchRemaking(root: string, paths: string[]): () => string[] {
  const timeOf = (path: string) => lstatSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs;
  const [times, marks] = [paths.map(timeOf), markFiles(root, paths)];
  return () => {
    const changed = writtenFilesChanged(root, marks);
    return paths.filter(
      (path, at) => timeOf(path) === undefined || (timeOf(path) !== times[at] && !changed.includes(path)),
    );
  };
}
