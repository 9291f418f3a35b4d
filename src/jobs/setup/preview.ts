import { editsBetween } from '../../brief/edits';
import { briefFor, launchFor } from '../../engine/agent/launch';
import type { AgentPlan, Task } from '../../engine/plan/task';
import { mapSteps, mapTasks, tasksOf } from '../../engine/plan/walk';
import type { Confinement } from '../../model/agent';
import { exchangePath } from '../../runs/exchange';
import type { Project } from '../../runs/project';
import type { PreparedJob } from './prepare';

export interface Preview extends AgentPlan {
  role: string;
  confinement: Confinement;
  args: string[];
  brief: string;
}

/** What each agent of a prepared job would be started with. */
export function previewJob(project: Project, { id, plan }: PreparedJob): Preview[] {
  return tasksOf(plan).map((task) => {
    const exchange = exchangePath(id);
    const { args, confinement, writesReport, advice } = launchFor(project, id, task, exchange);
    return {
      ...task.agent,
      role: task.brief.role,
      confinement,
      args,
      brief: briefFor(task, { exchange, writesReport, advice }),
    };
  });
}

/** The job that sends the user's version of the first preview's brief to its agent, or to each of several reviewers. */
export function withEditedBrief(project: Project, job: PreparedJob, text: string): PreparedJob {
  const { id, plan } = job;
  const tasks = tasksOf(plan);
  const composed = previewJob(project, job)[0]?.brief;
  if (!tasks[0] || composed === undefined || composed === text || plan.kind === 'queue') return job;
  const exchange = exchangePath(id);
  const address = { exchange, writesReport: launchFor(project, id, tasks[0], exchange).writesReport };
  const edits = editsBetween(composed, text, exchange);
  const edited = (task: Task) =>
    tasks.includes(task) ? { ...task, edited: { text, address }, brief: { ...task.brief, edits } } : task;
  return { ...job, plan: mapSteps(plan, (step) => mapTasks(step, edited)) };
}
