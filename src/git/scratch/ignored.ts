// What a second checkout needs of the things that git does not carry.

import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { isUnder } from '../../files/paths';
import { MEGABYTE, readText } from '../../files/read';
import { git, splitNul } from '../git';
import { withoutSlash } from '../scope';

export interface Untracked {
  /** Folders that are used where they are: dependencies, submodules, and whatever is too large to copy. */
  borrowed: string[];
  /** Small files and folders, such as `.env` and what a build has made. */
  copied: string[];
  /** Some of either may have been built from the project's code, and would then be tested in its place. */
  hasBuilds: boolean;
}

const DEPENDENCIES =
  /^(?:node_modules|bower_components|vendor|\.?venv|site-packages|__pypackages__|Pods|\.yarn|\.pnpm-store|\.bundle|deps|\.husky|_)$/;
/** What tools make again by themselves, or only write. */
const REMADE =
  /^(?:target|coverage|htmlcov|logs?|te?mp|test-results|playwright-report|\.(?:next|nuxt|turbo|gradle|tox|nox|idea|vscode|nyc_output|hypothesis|DS_Store|coverage)|.*cache(?:__)?|.*\.(?:log|py[co]|pid|sock|tsbuildinfo))$/i;
const SETTINGS = /^\.|\.(?:env|json|ya?ml|toml|ini|pem|key|crt|properties|egg-info|md|txt)$/i;
const MOST_COPIED = { files: 2000, bytes: 50 * MEGABYTE };

export function isDependencyFolder(root: string, path: string): boolean {
  return DEPENDENCIES.test(posix.basename(path)) || existsSync(join(root, path, 'pyvenv.cfg'));
}

/** The paths that git ignores. A folder stands for all that is in it. */
export async function ignoredIn(root: string): Promise<string[]> {
  const listed = splitNul(await git(root, ['ls-files', '-z', '-o', '-i', '--exclude-standard', '--directory']));
  // Git also lists a folder that is not ignored itself, when all that it holds is.
  const paths = listed.map(withoutSlash);
  const above = new Set(paths.map((path) => posix.dirname(path)));
  const whole = new Set(paths.filter((path) => !above.has(path) || isDependencyFolder(root, path)));
  return [...whole].filter((path) => !isUnder(whole, posix.dirname(path)));
}

export async function untrackedOf(root: string): Promise<Untracked> {
  const found: Untracked = { borrowed: submodulesOf(root), copied: [], hasBuilds: false };
  const left = { ...MOST_COPIED };
  for (const path of await ignoredIn(root)) {
    const name = posix.basename(path);
    const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
    if (!stats || REMADE.test(name) || existsSync(join(root, path, '.git'))) continue;
    const isDependency = isDependencyFolder(root, path);
    if (!isDependency && !SETTINGS.test(name)) found.hasBuilds = true;
    if (stats.isSymbolicLink() || (!isDependency && fits(join(root, path), left))) found.copied.push(path);
    else if (stats.isDirectory()) found.borrowed.push(path);
  }
  return found;
}

function submodulesOf(root: string): string[] {
  const listed = readText(join(root, '.gitmodules'))?.text.matchAll(/^\s*path\s*=\s*(.+?)\s*$/gm) ?? [];
  return [...listed].flatMap(([, path = '']) =>
    existsSync(join(root, path, '.git')) && !path.includes('..') ? path : [],
  );
}

/** Takes a file or folder out of what is `left` to copy, if it fits there. */
function fits(start: string, left: typeof MOST_COPIED): boolean {
  const paths = [start];
  let bytes = 0;
  for (const path of paths) {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) for (const name of readdirSync(path)) paths.push(join(path, name));
    else bytes += stats?.size ?? 0;
    if (paths.length > left.files || bytes > left.bytes) return false;
  }
  left.files -= paths.length;
  left.bytes -= bytes;
  return true;
}
