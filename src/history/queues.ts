import { existsSync } from 'node:fs';
import { git } from '../git/git';
import { isAncestor } from '../git/landing/trees';
import { findCommit } from '../git/revisions';
import type { QueuedSlice, QueueFacts } from '../model/queue';
import { isUnderWay, WAITING } from '../model/queue';
import type { RunRecord } from '../model/record';
import type { Project } from '../runs/project';
import type { RunStore } from '../runs/store';
import { keptFor, keyOf, stopKeeping } from '../workspace/pool';
import { stillLanded } from './landed';
import { reclaimBranch } from './queue-branch';

export type QueueRecord = RunRecord & { branch: string; slices: QueuedSlice[]; queue: QueueFacts };

export function isQueue(record?: RunRecord): record is QueueRecord {
  return record?.branch !== undefined && record.slices !== undefined && record.queue !== undefined;
}

/** The queues of this checkout that have a branch, or are on their way to one. Newest first. */
export function queuesOf(store: RunStore): QueueRecord[] {
  return store
    .ids()
    .filter((id) => existsSync(store.path(id, 'queue')))
    .map((id) => store.tryRead(id))
    .filter(isQueue)
    .filter(({ queue, endedAt }) => !queue.discarded && (queue.begun || !endedAt));
}

/** Where a run's files are: in a checkout of our own, or in the user's. */
export function projectOf<Place extends Project>(project: Place, { checkout }: Pick<RunRecord, 'checkout'>): Place {
  return checkout === undefined ? project : { ...project, root: checkout };
}

/** Leaves a queue that has ended, in whatever way, with no slice under way and no checkout but those that hold work. */
export async function settleSlices(project: Project, id: string): Promise<void> {
  const record = project.store.read(id);
  if (!isQueue(record)) return;
  const queue = await reclaimBranch(project.root, record);
  const slices = record.slices.map((slice): QueuedSlice => {
    if (!isUnderWay(slice))
      return slice.reason === WAITING ? { ...slice, reason: 'The queue stopped before this slice began.' } : slice;
    return slice.runId
      ? {
          ...slice,
          stage: 'done',
          result: 'parked',
          paused: true,
          reason: 'The queue stopped before this slice was done.',
        }
      : { ...slice, stage: 'waiting', checkout: undefined, reason: 'The queue stopped before this slice began.' };
  });
  project.store.update(id, { slices, queue });
  if (slices.every(({ result }) => result === 'shipped')) await forgetOldTips(project.root, id);
  const holding = slices.flatMap(({ prompt, checkout }) => (checkout ? keyOf(prompt) : []));
  stopKeeping(project, id, (slice) => !holding.includes(slice));
}

/** Where a queue keeps the earlier tips of its branch, which hold the work that was left out or has yet to join it again. */
export const oldTipsOf = (id: string): string => `refs/cockpit/${id}`;

export async function forgetOldTips(root: string, id: string): Promise<void> {
  const input = await git(root, ['for-each-ref', '--format=delete %(refname)', oldTipsOf(id)]);
  if (input) await git(root, ['update-ref', '--stdin'], { input });
}

/** Whether a queue holds work that is nowhere else: in a checkout, or on its branch and not the user's. */
export async function holdsWork(project: Project, id: string): Promise<boolean> {
  const { root, store } = project;
  const record = store.tryRead(id);
  if (!isQueue(record)) return keptFor(store, id).length > 0;
  if (record.queue.discarded) return false;
  if (record.slices.some(({ runId, result }) => runId && result !== 'shipped')) return true;
  const landed = new Set((await stillLanded(project, record)).map(({ prompt }) => prompt));
  if (record.slices.every(({ prompt, result }) => result !== 'shipped' || landed.has(prompt))) return false;
  const tip = await findCommit(root, `refs/heads/${record.branch}`);
  return tip !== undefined && !(await isAncestor(root, tip, 'HEAD'));
}
