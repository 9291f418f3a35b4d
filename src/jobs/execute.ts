import { existsSync } from 'node:fs';
import type { Execution } from '../engine/agent/execution';
import { runTree } from '../engine/interpret';
import { readPlan } from '../engine/plan/stored-plan';
import type { Known } from '../engine/steps/scope';
import { asksOf } from '../evidence/experiments/asks';
import { pruneRuns } from '../history/prune';
import type { Env } from '../model/agent';
import type { QueuedSlice } from '../model/queue';
import type { RunRecord } from '../model/record';
import { runQueue } from '../queue/schedule';
import { finishing } from '../runs/finishing';
import { LiveLog } from '../runs/live-log';
import { parentOf, RunStore } from '../runs/store';
import { notify } from './notify';

const PULSE_MS = 250;

/** Runs a started job's plan. This is the whole life of a runner. */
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

  let tellEnd: (() => Promise<void>) | undefined;
  await finishing(store, id, async () => {
    const { tree, plan, retention } = readPlan({ store, root }, id);
    const run = store.read(id);
    const execution: Execution = { ...tree, store, env, id, log, runner: run.runner, signal: abort.signal };
    if (plan.kind === 'queue') {
      const tell = (parked?: QueuedSlice) => notify({ ...tree, store, env, wording: 'terminal' }, id, parked);
      // A sitting that only drops a slice is the user's own doing, and is over at once.
      if (!plan.opening.atRest) tellEnd = tell;
      let isTold = false;
      const onEnded = (slice: QueuedSlice) => {
        tellEnd = tell;
        if (isTold || slice.result !== 'parked' || slice.paused) return;
        isTold = true;
        void tell(slice);
      };
      store.update(id, await runQueue(execution, plan, onEnded));
    } else await runTree(execution, run, plan, knownAtStart(store, run));
    // What cannot be pruned now stays until the next job, and is no fault of this one.
    await pruneRuns(execution, retention).catch(console.error);
  });
  clearInterval(timer);
  await tellEnd?.();
}

function knownAtStart(store: RunStore, { id, subject, frozenIn, author, follows }: RunRecord): Known {
  const parent = parentOf(id);
  const above = parent === undefined ? undefined : store.read(parent);
  return {
    checks: [],
    frozen: subject && { subject, frozenIn: frozenIn ?? id },
    review: above,
    asks: asksOf(above?.checks ?? []),
    author,
    earlier: follows,
  };
}
