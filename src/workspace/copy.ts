// Copying what git does not carry, so that nothing in the copy leads back to the original.

import {
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  type Stats,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { setImmediate as pause } from 'node:timers/promises';
import { pathInside } from '../files/paths';
import { storageError } from '../files/write';
import { codeOf } from '../model/errors';

/** What was at `from` is at `to` in a workspace. */
export interface Move {
  from: string;
  to: string;
}

export interface Copying {
  moves: Move[];
  /** Given each original's full path. */
  skips?(path: string): unknown;
  /** Dates each file before any source, so that a build tool takes it to be out of date. */
  asOld?: boolean;
}

/** Installers write the project's own path into launchers, and into the files that make a package editable. */
const NAMES_PATHS = /^(?:\.?bin|Scripts|site-packages|hooks)$/;
const LARGEST_REPOINTED = 256 * 1024;
const FILES_AT_A_STRETCH = 500;

/** Text in which each path into an original leads into its copy. */
export function repointed(text: string, moves: Move[]): string {
  const known = moves.filter(({ from }) => text.includes(from));
  if (known.length === 0) return text;
  const any = known.map(({ from }) => from.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('|');
  return text.replace(
    new RegExp(`(?<![\\w.-])(?:${any})(?![\\w.-])`, 'g'),
    (found) => known.find(({ from }) => from === found)?.to ?? found,
  );
}

/** Copies a file or a folder, as a clone where the disk can. What is there already stays. */
export async function copyAll(from: string, to: string, how: Copying): Promise<void> {
  const top = statSync(from, { throwIfNoEntry: false });
  if (!top) return;
  mkdirSync(dirname(to), { recursive: true });
  const pairs = [[from, to] as const];
  for (const [at, [original, copy]] of pairs.entries()) {
    // The runner has other slices to attend to.
    if (at % FILES_AT_A_STRETCH === FILES_AT_A_STRETCH - 1) await pause();
    if (how.skips?.(original)) continue;
    try {
      // A folder of packages may itself be a link, through which an install would write in the user's.
      const stats = at === 0 ? top : lstatSync(original);
      if (stats.isFile()) copyFile(original, copy, stats, how);
      else if (stats.isSymbolicLink()) symlinkSync(relinked(original, how.moves), copy, 'junction');
      else if (stats.isDirectory()) {
        if (!lstatSync(copy, { throwIfNoEntry: false })?.isDirectory()) mkdirSync(copy);
        for (const name of readdirSync(original)) pairs.push([original + sep + name, copy + sep + name]);
      }
    } catch (error) {
      // The user's own tools may be at work there. Whether the tests need the file, their run will show.
      if (!['ENOENT', 'EEXIST', 'EACCES'].includes(codeOf(error) ?? '')) throw storageError(copy, error);
    }
  }
}

function copyFile(from: string, to: string, { size, mode, atime, mtime }: Stats, { moves, asOld }: Copying): void {
  const mayNamePaths = size <= LARGEST_REPOINTED && NAMES_PATHS.test(basename(dirname(from)));
  const text = mayNamePaths ? readFileSync(from, 'utf8') : '';
  const moved = text.includes('\ufffd') || text.includes('\0') ? text : repointed(text, moves);
  if (moved === text) copyFileSync(from, to, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
  else writeFileSync(to, moved, { mode, flag: 'wx' });
  // Python compiles a file again unless it has the time that it had.
  if (asOld || from.endsWith('.py')) utimesSync(to, asOld ? 1 : atime, asOld ? 1 : mtime);
}

/** A link into an original leads into its copy, and any other where it led. */
function relinked(link: string, moves: Move[]): string {
  const written = readlinkSync(link);
  const target = resolve(dirname(link), written);
  const move = moves.find(({ from }) => pathInside(from, target) !== undefined);
  if (move) return isAbsolute(written) ? join(move.to, pathInside(move.from, target) ?? '') : written;
  // The project's neighbours are found from the workspace too, and a lockfile names them by this very path.
  return moves.some(({ from }) => pathInside(dirname(from), target)) ? written : target;
}
