// Trees and commits that are made without touching a checkout, an index or a ref of the user's.

import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { git, runGit } from '../git';
import { compareTrees, type TreeChange, type TreeEntry } from '../listings';
import { type GitPlace, updateIndex, withIndex, writeTree } from '../objects';

/** A repository, and a private folder for the files that git needs on the way. */
export interface Workshop {
  root: string;
  folder: string;
}

/** Each is a tree or a commit. */
export interface Sides {
  base: string;
  ours: string;
  theirs: string;
}

/** What a path is to hold: an entry, or nothing. */
export type Placement = [path: string, entry: TreeEntry | undefined];

export function privateIndex({ root, folder }: Workshop): GitPlace & { file: string } {
  const file = join(folder, `index-${randomUUID()}`);
  return { ...withIndex({ cwd: root, env: {} }, file), file };
}

export function readTreeInto({ cwd, env }: GitPlace, args: string[]): Promise<string> {
  return git(cwd, ['-c', 'core.splitIndex=false', 'read-tree', '--no-recurse-submodules', ...args], { env });
}

/** `--index-info` records. Removals come first, so that a file can take the place of a folder. */
export function indexRecords(placements: Placement[], idLength: number): string[] {
  return placements
    .toSorted(([, a], [, b]) => Number(Boolean(a)) - Number(Boolean(b)))
    .map(([path, entry]) => `${entry ? `${entry.mode} ${entry.id}` : `0 ${'0'.repeat(idLength)}`}\t${path}`);
}

export async function patchTree(shop: Workshop, tree: string, placements: Placement[]): Promise<string> {
  if (placements.length === 0) return tree;
  const index = privateIndex(shop);
  await readTreeInto(index, [tree]);
  await updateIndex(index, ['--index-info'], indexRecords(placements, tree.length));
  return writeTree(index);
}

export async function changesByPath(root: string, from: string, to: string): Promise<Map<string, TreeChange>> {
  return new Map((await compareTrees(root, [from, to])).map((change) => [change.path, change]));
}

function isSameEntry(one: TreeEntry | undefined, other: TreeEntry | undefined): boolean {
  return one?.id === other?.id && one?.mode === other?.mode;
}

/** The merged tree, if no file has to be looked into. It needs no checkout. */
export async function mergeWholeFiles(shop: Workshop, { base, ours, theirs }: Sides): Promise<string | undefined> {
  const index = privateIndex(shop);
  await readTreeInto(index, ['-i', '-m', '--aggressive', base, ours, theirs]);
  return (await git(shop.root, ['ls-files', '--unmerged'], index)) ? undefined : writeTree(index);
}

/**
 * The base for a merge in which `ours` descends from files that were uncommitted when `copies` recorded them.
 * Against the plain base, both sides would seem to have made those changes, each in its own way.
 */
export async function baseWithCopies(shop: Workshop, base: string, ours: string, copies: string[]): Promise<string> {
  if (copies.length === 0) return base;
  const changed = await changesByPath(shop.root, base, ours);
  const placed = new Map<string, TreeEntry | undefined>();
  for (const commit of copies) {
    for (const { path, before, after } of await compareTrees(shop.root, [`${commit}^`, commit])) {
      const own = changed.get(path);
      if (own && isSameEntry(before, placed.has(path) ? placed.get(path) : own.before)) placed.set(path, after);
    }
  }
  return patchTree(shop, base, [...placed]);
}

/** The files that `copies` added and `tree` lacks. A tree that has nothing of a copy has put it aside whole, as a stash does. */
export async function copiesDroppedBy(root: string, tree: string, copies: string[]): Promise<string[]> {
  const dropped: string[] = [];
  for (const commit of copies) {
    const [copied, since] = await Promise.all([
      compareTrees(root, [`${commit}^`, commit]),
      changesByPath(root, commit, tree),
    ]);
    const isGone = ({ path }: TreeChange) => since.has(path) && !since.get(path)?.after;
    if (copied.some((change) => !since.has(change.path) || (!change.before && !isGone(change))))
      dropped.push(...copied.filter((change) => !change.before && isGone(change)).map(({ path }) => path));
  }
  return dropped;
}

export async function isAncestor(root: string, commit: string, of: string): Promise<boolean> {
  return (await runGit(root, ['merge-base', '--is-ancestor', commit, of])).exitCode === 0;
}

/** The commits that `tip` has and none of `known` has, oldest first. */
export async function commitsNewTo(root: string, known: string[], tip: string) {
  const options = ['--no-show-signature', '--encoding=UTF-8', '--topo-order', '--reverse', '--format=%H %s'];
  const lines = (await git(root, ['log', ...options, tip, ...known.map((id) => `^${id}`), '--'])).split('\n');
  return lines.filter(Boolean).map((line) => {
    const [id = '', ...words] = line.split(' ');
    return { id, subject: words.join(' ') };
  });
}
