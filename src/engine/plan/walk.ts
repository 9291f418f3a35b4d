// What a plan holds, and plans made from others. None is ever changed.

import { type Attempt, crewOf } from './attempt';
import type { QueuePlan } from './queue';
import type { Step } from './step';
import type { AgentPlan, Task } from './task';

export type Plan = Step | QueuePlan;

/** Every step of a plan, each before those that it holds. `enter` can keep the walk out of one. */
export function stepsIn(plan: Plan, enter: (step: Step) => boolean = () => true): Step[] {
  if (plan.kind === 'queue')
    return plan.slices.flatMap(({ prompt, attempt }) => (plan.take.includes(prompt) ? attempt : []));
  const held = 'steps' in plan ? plan.steps : 'step' in plan ? [plan.step] : [];
  return [plan, ...(enter(plan) ? held.flatMap((each) => stepsIn(each, enter)) : [])];
}

/** A copy of a tree, with what `change` makes of each step. */
export function mapSteps(step: Step, change: (step: Step) => Step): Step {
  if ('steps' in step) return change({ ...step, steps: step.steps.map((each) => mapSteps(each, change)) });
  return change('step' in step ? { ...step, step: mapSteps(step.step, change) } : step);
}

/** A copy of a step, with what `change` makes of each of its own tasks. */
export function mapTasks(step: Step, change: (task: Task) => Task): Step {
  if (step.kind === 'read') return { ...step, tasks: step.tasks.map(change) };
  if (step.kind === 'attempt') return { ...step, task: change(step.task) };
  if (step.kind !== 'proof') return step;
  return {
    ...step,
    findings: step.findings.map((each) => ('task' in each ? { ...each, task: change(each.task) } : each)),
  };
}

/** The steps that work on the plan's own run, and not on a child's. */
export function ownSteps(plan: Plan): Step[] {
  return stepsIn(plan, ({ kind }) => kind !== 'child' && kind !== 'stage');
}

/** The tasks that the user asked for. The review that may follow a writer is not one of them. */
export function tasksOf(plan: Plan): Task[] {
  return stepsIn(plan, ({ kind }) => kind !== 'child')
    .flatMap(tasksIn)
    .filter(({ keptFrom }) => !keptFrom);
}

/** Every agent that the plan may start. */
export function agentsOf(plan: Plan): AgentPlan[] {
  return stepsIn(plan).flatMap((step) => {
    if (step.kind === 'attempt') return crewOf(step);
    const critic = step.kind === 'read' && step.critic ? [step.critic] : [];
    return step.kind === 'judge' ? [step.agent] : [...tasksIn(step), ...critic].map(({ agent }) => agent);
  });
}

export function tasksIn(step: Step): Task[] {
  if (step.kind === 'proof') return step.findings.flatMap((each) => ('task' in each ? each.task : []));
  return step.kind === 'read' ? step.tasks : step.kind === 'attempt' ? [step.task] : [];
}

export function gateCommandsOf(plan: Plan): string[] {
  return [...new Set(stepsIn(plan).flatMap((step) => ('gates' in step ? step.gates.commands : [])))];
}

/** Whether it may write in the user's checkout. A stage may be the user's to write, so a loop counts. */
export function mayWrite(plan: Plan): boolean {
  return plan.kind !== 'queue' && stepsIn(plan).some(({ kind }) => kind === 'attempt' || kind === 'stage');
}

/** A writer's job is an attempt, and a loop has one as a stage. */
export function attemptIn(plan: Step): Attempt | undefined {
  return stepsIn(plan).find((step) => step.kind === 'attempt');
}
