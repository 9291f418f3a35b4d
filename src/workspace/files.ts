// A workspace's files: those of a tree, and nothing that an earlier use left.

import { lstatSync, readlinkSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { namesIn } from '../files/json';
import { isDirect, isUnder } from '../files/paths';
import { removeAll } from '../files/remove';
import { git, splitNul } from '../git/git';
import { withoutSlash } from '../git/scope';
import { copyAll } from './copy';
import { isBuildCache, isDependencyFolder } from './ignored';
import { isInstallInput } from './manifests';
import { checkOut, setHead } from './repository';
import { type Clone, noteOf, type Workspace } from './workspace';

/** Leaves the tree's files, the dependencies and the build caches. The tree is staged on top of `head`. */
export async function resetFiles(clone: Clone, tree: string, head?: string): Promise<void> {
  const { checkout } = clone;
  setHead(clone, head);
  await checkOut(clone, tree);
  const { kept } = noteOf(clone);
  const paths = await untrackedIn(clone);
  for (const path of paths) {
    if (isUnder(kept, path) || isBuildCache(checkout, path)) continue;
    const holdsKept = kept.some((each) => each.startsWith(`${path}/`)) || isBuildCache(checkout, `${path}/cache`);
    if (holdsKept && isDirect(checkout, path))
      paths.push(...namesIn(join(checkout, path)).map((name) => `${path}/${name}`));
    else removeAll(join(checkout, path));
  }
}

/** All that git does not track, ignored or not. A folder stands for what is in it. */
export async function untrackedIn({ checkout }: Clone): Promise<string[]> {
  return splitNul(await git(checkout, ['ls-files', '-z', '-o', '--directory'])).map(withoutSlash);
}

/** Copies ignored files of the user's, wherever the tree leaves their place free. None that is denied is copied. */
export async function copyIgnored({ project, checkout, denial }: Workspace, paths: string[], withheld: string[] = []) {
  const skips = (file: string) => {
    const path = file.slice(project.length + 1).replaceAll('\\', '/');
    return isUnder(withheld, path) || denial?.(path);
  };
  const how = { moves: [{ from: project, to: checkout }], skips, asOld: true };
  for (const path of paths) {
    const above = lstatSync(join(checkout, posix.dirname(path)), { throwIfNoEntry: false });
    if (isDirect(checkout, path) && !above?.isFile()) await copyAll(join(project, path), join(checkout, path), how);
  }
}

/**
 * Puts a link to each of the project's neighbours beside the checkout, so that `../money` is found. What a package
 * manager looks for in the folder above is left out, since it would install there.
 */
export function linkNeighbours({ project, checkout }: Clone): void {
  const [above, folder] = [dirname(project), dirname(checkout)];
  const isNeighbour = (name: string) =>
    !name.startsWith('.') && ![project, checkout].some((each) => basename(each) === name);
  const wanted = new Set(
    namesIn(above).filter((name) => isNeighbour(name) && !isInstallInput(name) && !isDependencyFolder(above, name)),
  );
  for (const name of namesIn(folder).filter(isNeighbour)) {
    const link = join(folder, name);
    const isRight = wanted.has(name) && lstatSync(link).isSymbolicLink() && readlinkSync(link) === join(above, name);
    if (isRight) wanted.delete(name);
    else removeAll(link);
  }
  for (const name of wanted) symlinkSync(join(above, name), join(folder, name), 'junction');
}
