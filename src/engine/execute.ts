import { existsSync } from 'node:fs';
import { pruneRuns } from '../history/prune';
import type { Env } from '../model/agent';
import { LiveLog } from '../runs/live-log';
import { projectAt } from '../runs/project';
import { RunStore } from '../runs/store';
import { type Execution, finishing } from './execution';
import { verifyStage } from './gates';
import { judgeStage } from './judging';
import { loopStage } from './looping';
import { opinionsStage } from './opinions';
import type { Plan } from './plan';
import { readPlan } from './stored-plan';
import { writingStage } from './writing';

const PULSE_MS = 250;

/** Runs every stage of a started job. This is the whole life of a runner. */
export async function executeJob(root: string, id: string, env: Env): Promise<void> {
  const store = new RunStore(root, env);
  const log = new LiveLog(store, id);
  const abort = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => abort.abort('interrupted'));
  // A file rather than a signal: it works on every system, and can never reach a process that reused our pid.
  const pulse = () => {
    log.beat();
    if (existsSync(store.path(id, 'cancel'))) abort.abort('cancelled');
  };
  pulse();
  const timer = setInterval(pulse, PULSE_MS).unref();

  await finishing({ store }, id, async () => {
    const { tree, plan, retention } = readPlan(store, id);
    const job: Execution = { ...projectAt(tree, env), id, log, runner: store.read(id).runner, signal: abort.signal };
    await stageOf(job, plan);
    // What cannot be pruned now stays until the next job, and is no fault of this one.
    await pruneRuns(job, retention).catch(console.error);
  });
  clearInterval(timer);
}

function stageOf(job: Execution, plan: Plan): Promise<void> {
  switch (plan.kind) {
    case 'read':
      return opinionsStage(job, job.id, plan);
    case 'judge':
      return judgeStage(job, job.id, plan.agent);
    case 'write':
      return writingStage(job, job.id, plan);
    case 'verify':
      return verifyStage(job, job.id, plan.gates);
    case 'loop':
      return loopStage(job, plan);
  }
}
