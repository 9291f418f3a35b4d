// The ignored files that a snapshot keeps. Git cannot bring back a `.env`, and nobody needs a copy of a cache.

import { join, posix } from 'node:path';
import { namesIn } from '../../files/json';
import { isUnder } from '../../files/paths';
import { MEGABYTE } from '../../files/read';
import type { Disk } from '../disk';
import { withoutSlash } from '../scope';

const MOST_BYTES = MEGABYTE / 4;
const MOST_IN_FOLDER = 50;
const MOST_FILES = 500;

// What tools make, and make again.
const MADE_FOLDER =
  /^(?:node_modules|bower_components|vendor|\.?venv|env|site-packages|Pods|\.yarn|\.pnpm-store|\.gradle|\.bundle|\.terraform|\.tox|\.nox|dist|build|_build|out|target|bin|obj|lib|deps|coverage|htmlcov|logs?|te?mp|test-results|playwright-report|\.(?:next|nuxt|output|svelte-kit|astro|turbo|vite|angular|expo|dart_tool|build|nyc_output|hypothesis|git)|.*cache(?:__)?|.*\.egg-info)$/i;
const MADE_FILE =
  /^(?:\.DS_Store|Thumbs\.db|\.coverage(?:\..*)?|.*cache|.*~)$|\.(?:log|py[co]|o|class|map|tsbuildinfo|pid|lock|sw[a-p]|tmp|out|db-(?:wal|shm)|sqlite3?-\w+)$/i;

export interface Ignored {
  /** Small files, outside the folders of dependencies and builds. */
  kept: string[];
  /** The rest. Folders end in a slash. */
  passedOver: string[];
}

/** `excluded` stays out whatever it is by now: it would look added, and an undo would delete it. */
export function sortIgnored(root: string, disk: Disk, entries: string[], excluded: Set<string>): Ignored {
  const sorted: Ignored = { kept: [], passedOver: [] };
  const isSmall = (path: string) => {
    const entry = disk(path);
    return 'stats' in entry && entry.stats.size <= MOST_BYTES && !MADE_FILE.test(posix.basename(path));
  };
  // The shallowest first, so that a crowd of generated files leaves room for the project's own settings.
  for (const entry of entries.toSorted((a, b) => a.split('/').length - b.split('/').length)) {
    const path = withoutSlash(entry);
    const isMade = entry !== path && MADE_FOLDER.test(posix.basename(path));
    const inside =
      isUnder(excluded, path) || isMade ? undefined : entry === path ? [path] : entriesIn(root, disk, path);
    if (!inside || sorted.kept.length + inside.length > MOST_FILES) sorted.passedOver.push(entry);
    else
      for (const each of inside)
        (isSmall(each) && !isUnder(excluded, each) ? sorted.kept : sorted.passedOver).push(each);
  }
  return sorted;
}

/** A folder's files, and the folders in it that tools make. Undefined when it is a crowd. */
function entriesIn(root: string, disk: Disk, folder: string): string[] | undefined {
  const found: string[] = [];
  const folders = [folder];
  for (const each of folders) {
    for (const name of namesIn(join(root, each))) {
      const path = `${each}/${name}`;
      if (disk(path).kind !== 'folder') found.push(path);
      else if (MADE_FOLDER.test(name)) found.push(`${path}/`);
      else folders.push(path);
      if (found.length + folders.length > MOST_IN_FOLDER) return undefined;
    }
  }
  return found;
}
