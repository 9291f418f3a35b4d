// The slices in a queue's record.

import { isQueue, type QueueRecord } from '../history/queues';
import type { QueuedSlice, QueueFacts } from '../model/queue';
import type { Project } from '../runs/project';
import { keyOf, stopKeeping } from '../workspace/pool';
import { type Notes, note } from './notes';

type Queue = Project & { id: string };

export function queueRecord({ store, id }: Pick<Queue, 'store' | 'id'>): QueueRecord {
  const record = store.read(id);
  if (isQueue(record)) return record;
  throw new Error(`Run ${id} is not a queue`);
}

export function sliceIn(queue: Queue, prompt: string): QueuedSlice {
  const slice = queueRecord(queue).slices.find((each) => each.prompt === prompt);
  if (slice) return slice;
  throw new Error(`${prompt} is not in the queue`);
}

export function changeSlice(queue: Queue, prompt: string, change: Partial<QueuedSlice>): void {
  const record = queueRecord(queue);
  const slices = record.slices.map((slice) => (slice.prompt === prompt ? { ...slice, ...change } : slice));
  queue.store.write({ ...record, slices });
}

export function changeQueue(queue: Queue, change: Partial<QueueFacts>): void {
  const record = queueRecord(queue);
  queue.store.write({ ...record, queue: { ...record.queue, ...change } });
}

export const SHIPPED = {
  stage: 'done',
  result: 'shipped',
  reason: 'It is on the branch.',
  checkout: undefined,
  untested: undefined,
} as const;

/** A slice whose work is given up. Its prompt stays queued, and is built afresh the next time. */
export const DROPPED = {
  ...{
    question: undefined,
    runId: undefined,
    checkout: undefined,
    base: undefined,
    paused: undefined,
    toAllow: undefined,
  },
  ...{ workCommit: undefined, tip: undefined, sessionId: undefined, logFile: undefined },
  stage: 'done',
  result: 'not-started',
  dropped: true,
  reason: 'You dropped it.',
} as const;

export function forgetWork(queue: Queue, prompt: string, kept: Notes = {}): void {
  note(queue, prompt, {
    told: undefined,
    next: undefined,
    earned: undefined,
    conflicts: undefined,
    needsInstall: undefined,
    recheck: undefined,
    sentBack: undefined,
    asShipped: undefined,
    ...kept,
  });
  stopKeeping(queue, queue.id, (slice) => slice === keyOf(prompt), true);
}

/** The commit that slices start from, and join. */
export function tipOf(queue: Queue): string {
  const { tip, base } = queueRecord(queue).queue;
  return tip ?? base;
}
