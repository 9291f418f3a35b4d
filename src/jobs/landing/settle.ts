import { join, posix } from 'node:path';
import type { CockpitLocation } from '../../cockpit/base/model';
import { applyEdit } from '../../cockpit/edit/edit';
import { PendingEdit } from '../../cockpit/edit/pending';
import { syncCockpit } from '../../cockpit/edit/sync';
import { isUnder } from '../../files/paths';
import type { Sides, Workshop } from '../../git/landing/trees';
import { type Conflict, treeWithSettled, trialMerge } from '../../git/landing/trial-merge';
import { CockpitError } from '../../model/errors';

/** Where a cockpit lies in its repository's trees. */
export interface CockpitPlace {
  /** The project's folder, which is empty at the repository's top. */
  prefix: string;
  folder: CockpitLocation['folder'];
  /** Its own files and folders, from the repository's top. All else is code. */
  own: string[];
  logs: string;
}

/** `conflicts` are in the code. `unsettled` is what the cockpit's files need a person for. */
export type Merged = { tree: string; notes: string[] } | { conflicts: string[] } | { unsettled: string[] };

/** Git merges the code, and the repair settles the cockpit, by the history of `head`. A clean merge that `isSound` is left as it is. */
export async function mergeAndSettle(
  shop: Workshop,
  place: CockpitPlace | undefined,
  head: string,
  sides: Sides,
  { moreBases, isSound }: { moreBases?: string[]; isSound?: (tree: string) => Promise<boolean> },
): Promise<Merged> {
  const { checkout, conflicts } = await trialMerge(shop, head, sides, moreBases);
  const inCode = conflicts.map(({ path }) => path).filter((path) => !isUnder(place?.own ?? [], path));
  // Git moves a file that meets a folder aside, under its name and the id of its side.
  if (inCode.length > 0) return { conflicts: [...new Set(inCode.map((path) => path.replace(/~[0-9a-f]{40,}$/, '')))] };
  if (!place) return { tree: await treeWithSettled(checkout, []), notes: [] };
  const clean = isSound && conflicts.length === 0 && (await treeWithSettled(checkout, []));
  if (clean && (await isSound(clean))) return { tree: clean, notes: [] };
  const settled = await settleCockpit(checkout, place, conflicts);
  if ('unsettled' in settled) return settled;
  return { tree: await treeWithSettled(checkout, settled.paths), notes: settled.notes };
}

/** Repairs the cockpit of a checkout in which git has just merged. `paths` are then ready to be staged. */
export async function settleCockpit(
  checkout: string,
  { prefix, folder, own }: Omit<CockpitPlace, 'logs'>,
  conflicts: Conflict[],
): Promise<{ paths: string[]; notes: string[] } | { unsettled: string[] }> {
  try {
    const location = { root: join(checkout, prefix), folder };
    const { edit, notes, left } = await syncCockpit(location);
    const edited = edit.files.map(({ file }) => posix.join(prefix, file));
    const inCockpit = conflicts.filter(({ path }) => isUnder(own, path));
    // Where one side deleted a file and the other wrote in it, git has kept the words.
    const unknown = inCockpit.filter(({ path, onBothSides }) => onBothSides && !edited.includes(path));
    if (unknown.length > 0) return { unsettled: unknown.map(({ path }) => `Both sides changed ${path}.`) };
    applyEdit(edit);
    if (left.some(({ rule }) => rule === 'PROMPT-001'))
      edited.push(posix.join(prefix, await leaveNothingNext(location)));
    return { paths: [...edited, ...inCockpit.map(({ path }) => path)], notes };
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
