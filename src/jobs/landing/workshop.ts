import { randomUUID } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { takeClone } from '../../engine/workspace/use';
import { readStored, writeJson } from '../../files/json';
import { makePrivateFolder } from '../../files/write';
import { tryGit } from '../../git/git';
import { applyMove, MOVE, type Move, undoMove } from '../../git/landing/move';
import { requireBranchAtRest } from '../../git/landing/ready';
import { isAncestor, type Workshop } from '../../git/landing/trees';
import type { GitPlace } from '../../git/objects';
import { CockpitError, messageOf } from '../../model/errors';
import { PROCESS_MARK } from '../../model/record';
import { fitting } from '../../model/schema';
import { parseJson } from '../../model/unknown';
import { takeLock } from '../../runs/lock';
import { isAlive, markOf } from '../../runs/processes';
import type { Project } from '../../runs/project';
import { giveBack } from '../../workspace/pool';
import type { Clone } from '../../workspace/workspace';

// Beside the runs' locks and not among them, which are pruned unless a run holds them.
const LOCK = '../landing/lock';

const journalOf = ({ store }: Project) => store.shared('landing', 'move.json');

export interface Shop extends Workshop {
  /** A workspace, taken when it is first needed. */
  clone(): Promise<Clone>;
}

/** Runs `work` with a private folder, while no other landing works in this checkout. */
export async function inWorkshop<T>(project: Project, work: (shop: Shop) => Promise<T>): Promise<T> {
  const { store, root } = project;
  store.claim();
  const self = JSON.stringify({ ...markOf(process.pid), call: randomUUID() });
  const isAtWork = async (holder: string) => {
    const mark = fitting(PROCESS_MARK, parseJson(holder));
    return mark !== undefined && isAlive(mark, false);
  };
  if ((await takeLock(store, LOCK, self, isAtWork)) !== self)
    throw new CockpitError('busy', 'Another landing is under way in this working tree. Wait for it.');
  const folder = store.shared('landing', 'work');
  const clear = () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  let taken: Clone | undefined;
  const clone = async () => (taken ??= await takeClone(project, markOf(process.pid)));
  try {
    clear();
    return await work({ root, folder: makePrivateFolder(folder), clone });
  } finally {
    try {
      if (taken) await giveBack(store, taken);
      clear();
    } finally {
      // An editor's process lives on, so the lock is handed to nobody.
      await takeLock(store, LOCK, '', async (holder) => holder !== self);
    }
  }
}

/** Moves files, index and branch, or none of them. What a kill leaves is for `settleLanding`. */
export async function makeMove(project: Project, shop: Workshop, move: Move, index: GitPlace, reason: string) {
  writeJson(journalOf(project), move);
  try {
    await applyMove(shop.root, move, index, reason);
  } catch (error) {
    const state = await undoMove(shop, move).then(
      () => {
        rmSync(journalOf(project));
        return 'Nothing was landed, and your files are as they were.';
      },
      () =>
        "Nothing was landed, but some of the queue's changes are still in your files. Land again, which first removes those changes.",
    );
    throw new CockpitError('git', `${state} ${messageOf(error)}`, { cause: error });
  }
  rmSync(journalOf(project));
}

export function hasUnsettledLanding(project: Project): boolean {
  return existsSync(journalOf(project));
}

/** Takes back a landing that was killed before the branch moved, and says what it did. */
export async function settleLanding(project: Project, shop: Workshop): Promise<string | undefined> {
  if (!hasUnsettledLanding(project)) return undefined;
  const move = readStored(journalOf(project), MOVE);
  const outcome = move
    ? await settle(shop, move)
    : 'Our record of that landing is damaged, so your files are left as they are.';
  rmSync(journalOf(project));
  return `An earlier landing was interrupted. ${outcome}`;
}

async function settle(shop: Workshop, move: Move): Promise<string> {
  const { root } = shop;
  if (await isAncestor(root, move.commit.to, `refs/heads/${move.branch}`))
    return 'Its commits were already on your branch.';
  const { branch, commit } = await requireBranchAtRest(root, move.branch);
  if (branch !== move.branch || commit !== move.commit.from)
    return `The branch has changed since, so your files are left as they are. Git keeps your files from before that landing as tree ${move.files.from.slice(0, 12)}.`;
  for (const tree of [move.files, move.staged].flatMap(Object.values)) {
    if ((await tryGit(root, ['cat-file', '-e', tree])) === undefined)
      return 'Git no longer has its copy of your files, so they are left as they are.';
  }
  await undoMove(shop, move);
  return 'Its changes to your files have been undone.';
}
