import { launchFor } from '../../engine/agent/launch';
import { writePlan } from '../../engine/plan/stored-plan';
import { agentsOf, mayWrite, tasksOf } from '../../engine/plan/walk';
import { makePrivateFolder } from '../../files/write';
import { isRunning } from '../../history/recover';
import { lockForWriting } from '../../history/writing-lock';
import { exchangePath } from '../../runs/exchange';
import { takeLock } from '../../runs/lock';
import { markOf } from '../../runs/processes';
import type { Runner } from '../../runs/runner-process';
import { spawnRunner } from '../../runs/runner-process';
import { newRecord } from '../../runs/store';
import { cautionOnce } from './cautions';
import type { Context } from './context';
import { discardJob, type PreparedJob } from './prepare';
import { resumeQueue } from './resume-queue';

/** Starts a prepared job in a detached runner. Answers with the id of the run to follow. */
export async function startJob(context: Context, job: PreparedJob): Promise<string> {
  if (job.resumes) return resumeQueue(context, job, job.resumes);
  const { store, root, git, config } = context;
  const { id, plan } = job;
  const { keepRuns, keepDays } = config.settings;
  let runner: Runner | undefined;
  const abandon = () => {
    runner?.dismiss();
    discardJob(context, id);
  };
  try {
    // A backend that refuses this project does so now, before a run exists.
    for (const task of plan.kind === 'queue' ? [] : tasksOf(plan)) launchFor(context, id, task, exchangePath(id));
    await cautionOnce(
      context,
      agentsOf(plan).map(({ backend }) => backend),
    );
    writePlan(store, id, { tree: { root, git }, plan, retention: { keepRuns, keepDays } });
    if (job.facts.queue) makePrivateFolder(store.path(id, 'queue'));
    runner = await spawnRunner(context, id);
    store.write(newRecord({ ...job.facts, id, job: id, runner: markOf(runner.pid) }));
    if (mayWrite(plan)) await lockForWriting(context, id);
    const twin = job.sameAs ? await takeLock(store, job.sameAs, id, (holder) => isRunning(context, holder)) : id;
    if (twin === id) runner.go();
    else abandon();
    return twin;
  } catch (error) {
    abandon();
    throw error;
  }
}
