// Plan slices, with a second opinion where another vendor is set up.

import { backendById } from '../backends';
import type { AgentPlan } from '../engine/plan/task';
import { mapSteps, tasksOf } from '../engine/plan/walk';
import { fillTemplate } from '../files/shipped';
import { digest } from '../git/disk';
import { preparePlanSlices } from './plan-slices';
import type { ReviewRequest } from './review';
import { chooseAgent, knownAgent, routeFor } from './setup/choose-agent';
import type { Context } from './setup/context';
import type { PreparedJob } from './setup/prepare';
import { discardJob } from './setup/prepare';
import { modelOfAlias } from './setup/programs';

export interface PlanRequest extends Omit<ReviewRequest, 'target' | 'role' | 'extend'> {
  /** A backend, or `off`. */
  reviewer?: string;
}

export async function preparePlan(
  context: Context,
  goal: string,
  { reviewer, ...request }: PlanRequest = {},
): Promise<PreparedJob> {
  const job = await preparePlanSlices(context, goal, request);
  const [planner] = tasksOf(job.plan);
  if (!planner || job.plan.kind === 'queue') return job;
  try {
    const agent = await criticOf(context, planner.agent.backend, reviewer, request.timeoutSeconds);
    const told = (name: string) => fillTemplate(`brief/plan-${name}.md`).trim();
    const objective = 'Come back with the faults of the plan in part 4, which is to reach this goal:';
    const critic = agent && {
      agent,
      brief: { ...planner.brief, role: 'question' as const, objective, where: [told('opinion')] },
    };
    const tasks = [{ ...planner, brief: { ...planner.brief, where: [...planner.brief.where, told('doubts')] } }];
    const plan = mapSteps(job.plan, (step) => (step.kind === 'read' ? { ...step, tasks, critic } : step));
    return { ...job, plan, sameAs: job.sameAs && `same-${digest(JSON.stringify(plan), 16)}` };
  } catch (error) {
    discardJob(context, job.id);
    throw error;
  }
}

/** Whoever reviews, or else whoever writes, if that is not the planner's vendor. */
async function criticOf(
  context: Context,
  planner: string,
  named?: string,
  timeoutSeconds?: number,
): Promise<AgentPlan | undefined> {
  if (named?.toLowerCase() === 'off') return undefined;
  const wanted = { role: 'question' as const, timeoutSeconds };
  if (named !== undefined) return chooseAgent(context, { ...wanted, backend: named, task: 'Review the plan' });
  const routes = (['code-review', 'implement'] as const).map((role) => routeFor(context, { role }));
  const other = routes.flatMap((each) => (each.kind === 'run' && each.backend !== planner ? each : []))[0];
  if (!other) return undefined;
  const model = modelOfAlias(backendById(other.backend), other.model, context);
  return knownAgent(context, { ...wanted, backend: other.backend, model, because: other.reason }).agent;
}
