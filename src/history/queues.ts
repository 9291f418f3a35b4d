import { existsSync } from 'node:fs';
import type { QueuedSlice, QueueFacts } from '../model/queue';
import type { RunRecord } from '../model/record';
import type { Project } from '../runs/project';
import type { RunStore } from '../runs/store';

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

/** The queue that the user means when they name none. */
export function currentQueue(store: RunStore): QueueRecord | undefined {
  return queuesOf(store)[0];
}

/** Where a run's files are: in a checkout of our own, or in the user's. */
export function projectOf<Place extends Project>(project: Place, { checkout }: Pick<RunRecord, 'checkout'>): Place {
  return checkout === undefined ? project : { ...project, root: checkout };
}
