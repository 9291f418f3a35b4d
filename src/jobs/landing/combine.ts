// What the user's branch, index and files would be after a landing. Nothing of theirs is touched.

import { join } from 'node:path';
import type { CheckFinding, CheckResult } from '../../cockpit/check/finding';
import { commitSource } from '../../cockpit/git/commit-source';
import { inspectCockpit } from '../../cockpit/inspect';
import { isUnder } from '../../files/paths';
import { diskAt } from '../../git/disk';
import { git } from '../../git/git';
import {
  baseWithCopies,
  changesByPath,
  commitTree,
  copiesDroppedBy,
  isAncestor,
  mergeWholeFiles,
  type Placement,
  patchTree,
  type Sides,
  type Workshop,
} from '../../git/landing/trees';
import { readUncommitted, type Uncommitted } from '../../git/landing/uncommitted';
import { compareTrees } from '../../git/listings';
import { type CockpitPlace, type Merged, mergeAndSettle } from './settle';

/** The queue's work, and the commit that it is to join. */
export interface Arrival {
  head: string;
  tip: string;
  /** The last of the queue's commits that `head` holds as a copy, after a rebase or a squash. */
  copiedUpTo?: string;
  /** The queue's commits of the user's uncommitted prompts. */
  prompts: string[];
  /** The prompts of the slices that have shipped. */
  built: string[];
  /** Absent in a project with no cockpit. */
  place?: CockpitPlace;
  message: string;
}

type Stopped = Exclude<Merged, { tree: string }>;

export interface Combined {
  commit: string;
  /** For a commit that we made: what it takes to make it again, signed. */
  made?: { tree: string; parents: string[]; message: string };
  notes: string[];
}

export interface Kept {
  before: Uncommitted;
  staged: string;
  files: string;
  /** The files that hold both the queue's changes and uncommitted ones. */
  shared: string[];
}

/** The tip itself if the branch has not moved, or else a merge. Either way, the check has no failure that is new. */
export async function combineCommits(shop: Workshop, arrival: Arrival): Promise<Combined | Stopped> {
  const { root } = shop;
  const { head, tip, place, message } = arrival;
  const isAhead = await isAncestor(root, head, tip);
  if (isAhead && (await newFailures(root, arrival, tip)).length === 0) return { commit: tip, notes: [] };
  const [plain = head, ...moreBases] = arrival.copiedUpTo
    ? [arrival.copiedUpTo]
    : (await git(root, ['merge-base', '--all', head, tip])).trim().split('\n');
  const copies = await promptsAfter(root, arrival, plain);
  const base = await withDeleted(shop, arrival, await baseWithCopies(shop, plain, head, copies), {
    copies,
    users: head,
    queues: tip,
  });
  const merged = await mergeAndSettle(
    shop,
    place,
    isAhead ? tip : head,
    { base, ours: head, theirs: tip },
    { moreBases },
  );
  if (!('tree' in merged)) return merged;
  const made = { tree: merged.tree, parents: isAhead ? [tip] : [head, tip], message };
  const commit = await commitTree(root, made);
  const failures = await newFailures(root, arrival, commit);
  if (failures.length === 0) return { commit, made, notes: merged.notes };
  return { unsettled: failures.map(({ rule, file, line, message: what }) => `${rule} ${file}:${line} ${what}`) };
}

/** The user's index and files as they are to be on `commit`, each with its own uncommitted changes. */
export async function keepUncommitted(shop: Workshop, arrival: Arrival, commit: string): Promise<Kept | Stopped> {
  const { root } = shop;
  const { head, place } = arrival;
  const incoming = await compareTrees(root, [head, commit]);
  const before = await readUncommitted(shop, incoming, place?.own ?? []);
  const copies = await promptsAfter(root, arrival, arrival.copiedUpTo ?? head);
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
async function carry(shop: Workshop, arrival: Arrival, sides: Sides): Promise<Merged> {
  const { root } = shop;
  const { place, message } = arrival;
  const isSound = async (tree: string) => {
    const left = await compareTrees(root, [sides.ours, tree]);
    if (!left.some(({ path }) => isUnder(place?.own ?? [], path))) return true;
    const trial = await commitTree(root, { tree, parents: [sides.ours], message });
    return (await newFailures(root, arrival, trial)).length === 0;
  };
  const tree = await mergeWholeFiles(shop, sides);
  if (tree && (await isSound(tree))) return { tree, notes: [] };
  return mergeAndSettle(shop, place, sides.ours, sides, { isSound });
}

async function promptsAfter(root: string, { prompts, tip }: Arrival, known: string): Promise<string[]> {
  const isNew = async (commit: string) =>
    (await isAncestor(root, commit, tip)) && !(await isAncestor(root, commit, known));
  const flags = await Promise.all(prompts.map(isNew));
  return prompts.filter((_, at) => flags[at]);
}

/** The check's failures on a commit, less those that the user's branch or files have already. */
async function newFailures(root: string, { place, head }: Arrival, commit: string): Promise<CheckFinding[]> {
  if (!place) return [];
  const failing = ({ findings }: CheckResult) => findings.filter(({ severity }) => severity === 'fail');
  const found = failing((await inspectAt(root, place, commit)).check);
  if (found.length === 0) return [];
  const known = await Promise.all([inspectAt(root, place, head), inspectAt(root, place)]);
  const before = known.flatMap(({ check }) => failing(check));
  return found.filter(({ rule, file }) => !before.some((each) => each.rule === rule && each.file === file));
}

/** The cockpit of a commit, or without one, that of the working tree. */
export async function inspectAt(
  root: string,
  { prefix, folder }: Pick<CockpitPlace, 'prefix' | 'folder'>,
  commit?: string,
) {
  const location = { root: join(root, prefix), folder };
  if (!commit) return inspectCockpit(location);
  return inspectCockpit(location, { commit, source: await commitSource(location.root, prefix, commit) });
}
