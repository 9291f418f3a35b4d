import { copyFileSync, mkdirSync, readlinkSync, symlinkSync, utimesSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { namesIn } from '../../files/json';
import { pathInside, realPath } from '../../files/paths';
import { diskAt } from '../../git/disk';

/** Copies files and folders that git does not carry into a checkout, wherever its own files leave the place free. */
export function copyUntracked(root: string, checkout: string, start: string[], withheld?: (path: string) => unknown) {
  const [source, target, real] = [diskAt(root), diskAt(checkout), realPath(checkout)];
  const paths = [...start];
  for (const path of paths) {
    const [from, to] = [join(root, path), join(real, path)];
    const { kind } = source(path);
    if (withheld?.(path) || realPath(to) !== to) continue;
    if (kind === 'folder') for (const name of namesIn(from)) paths.push(`${path}/${name}`);
    if ((kind !== 'file' && kind !== 'link') || target(path).kind !== 'absent') continue;
    try {
      mkdirSync(dirname(to), { recursive: true });
      if (kind === 'link') symlinkSync(relinked(root, real, from), to, 'junction');
      else {
        copyFileSync(from, to);
        // Older than any source, so that a build tool takes it to be out of date.
        utimesSync(to, 1, 1);
      }
    } catch {
      // The revision has a file in its way. Whether the tests need it, their first run will show.
    }
  }
}

/** A link into the project leads into the checkout, and any other where it led. */
function relinked(root: string, checkout: string, link: string): string {
  const target = resolve(dirname(link), readlinkSync(link));
  const inside = pathInside(root, target);
  return inside === undefined ? target : join(checkout, inside);
}
