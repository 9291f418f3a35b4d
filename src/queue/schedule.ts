// Starts each slice once those that it needs are on the branch, a few at a time.

import { abortFacts, type Execution } from '../engine/agent/execution';
import { crewOf } from '../engine/plan/attempt';
import type { QueuePlan } from '../engine/plan/queue';
import { givenTo } from '../engine/workspace/use';
import { settleSlices } from '../history/queues';
import { isUnderWay, type QueuedSlice } from '../model/queue';
import type { Conclusion } from '../model/record';
import { someOf } from '../model/text';
import { limitedUntil } from '../runs/limits';
import { type Style, styleOf } from '../session/commit-message';
import { keepAwake } from './awake';
import { Bench, type Sitting } from './bench';
import { openBranch } from './branch';
import { changeQueue, queueRecord } from './ledger';
import { Allowance, type Stop } from './limits';
import { note, notesOf } from './notes';
import { oneAtATime } from './one-at-a-time';
import { leaveOut } from './rebuild';
import { takeRequests } from './requests';
import { buildSlice } from './slice';

/** How soon an answer that the user gives meanwhile is taken up. */
const LOOK_MS = 250;

type OnEnded = (slice: QueuedSlice) => void;

/** One sitting of a queue. */
export async function runQueue(scope: Execution, plan: QueuePlan, onEnded?: OnEnded): Promise<Conclusion> {
  const { limits, slices: planned } = plan;
  const unopened = await openBranch(scope, plan.opening);
  if (unopened) return unopened;
  const allowance = new Allowance(limits);
  const wanted = new Set(plan.take);
  let given: ReturnType<typeof givenTo> | undefined;
  let style: Promise<Style> | undefined;
  const sitting: Sitting = {
    scope,
    plan,
    allowance,
    wanted,
    leaving: new Set(),
    joining: oneAtATime(),
    given: () => (given ??= givenTo(scope.root)),
    style: () => (style ??= styleOf(scope.root, queueRecord(scope).queue.base)),
  };
  for (const { backend, model } of limits.waitForLimits && planned[0] ? crewOf(planned[0].attempt) : []) {
    const until = limitedUntil(scope.env, backend, model);
    if (until) allowance.limit(backend, until);
  }
  // A slice that was planned anew has the user's latest prompt.
  for (const prompt of plan.take) {
    const { told, earned } = notesOf(scope, prompt);
    if (told?.prompt && !earned) note(scope, prompt, { told: { ...told, prompt: undefined, requirements: undefined } });
  }
  const letSleep = keepAwake(scope.env);
  try {
    await buildAll(sitting, onEnded);
  } finally {
    letSleep();
  }
  await settleSlices(scope, scope.id);
  const cancelled =
    scope.signal.reason === 'cancelled' ? { by: 'user' as const, message: 'You stopped the queue.' } : undefined;
  sumUp(scope, wanted, cancelled ?? allowance.stopped);
  return scope.signal.aborted ? abortFacts(scope) : { outcome: 'reported' };
}

async function buildAll(sitting: Sitting, onEnded?: OnEnded): Promise<void> {
  const { scope, plan, allowance, wanted, leaving } = sitting;
  const running = new Set<Promise<void>>();
  const failures: unknown[] = [];
  let wake = () => {};
  let changed = true;
  const start = (work: Promise<void>) => {
    const followed = work
      .catch((error: unknown) => void failures.push(error))
      .finally(() => {
        running.delete(followed);
        changed = true;
        wake();
      });
    running.add(followed);
  };
  for (;;) {
    changed = takeRequests(scope, sitting) || changed;
    for (const prompt of leaving) start(sitting.joining(() => leaveOut(sitting, prompt)));
    leaving.clear();
    const slices = changed ? queueRecord(scope).slices : [];
    changed = false;
    const shipped = new Set(slices.flatMap(({ prompt, result }) => (result === 'shipped' ? prompt : [])));
    for (const slice of [...wanted].flatMap((name) => slices.find(({ prompt }) => prompt === name) ?? [])) {
      if (running.size >= plan.limits.jobs || scope.signal.aborted || failures.length > 0) break;
      const isReady = !isUnderWay(slice) && slice.needs.every((need) => shipped.has(need));
      const planned = isReady && plan.slices.find(({ prompt }) => prompt === slice.prompt);
      if (!planned || !allowance.allows(slice.runId ? undefined : planned.attempt.task.agent.backend)) continue;
      wanted.delete(slice.prompt);
      const bench = new Bench(sitting, planned);
      start(buildSlice(bench).then(() => onEnded?.(bench.slice)));
    }
    if (running.size === 0) break;
    await new Promise<void>((resolve) => {
      wake = resolve;
      setTimeout(resolve, LOOK_MS).unref();
    });
  }
  if (failures.length > 0 && !scope.signal.aborted) throw failures[0];
}

/** Says of each slice that was not reached why not. */
function sumUp(scope: Execution, unreached: Set<string>, stopped?: Stop): void {
  const { slices } = queueRecord(scope);
  const reasonFor = ({ needs }: QueuedSlice) => {
    const missing = slices.filter(({ prompt, result }) => needs.includes(prompt) && result !== 'shipped');
    if (missing.length > 0) return `It needs ${someOf(missing.map(({ title }) => `"${title}"`))}, which did not ship.`;
    return `The queue stopped before it reached this slice. ${stopped?.message ?? ''}`.trim();
  };
  const told = slices.map((slice) =>
    unreached.has(slice.prompt) && slice.result === 'not-started' && !slice.dropped
      ? { ...slice, reason: reasonFor(slice) }
      : slice,
  );
  const shipped = slices.flatMap(
    ({ result, runId }) => (result === 'shipped' && runId && scope.store.tryRead(runId)) || [],
  );
  scope.store.update(scope.id, {
    slices: told,
    changedFiles: [...new Set(shipped.flatMap((run) => run.changedFiles))],
  });
  changeQueue(scope, { stopped: slices.every(({ result }) => result === 'shipped') ? undefined : stopped });
}
