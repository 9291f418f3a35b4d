import { editsBetween } from '../../brief/edits';
import { briefFor, launchFor } from '../../engine/agent/launch';
import type { AgentPlan } from '../../engine/plan/task';
import { tasksOf } from '../../engine/plan/walk';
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

/** Sends the user's version of the first preview's brief to the job's agent, or to each of several reviewers. */
export function useEditedBrief(project: Project, job: PreparedJob, text: string): void {
  const { id, plan } = job;
  const tasks = tasksOf(plan);
  const composed = previewJob(project, job)[0]?.brief;
  if (!tasks[0] || composed === undefined || composed === text) return;
  const exchange = exchangePath(id);
  const address = { exchange, writesReport: launchFor(project, id, tasks[0], exchange).writesReport };
  const edits = editsBetween(composed, text, exchange);
  for (const task of tasks) Object.assign(task, { edited: { text, address }, brief: { ...task.brief, edits } });
}
