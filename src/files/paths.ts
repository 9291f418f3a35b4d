import { realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';

/** `path` relative to `folder` with forward slashes ('' for the folder itself), or undefined when it is outside. */
export function pathInside(folder: string, path: string): string | undefined {
  const inside = relative(folder, path);
  const escapes = inside === '..' || inside.startsWith(`..${sep}`) || isAbsolute(inside);
  return escapes ? undefined : inside.split(sep).join('/');
}

/** Whether a path is one of `folders` or lies below one. All are relative, and the empty name is the root. */
export function isUnder(folders: readonly string[] | ReadonlySet<string>, path: string): boolean {
  const has = (name: string) => ('has' in folders ? folders.has(name) : folders.includes(name));
  for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1)) {
    if (has(path.slice(0, end))) return true;
  }
  return has('');
}

/** Follows every link in a path, of which the end may not exist. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path === dirname(path) ? path : inRealFolder(path);
  }
}

/** Whether a path in `folder` is no link, and lies behind none. It need not exist. */
export function isDirect(folder: string, path: string): boolean {
  return realPath(join(folder, path)) === join(realPath(folder), path);
}

/** Follows the links above a file, and never the file itself: to git, a link is a file. */
export function inRealFolder(path: string): string {
  return join(realPath(dirname(path)), basename(path));
}
