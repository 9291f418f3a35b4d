import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { LogEvent } from '../model/run';
import { readPulse, tailEvents } from '../runs/live-log';
import type { Project } from '../runs/project';
import type { Pulse } from '../verdict/show/progress';
import { settle } from './recover';

export interface Follower {
  onEvent?(event: LogEvent): void;
  onPulse?(pulse: Pulse): void;
  /** Leaves out what happened before this time. */
  since?: number;
  /** Stops the following, never the run. */
  signal?: AbortSignal;
}

const POLL_MS = 10;
const PULSE_MS = 1000;

/** Replays a run's events and then keeps up with them. Resolves to true once the run has ended or lost its record. */
export async function followRun(
  project: Project,
  id: string,
  { onEvent, onPulse, signal, since = 0 }: Follower = {},
): Promise<boolean> {
  const { store } = project;
  let record = store.tryRead(id);
  if (!record) return true;
  const fresh = tailEvents(store, record.job);
  let written: number | undefined;
  let pulsed = 0;
  while (!signal?.aborted) {
    const now = Date.now();
    const due = now - pulsed >= PULSE_MS;
    const modified = statSync(store.path(id, 'run.json'), { throwIfNoEntry: false })?.mtimeMs;
    if (due || modified !== written) {
      if (!store.tryRead(id)) return true;
      record = await settle(project, id);
    }
    written = modified;
    for (const event of fresh()) if (event.at >= since && `${event.run}.`.startsWith(`${id}.`)) onEvent?.(event);
    if (record.endedAt) return true;
    const started = since || Date.parse(record.startedAt);
    if (due) {
      pulsed = now;
      onPulse?.({ elapsed: now - started, idle: now - (readPulse(store, record.job).activeAt ?? started) });
    }
    // A short job should end without a noticeable wait; a long one need not be watched so closely.
    await sleep(now - started < 5000 ? POLL_MS : 20 * POLL_MS);
  }
  return false;
}
