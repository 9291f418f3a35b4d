import { join } from 'node:path';
import * as v from 'valibot';
import { requireStored, writeJson } from '../../files/json';
import { pathInside } from '../../files/paths';
import { RETENTION } from '../../history/prune';
import type { Infer } from '../../model/schema';
import { optionalText, text } from '../../model/schema';
import type { Project } from '../../runs/project';
import type { RunStore } from '../../runs/store';
import type { Step } from './step';
import { STEP } from './step';
import { movedTo } from './task';
import { VERSION_1_PLAN } from './version-1';
import { stepsIn, tasksIn } from './walk';

const common = {
  /** The checkout that the job works in. */
  tree: v.object({ root: text, git: v.boolean() }),
  /** Where that checkout was when the job was planned, if it has moved since. */
  movedFrom: optionalText,
  retention: RETENTION,
};

const STORED_PLAN = v.variant('version', [
  v.object({ version: v.literal(2), ...common, plan: STEP }),
  v.object({ version: v.literal(1), ...common, plan: VERSION_1_PLAN }),
]);
export type StoredPlan = Omit<Infer<typeof STORED_PLAN>, 'version'>;

export function writePlan(store: RunStore, job: string, stored: StoredPlan): void {
  writeJson(store.path(job, 'plan.json'), { version: 2, ...stored });
}

/** A job's plan, for its checkout where that is now. */
export function readPlan({ store, root }: Pick<Project, 'store' | 'root'>, job: string): StoredPlan {
  const stored = requireStored(store.path(job, 'plan.json'), STORED_PLAN, 'Start the job afresh.');
  if (stored.tree.root === root) return stored;
  followMove(stored.plan, stored.tree.root, root);
  return { ...stored, tree: { ...stored.tree, root }, movedFrom: stored.movedFrom ?? stored.tree.root };
}

function followMove(tree: Step, from: string, to: string): void {
  for (const step of stepsIn(tree)) {
    if ('gates' in step) step.gates.cwd = join(to, pathInside(from, step.gates.cwd) ?? '');
    if (step.kind === 'hand-back') step.brief.project = to;
    for (const task of tasksIn(step)) Object.assign(task, movedTo(task, to));
  }
}
