import { join } from 'node:path';
import * as v from 'valibot';
import { requireStored, writeJson } from '../../files/json';
import { pathInside } from '../../files/paths';
import { RETENTION } from '../../history/prune';
import type { Infer } from '../../model/schema';
import { optionalText, text } from '../../model/schema';
import type { Project } from '../../runs/project';
import type { RunStore } from '../../runs/store';
import { inCheckout } from './attempt';
import { QUEUE_PLAN } from './queue';
import { STEP, type Step } from './step';
import { movedTo } from './task';
import { VERSION_1_PLAN } from './version-1';
import { fromVersion2 } from './version-2';
import { mapSteps, mapTasks, type Plan } from './walk';

const TODAYS_PLAN = v.lazy(
  (input): v.GenericSchema<unknown, Plan> => (v.is(v.object({ kind: v.literal('queue') }), input) ? QUEUE_PLAN : STEP),
);

/** Of this release or the one before. */
export const PLAN = v.pipe(v.unknown(), v.transform(fromVersion2), TODAYS_PLAN);

const common = {
  /** The checkout that the job works in. */
  tree: v.object({ root: text, git: v.boolean() }),
  /** Where that checkout was when the job was planned, if it has moved since. */
  movedFrom: optionalText,
  retention: RETENTION,
};

const STORED_PLAN = v.variant('version', [
  v.object({ version: v.literal(3), ...common, plan: TODAYS_PLAN }),
  v.object({ version: v.literal(2), ...common, plan: PLAN }),
  v.object({ version: v.literal(1), ...common, plan: VERSION_1_PLAN }),
]);
export type StoredPlan = Omit<Infer<typeof STORED_PLAN>, 'version'>;

export function writePlan(store: RunStore, job: string, stored: StoredPlan): void {
  writeJson(store.path(job, 'plan.json'), { ...stored, version: 3 });
}

/** A job's plan, for its checkout where that is now. */
export function readPlan({ store, root }: Pick<Project, 'store' | 'root'>, job: string): StoredPlan {
  const stored = requireStored(store.path(job, 'plan.json'), STORED_PLAN, 'Start the job afresh.');
  const { plan, tree, movedFrom = tree.root } = stored;
  if (tree.root === root) return stored;
  // A queue's attempts are moved to their workspaces in any case.
  const moved = plan.kind === 'queue' ? plan : mapSteps(plan, (step) => movedStep(step, tree.root, root));
  return { ...stored, plan: moved, tree: { ...tree, root }, movedFrom };
}

function movedStep(given: Step, from: string, to: string): Step {
  const step = mapTasks(given, (task) => movedTo(task, to));
  if (step.kind === 'hand-back') return { ...step, brief: { ...step.brief, project: to } };
  if (!('gates' in step)) return step;
  const folder = pathInside(from, step.gates.cwd) ?? '';
  return step.kind === 'attempt'
    ? inCheckout(step, to, folder)
    : { ...step, gates: { ...step.gates, cwd: join(to, folder) } };
}
