import { isAbsolute, relative, sep } from 'node:path';

/** `path` relative to `folder` with forward slashes ('' for the folder itself), or undefined when it is outside. */
export function pathInside(folder: string, path: string): string | undefined {
  const inside = relative(folder, path);
  const escapes = inside === '..' || inside.startsWith(`..${sep}`) || isAbsolute(inside);
  return escapes ? undefined : inside.split(sep).join('/');
}
