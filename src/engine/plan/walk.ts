// Looking into a step tree, and changing one.

import type { PlannedSlice, Step, StepOf } from './step';
import type { AgentPlan, Task } from './task';

/** Every step of a tree, each before those that it holds. `enter` can keep the walk out of one. */
export function stepsIn(step: Step, enter: (step: Step) => boolean = () => true): Step[] {
  const held = 'steps' in step ? step.steps : 'step' in step ? [step.step] : [];
  return [step, ...(enter(step) ? held.flatMap((each) => stepsIn(each, enter)) : [])];
}

export function findStep<Kind extends Step['kind']>(steps: Step[], kind: Kind): StepOf<Kind> | undefined {
  return steps.find((step): step is StepOf<Kind> => step.kind === kind);
}

/** The steps that work on the tree's own run, and not on a child's. */
export function ownSteps(tree: Step): Step[] {
  return stepsIn(tree, ({ kind }) => kind !== 'child' && kind !== 'stage');
}

/** The tasks that the user asked for. The review that may follow a writer is not one of them. */
export function tasksOf(tree: Step): Task[] {
  return stepsIn(tree, ({ kind }) => kind !== 'child')
    .flatMap(tasksIn)
    .filter(({ keptFrom }) => !keptFrom);
}

/** Every agent that the tree may start. */
export function agentsOf(tree: Step): AgentPlan[] {
  return stepsIn(tree).flatMap((step) =>
    step.kind === 'judge' ? [step.agent] : tasksIn(step).map(({ agent }) => agent),
  );
}

export function tasksIn(step: Step): Task[] {
  if (step.kind === 'proof') return step.findings.flatMap((each) => ('task' in each ? each.task : []));
  return step.kind === 'read' ? step.tasks : step.kind === 'write' ? [step.task] : [];
}

export function gateCommandsOf(tree: Step): string[] {
  return stepsIn(tree).find((step) => 'gates' in step)?.gates.commands ?? [];
}

/** A stage may be the user's to write, so a loop counts. */
export function mayWrite(tree: Step): boolean {
  return stepsIn(tree).some(({ kind }) => kind === 'write' || kind === 'stage');
}

/** The slices that a queue's tree is to build. */
export function slicesIn(tree: Step): PlannedSlice[] {
  const step = findStep(stepsIn(tree), 'side-by-side');
  return step?.slices.filter(({ prompt }) => step.take.includes(prompt)) ?? [];
}

export function writeOf(tree: Step): StepOf<'write'> {
  const write = findStep(ownSteps(tree), 'write');
  if (write) return write;
  throw new Error('A slice needs a writer');
}
