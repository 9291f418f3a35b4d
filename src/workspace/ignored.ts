// Which of the things that git ignores a workspace is given.

import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { isUnder } from '../files/paths';
import { MEGABYTE, readText } from '../files/read';
import { git, splitNul } from '../git/git';
import { ignoredAmong } from '../git/listings';
import { withoutSlash } from '../git/scope';

const DEPENDENCIES =
  /^(?:node_modules|bower_components|vendor|\.?venv|site-packages|__pypackages__|.*\.egg-info|Pods|\.yarn|\.pnpm-store|\.bundle|deps|\.husky|_)$/;
/** What tools make again by themselves, or only write. */
const REMADE =
  /^(?:target|coverage|htmlcov|logs?|te?mp|test-results|playwright-report|\.(?:next|nuxt|turbo|gradle|tox|nox|idea|vscode|nyc_output|hypothesis|DS_Store|coverage|pnp\..*)|.*cache(?:__)?|.*\.(?:log|py[co]|pid|sock|tsbuildinfo))$/i;
const SETTINGS = /^\.|\.(?:env|json|ya?ml|toml|ini|pem|key|crt|properties|md|txt)$/i;
const BUILD_CACHES = /(?:^|\/)(?:\.next\/cache|\.turbo|\.gradle)$/;
const MOST_COPIED = { files: 2000, bytes: 50 * MEGABYTE };
const INCLUDE = '.worktreeinclude';

export function isDependencyFolder(root: string, path: string): boolean {
  return DEPENDENCIES.test(posix.basename(path)) || existsSync(join(root, path, 'pyvenv.cfg'));
}

/** Its tool tells by itself what in it is out of date. Cargo, pytest and others mark theirs with a tag file. */
export function isBuildCache(root: string, path: string): boolean {
  return BUILD_CACHES.test(path) || (existsSync(join(root, path, 'CACHEDIR.TAG')) && !isDependencyFolder(root, path));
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

export function dependenciesAmong(root: string, ignored: string[]): string[] {
  return ignored.filter((path) => isDependencyFolder(root, path));
}

/** The ignored files that `.worktreeinclude` names. Git itself would pass over a line that starts with `./`. */
export async function includedIn(root: string, ignored: string[]): Promise<string[]> {
  const lines = (readText(join(root, INCLUDE))?.text ?? '')
    .split(/\r\n?|\n/)
    .map((line) => line.trim().replace(/^(!?)\.\//, '$1/'))
    .filter((line) => line && !line.startsWith('#'));
  if (lines.length === 0) return [];
  const patterns = lines.map((line) => `--exclude=${line}`);
  const others = dependenciesAmong(root, ignored).map((path) => `:(exclude,literal)${path}`);
  const named = await git(root, ['ls-files', '-z', '-o', '-i', ...patterns, '--', '.', ...others]);
  return ignoredAmong(root, splitNul(named));
}

/**
 * The small files and folders, such as `.env` and what a build has made, beside which the user's own tests run.
 * `hasBuilds`: some may have been built from the project's code, and would then be tested in its place.
 */
export function smallAmong(root: string, ignored: string[]): { paths: string[]; hasBuilds: boolean } {
  const left = { ...MOST_COPIED };
  const paths = ignored.filter(
    (path) =>
      !REMADE.test(posix.basename(path)) &&
      !isDependencyFolder(root, path) &&
      !existsSync(join(root, path, '.git')) &&
      fits(join(root, path), left),
  );
  return { paths, hasBuilds: paths.some((path) => !SETTINGS.test(posix.basename(path))) };
}

/** Takes a file or folder out of what is `left` to copy, if it fits there. */
export function fits(start: string, left = { ...MOST_COPIED }): boolean {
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
