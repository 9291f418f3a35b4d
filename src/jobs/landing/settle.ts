import { join, posix } from 'node:path';
import type { CockpitLocation } from '../../cockpit/base/model';
import { applyEdit } from '../../cockpit/edit/edit';
import { PendingEdit } from '../../cockpit/edit/pending';
import { syncCockpit } from '../../cockpit/edit/sync';
import { isUnder } from '../../files/paths';
import type { Sides } from '../../git/landing/trees';
import { type Conflict, mergeIn, treeWithSettled } from '../../git/landing/trial-merge';
import { CockpitError } from '../../model/errors';
import type { CockpitPlace } from '../../queue/place';
import { resetFiles } from '../../workspace/files';
import type { Shop } from './workshop';

/** `conflicts` are in the code. `unsettled` is what the cockpit's files need a person for. */
export type Merged = { tree: string } | { conflicts: string[] } | { unsettled: string[] };

/** Git merges uncommitted work into a commit, and the repair settles the cockpit. A clean merge that `isSound` is left as it is. */
export async function mergeAndSettle(
  shop: Shop,
  place: CockpitPlace | undefined,
  sides: Sides,
  isSound: (tree: string) => Promise<boolean>,
): Promise<Merged> {
  const clone = await shop.clone();
  const { checkout } = clone;
  await resetFiles(clone, sides.ours, sides.ours);
  const conflicts = await mergeIn(checkout, sides);
  const inCode = conflicts.map(({ path }) => path).filter((path) => !isUnder(place?.own ?? [], path));
  // Git moves a file that meets a folder aside, under its name and the id of its side.
  if (inCode.length > 0) return { conflicts: [...new Set(inCode.map((path) => path.replace(/~[0-9a-f]{40,}$/, '')))] };
  const clean = conflicts.length === 0 && (await treeWithSettled(checkout, [], shop.root));
  if (clean && (await isSound(clean))) return { tree: clean };
  const settled = place ? await settleCockpit(checkout, place, conflicts) : { paths: [] };
  return 'unsettled' in settled ? settled : { tree: await treeWithSettled(checkout, settled.paths, shop.root) };
}

/** Repairs the cockpit of a checkout in which git has just merged. `paths` are then ready to be staged. */
async function settleCockpit(
  checkout: string,
  { prefix, folder, own }: Omit<CockpitPlace, 'logs'>,
  conflicts: Conflict[],
): Promise<{ paths: string[] } | { unsettled: string[] }> {
  try {
    const location = { root: join(checkout, prefix), folder };
    const { edit, left } = await syncCockpit(location);
    const edited = edit.files.map(({ file }) => posix.join(prefix, file));
    const inCockpit = conflicts.filter(({ path }) => isUnder(own, path));
    // Where one side deleted a file and the other wrote in it, git has kept the words.
    const unknown = inCockpit.filter(({ path, onBothSides }) => onBothSides && !edited.includes(path));
    if (unknown.length > 0) return { unsettled: unknown.map(({ path }) => `Both sides changed ${path}.`) };
    applyEdit(edit);
    if (left.some(({ rule }) => rule === 'PROMPT-001'))
      edited.push(posix.join(prefix, await leaveNothingNext(location)));
    return { paths: [...edited, ...inCockpit.map(({ path }) => path)] };
  } catch (error) {
    if (!(error instanceof CockpitError) || ['git', 'no-git', 'storage'].includes(error.code)) throw error;
    return { unsettled: [error.message] };
  }
}

/** One side has made next a prompt that the other has deleted, and the repair found none to take its place. */
async function leaveNothingNext(location: CockpitLocation): Promise<string> {
  const pending = new PendingEdit(location);
  const cockpit = await pending.read();
  await pending.changeState(cockpit, [
    { set: 'next_prompt', to: null },
    { set: 'next_phase', to: null },
    ...cockpit.state.queued.flatMap(({ text: item }) => [
      { removeFrom: 'phases_queued', item },
      { addTo: 'phases_backlog', item },
    ]),
  ]);
  applyEdit(pending.edit('Repair the cockpit'));
  return cockpit.state.file;
}
