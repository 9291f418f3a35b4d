// What the user's index and files would be after a landing. Nothing of theirs is touched.

import { isUnder } from '../../files/paths';
import { commitTree } from '../../git/commits';
import { diskAt } from '../../git/disk';
import {
  baseWithCopies,
  changesByPath,
  copiesDroppedBy,
  mergeWholeFiles,
  type Placement,
  patchTree,
  type Sides,
  type Workshop,
} from '../../git/landing/trees';
import { readUncommitted, type Uncommitted } from '../../git/landing/uncommitted';
import { compareTrees } from '../../git/listings';
import { type CockpitPlace, newFailures } from '../../queue/place';
import { type Merged, mergeAndSettle } from './settle';
import type { Shop } from './workshop';

/** What comes to the user's commit. */
export interface Arrival {
  head: string;
  /** The queue's commits of the user's uncommitted prompts, as far as `head` lacks them. */
  prompts: string[];
  /** The prompts of the slices that have shipped. */
  built: string[];
  /** Absent in a project with no cockpit. */
  place?: CockpitPlace;
}

type Stopped = Exclude<Merged, { tree: string }>;

export interface Kept {
  before: Uncommitted;
  staged: string;
  files: string;
  /** The files that hold both the queue's changes and uncommitted ones. */
  shared: string[];
}

/** The user's index and files as they are to be on `commit`, each with its own uncommitted changes. */
export async function keepUncommitted(shop: Shop, arrival: Arrival, commit: string): Promise<Kept | Stopped> {
  const { root } = shop;
  const { head, place, prompts: copies } = arrival;
  const incoming = await compareTrees(root, [head, commit]);
  const before = await readUncommitted(shop, incoming, place?.own ?? []);
  const sidesOf = async (theirs: string): Promise<Sides> => ({
    base: await withDeleted(shop, arrival, await baseWithCopies(shop, head, theirs, copies), {
      copies,
      users: theirs,
      queues: commit,
    }),
    ours: commit,
    theirs,
  });
  const files = await carry(shop, arrival, await sidesOf(before.files));
  if (!('tree' in files)) return files;
  const staged = before.staged === before.files ? files : await carry(shop, arrival, await sidesOf(before.staged));
  if (!('tree' in staged)) return staged;
  const arriving = new Set(incoming.map(({ path }) => path));
  const left = (await compareTrees(root, [commit, files.tree])).map(({ path }) => path);
  return { before, staged: staged.tree, files: files.tree, shared: left.filter((path) => arriving.has(path)) };
}

/** Puts into a merge's base the prompts that the user has deleted since the queue copied them, so that they stay deleted. */
async function withDeleted(
  shop: Workshop,
  { built }: Arrival,
  base: string,
  { copies, users, queues }: { copies: string[]; users: string; queues: string },
): Promise<string> {
  const disk = diskAt(shop.root);
  const deleted = (await copiesDroppedBy(shop.root, users, copies)).filter(
    (path) => !built.includes(path) && !('stats' in disk(path)),
  );
  if (deleted.length === 0) return base;
  const arriving = await changesByPath(shop.root, base, queues);
  return patchTree(
    shop,
    base,
    deleted.flatMap((path): Placement[] => (arriving.has(path) ? [[path, arriving.get(path)?.after]] : [])),
  );
}

/** The repair is left out unless the landing calls for it, since it would also tidy what the user is still writing. */
async function carry(shop: Shop, arrival: Arrival, sides: Sides): Promise<Merged> {
  const { root } = shop;
  const { place, head } = arrival;
  const isSound = async (tree: string) => {
    const left = await compareTrees(root, [sides.ours, tree]);
    if (!left.some(({ path }) => isUnder(place?.own ?? [], path))) return true;
    const trial = await commitTree(root, { tree, parents: [sides.ours], message: 'A trial' });
    return (await newFailures(root, place, head, trial)).length === 0;
  };
  const tree = await mergeWholeFiles(shop, sides);
  if (tree && (await isSound(tree))) return { tree };
  return mergeAndSettle(shop, place, sides, isSound);
}
