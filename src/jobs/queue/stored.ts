// A queue that has run before.

import type { QueuePlan } from '../../engine/plan/queue';
import { readPlan } from '../../engine/plan/stored-plan';
import { isQueue, type QueueRecord } from '../../history/queues';
import { settle } from '../../history/recover';
import { CockpitError } from '../../model/errors';
import type { Request } from '../../queue/notes';
import type { Project } from '../../runs/project';
import type { PreparedJob } from '../setup/prepare';
import { sittingsOf } from '../setup/resume-queue';
import type { QueueRequest } from './request';

export async function openQueue(project: Project, id: string): Promise<QueueRecord> {
  const record = await settle(project, id);
  if (!isQueue(record)) throw new CockpitError('usage', `Run ${id} is not a queue.`, { next: { action: 'list-runs' } });
  if (record.queue.discarded) throw new CockpitError('refused', `Queue ${id} was discarded, with its work.`);
  return record;
}

export function requireEnded({ id, endedAt }: QueueRecord): void {
  if (!endedAt)
    throw new CockpitError('busy', `The queue is still running, as run ${id}.`, {
      next: { action: 'follow-run', run: id },
    });
}

/** Its plan, as the user last confirmed it. A time limit that has passed was meant for the night before. */
export function storedPlan(project: Project, id: string): QueuePlan {
  const { plan } = readPlan(project, id);
  if (plan.kind !== 'queue')
    throw new CockpitError(
      'unreadable',
      `The saved settings of run ${id} are not those of a queue. You can still merge the queue's branch with git.`,
    );
  const { limits } = plan;
  return limits.until && Date.parse(limits.until) <= Date.now()
    ? { ...plan, limits: { ...limits, until: undefined } }
    : plan;
}

/** The limits that the user last set, for running the queue again. */
export function limitsKept(project: Project, id: string): QueueRequest {
  const { until, ...others } = storedPlan(project, id).limits;
  return { ...others, until: until ? new Date(until) : undefined };
}

/** A sitting that nobody confirms anew. It leaves the branch where it is, and does only what the request calls for. */
export function sittingFor(
  project: Project,
  record: QueueRecord,
  request?: Request,
): Omit<PreparedJob, 'id'> & { plan: QueuePlan } {
  const { id, asked, branch, slices, queue } = record;
  const plan = storedPlan(project, id);
  return {
    plan: { ...plan, opening: { ...plan.opening, atRest: true }, take: [] },
    facts: { role: 'queue', asked, branch, slices, queue },
    resumes: { id, sittings: sittingsOf(project.store, id), request },
  };
}
