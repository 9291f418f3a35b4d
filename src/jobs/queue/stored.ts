// A queue that has run before.

import type { StepOf } from '../../engine/plan/step';
import { readPlan } from '../../engine/plan/stored-plan';
import { findStep, stepsIn } from '../../engine/plan/walk';
import { isQueue, type QueueRecord } from '../../history/queues';
import { settle } from '../../history/recover';
import { CockpitError } from '../../model/errors';
import type { Project } from '../../runs/project';

export async function openQueue(project: Project, id: string): Promise<QueueRecord> {
  const record = await settle(project, id);
  if (!isQueue(record)) throw new CockpitError('usage', `Run ${id} is not a queue.`, { next: { action: 'list-runs' } });
  if (record.queue.discarded) throw new CockpitError('refused', `Queue ${id} was discarded, with its work.`);
  return record;
}

export function requireEnded({ id, endedAt }: QueueRecord): void {
  if (!endedAt)
    throw new CockpitError('busy', `The queue is running, as ${id}.`, { next: { action: 'follow-run', run: id } });
}

/** Its plan, as the user last confirmed it. */
export function storedPlan(
  project: Project,
  id: string,
): { opening: StepOf<'open-branch'>; building: StepOf<'side-by-side'> } {
  const steps = stepsIn(readPlan(project, id).plan);
  const [opening, building] = [findStep(steps, 'open-branch'), findStep(steps, 'side-by-side')];
  if (opening && building) return { opening, building };
  throw new CockpitError('unreadable', `The plan of run ${id} is not a queue's.`);
}

/** Its limits for a sitting that nobody confirms anew. A time that has passed was meant for the night before. */
export function limitsNow({ limits }: StepOf<'side-by-side'>): StepOf<'side-by-side'>['limits'] {
  return limits.until && Date.parse(limits.until) <= Date.now() ? { ...limits, until: undefined } : limits;
}

/** The step for a branch that stays where it is. It keeps its check, for a later round. */
export function atRest(opening: StepOf<'open-branch'>): StepOf<'open-branch'> {
  return { ...opening, atRest: true };
}
