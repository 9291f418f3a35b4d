import { existsSync } from 'node:fs';
import { landedOf } from '../../history/landed';
import { isQueue, type QueueRecord, queuesOf } from '../../history/queues';
import { settle } from '../../history/recover';
import { CockpitError } from '../../model/errors';
import type { QueuedSlice } from '../../model/queue';
import type { Project } from '../../runs/project';
import type { RunStore } from '../../runs/store';

/** The queue that the user names, or else the latest. One that was discarded counts: a repeated command must not reach the next. */
export async function queueMeant(project: Project, name?: string): Promise<QueueRecord> {
  const { store, env } = project;
  if (env.HARNESS_SUBAGENT_RUN)
    throw new CockpitError(
      'nested',
      `You are the worker of run ${env.HARNESS_SUBAGENT_RUN}. Only the user lands or discards a queue.`,
    );
  const id = name === undefined || name === 'last' ? latestQueue(store) : store.resolve(name);
  if (id === undefined)
    throw new CockpitError('not-found', 'No queue has made a branch in this working tree.', {
      next: { action: 'list-runs' },
    });
  const record = await settle(project, id);
  if (isQueue(record)) return record;
  const whole = isQueue(store.tryRead(record.job)) ? record.job : queuesOf(store)[0]?.id;
  throw new CockpitError('usage', `Run ${id} is not a run of the queue.${whole ? ` Did you mean run ${whole}?` : ''}`, {
    next: { action: 'list-runs' },
  });
}

/** A sentence that names the other queues whose branch is still there, or nothing. */
export function otherQueues(store: RunStore, id: string): string[] {
  const others = queuesOf(store).filter((each) => each.id !== id && each.slices.some(isWork(store, each.id)));
  return others.map((each) => `Run ${each.id} also has work that has not landed, on ${each.branch}.`);
}

function isWork(store: RunStore, id: string) {
  const landed = landedOf(store, id).map(({ prompt }) => prompt);
  return ({ result, prompt }: QueuedSlice) => result === 'shipped' && !landed.includes(prompt);
}

/** By its end and not by its id, since a queue that is run again keeps that. One that is running is the latest. */
function latestQueue(store: RunStore): string | undefined {
  const ended = ({ endedAt }: QueueRecord) => (endedAt ? Date.parse(endedAt) : Number.MAX_SAFE_INTEGER);
  return store
    .ids()
    .filter((id) => existsSync(store.path(id, 'queue')))
    .map((id) => store.tryRead(id))
    .filter(isQueue)
    .filter(({ queue, endedAt }) => queue.begun || !endedAt)
    .sort((a, b) => ended(b) - ended(a))[0]?.id;
}
