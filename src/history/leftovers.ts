// What jobs leave beside their runs: workspaces, test counts, and the state of checkouts that are gone.

import { statSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../files/json';
import { removeAll } from '../files/remove';
import { repositoryAround } from '../git/git-folder';
import { checkoutFolder, foldersLeftBehind } from '../runs/checkout-folder';
import { markOf } from '../runs/processes';
import type { Project } from '../runs/project';
import { isKept, pruneWorkspaces, workspacesOf } from '../workspace/pool';
import { isAtWork } from './recover';

/** The folder of what has been measured of a checkout's tests. */
export const KNOWN = 'known';
/** An earlier release kept its second checkouts here. */
const SCRATCH = 'scratch';

const changedAt = (...parts: string[]) => statSync(join(...parts), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Removes what has not been used since `before`. */
export async function pruneLeftovers(project: Project, before: number): Promise<void> {
  const { store } = project;
  await pruneWorkspaces(project, before, markOf(process.pid), (other) => isAtWork(project, other));
  removeAll(store.shared(SCRATCH));
  for (const name of namesIn(store.shared(KNOWN)))
    if (changedAt(store.shared(KNOWN, name)) < before) removeAll(store.shared(KNOWN, name));
  pruneGone(project, before);
}

/**
 * A checkout that is gone may only have been moved, so it loses no more than its copies. A worktree that git has
 * removed can never be undone into, so it loses its snapshots too, and its runs once they are old.
 */
function pruneGone({ root, env, store }: Project, before: number): void {
  for (const { folder, home, root: was } of foldersLeftBehind(env)) {
    const workspaces = workspacesOf(folder);
    for (const copy of [...workspaces.filter((each) => !isKept(each)), join(folder, SCRATCH)]) removeAll(copy);
    if (home !== store.home || workspaces.some(isKept)) continue;
    const { worktrees } = repositoryAround(root);
    if (worktrees.some((each) => each === was || checkoutFolder(each, env, home).folder === folder)) continue;
    removeAll(changedAt(folder, 'changed') < before ? folder : join(folder, 'snapshots'));
  }
}
