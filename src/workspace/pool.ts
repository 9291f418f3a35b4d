// A checkout's workspaces are reused. A job takes the first that is free, so there are only as many as were needed at once.

import { randomUUID } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as v from 'valibot';
import { namesIn, readStored, writeJson } from '../files/json';
import { pathInside, realPath } from '../files/paths';
import { removeAll } from '../files/remove';
import { makePrivateFolder } from '../files/write';
import { digest } from '../git/disk';
import { linkedWorktrees } from '../git/git-folder';
import { PROCESS_MARK } from '../model/record';
import type { Infer } from '../model/schema';
import { fitting, optionalText, text } from '../model/schema';
import { parseJson } from '../model/unknown';
import { takeLock } from '../runs/lock';
import type { Project } from '../runs/project';
import type { RunStore } from '../runs/store';
import { type Clone, nameOf, ownFolder } from './workspace';

/** A process, and its job if it is a runner. */
const HOLDER = v.object({ ...PROCESS_MARK.entries, job: optionalText });
export type Holder = Infer<typeof HOLDER>;
export type IsAtWork = (holder: Holder) => Promise<boolean>;

const KEPT = v.object({ job: text, slice: text, project: optionalText });
const KEPT_FOR = 'kept-for.json';
const CHECKOUT = 'checkout.json';

/** All workspaces lie in one folder with a short name, since Windows and sockets limit the length of a path. */
export function poolFolder(stateOfCheckout: string): string {
  return realPath(join(stateOfCheckout, '..', '..', 'w'));
}

const prefixOf = (stateOfCheckout: string) => `w${digest(basename(stateOfCheckout), 7)}_`;
const inFolder = (folder: string) => ({ checkout: join(folder, 'any') });
const lockOf = (folder: string) => `../workspaces/${basename(folder)}`;

/** The folders of a checkout's workspaces. */
export function workspacesOf(stateOfCheckout: string): string[] {
  const [pool, prefix] = [poolFolder(stateOfCheckout), prefixOf(stateOfCheckout)];
  return namesIn(pool).flatMap((name) => (name.startsWith(prefix) ? join(pool, name) : []));
}

/** It is the holder's until that gives it back or ends. `prefers` picks among those that exist. */
export async function takeFromPool(
  { root, store }: Project,
  holder: Holder,
  isAtWork: IsAtWork,
  prefers?: (clone: Pick<Clone, 'checkout'>) => boolean,
): Promise<Clone> {
  const preferred = workspacesOf(store.folder).filter((folder) => prefers?.(inFolder(folder)));
  for (let number = 1; ; ) {
    const folder = preferred.pop() ?? join(poolFolder(store.folder), `${prefixOf(store.folder)}${number++}`);
    if (!(await lockIfFree(store, folder, holder, isAtWork))) continue;
    const named = ownFolder(inFolder(folder), CHECKOUT);
    makePrivateFolder(dirname(named));
    // The project may have been renamed since, and what is installed there holds the old path.
    const name = readStored(named, text) ?? basename(root);
    writeJson(named, name);
    return { checkout: makePrivateFolder(join(folder, name)), project: root };
  }
}

async function lockIfFree(store: RunStore, folder: string, holder: Holder, isAtWork: IsAtWork): Promise<boolean> {
  if (isKept(folder)) return false;
  const self = JSON.stringify({ ...holder, call: randomUUID() });
  const holds = async (other: string) => {
    const known = fitting(HOLDER, parseJson(other));
    return known !== undefined && isAtWork(known);
  };
  return (await takeLock(store, lockOf(folder), self, holds)) === self && !isKept(folder);
}

export async function giveBack(store: RunStore, { checkout }: Pick<Clone, 'checkout'>): Promise<void> {
  await takeLock(store, lockOf(dirname(checkout)), '', async () => false);
}

/** From now on it holds a queue's work, and is not free when its holder ends. */
export function keepFor(clone: Clone, job: string, prompt: string): void {
  writeJson(ownFolder(clone, KEPT_FOR), { job, slice: keyOf(prompt), project: clone.project });
}

/** The queue whose work a checkout says that it holds. Only that queue's record can confirm it. */
export function keeperOf(checkout: string): Infer<typeof KEPT> | undefined {
  return readStored(ownFolder({ checkout }, KEPT_FOR), KEPT);
}

export function isKept(folder: string): boolean {
  return existsSync(ownFolder(inFolder(folder), KEPT_FOR));
}

/** The folders that hold a queue's work, by slice. An earlier release had a linked worktree for each, outside the pool. */
export function keptFor(store: RunStore, job: string): { slice: string; folder: string }[] {
  const worktrees = realPath(store.shared('checkouts', job));
  const pooled = workspacesOf(store.folder).flatMap((folder) => {
    const kept = readStored(ownFolder(inFolder(folder), KEPT_FOR), KEPT);
    return kept?.job === job ? { slice: kept.slice, folder } : [];
  });
  return [...pooled, ...namesIn(worktrees).map((slice) => ({ slice, folder: join(worktrees, slice) }))];
}

/** Where a slice's checkout is now, if it is still there. The state folder may have moved. */
export function keptAt(store: RunStore, job: string, prompt: string, checkout: string): string | undefined {
  return keptFor(store, job)
    .filter(({ slice, folder }) => slice === keyOf(prompt) && basename(folder) === nameOf({ checkout }))
    .map(({ folder }) => join(folder, basename(checkout)))
    .find(existsSync);
}

/** Frees the workspaces of those of a queue's slices that are `done`. Work that is `givenUp` goes with its workspace. */
export function stopKeeping(
  { root, store }: Project,
  job: string,
  done: (slice: string) => boolean,
  givenUp = false,
): void {
  for (const { folder } of keptFor(store, job).filter(({ slice }) => done(slice))) {
    if (!givenUp && dirname(folder) === poolFolder(store.folder)) removeAll(ownFolder(inFolder(folder), KEPT_FOR));
    else removeWorkspace(root, folder);
  }
  if (namesIn(store.shared('checkouts', job)).length === 0) removeAll(store.shared('checkouts', job));
}

/** A slice's name in file names. */
export function keyOf(prompt: string): string {
  return digest(prompt, 8);
}

/** What a kill leaves is never taken for a whole install, and stays kept until it is gone. */
function removeWorkspace(project: string, folder: string): void {
  forgetWorktrees(project, folder);
  removeAll(ownFolder(inFolder(folder), 'note.json'));
  for (const name of namesIn(folder).sort().reverse()) removeAll(join(folder, name));
  removeAll(folder);
}

/** `git worktree prune` would take the user's own too. */
export function forgetWorktrees(project: string, folder: string): void {
  for (const { root, entry } of linkedWorktrees(project)) if (pathInside(folder, root) !== undefined) removeAll(entry);
}

/** Removes the free workspaces that were last taken before a time. */
export async function pruneWorkspaces({ root, store }: Project, before: number, holder: Holder, isAtWork: IsAtWork) {
  for (const folder of workspacesOf(store.folder)) {
    const takenAt = statSync(ownFolder(inFolder(folder), CHECKOUT), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (takenAt >= before || !(await lockIfFree(store, folder, holder, isAtWork))) continue;
    removeWorkspace(root, folder);
    await giveBack(store, inFolder(folder));
  }
}
