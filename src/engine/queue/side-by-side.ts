// Starts each slice once those that it needs are on the branch, a few at a time.

import { settleSlices } from '../../history/queues';
import type { QueuedSlice } from '../../model/queue';
import { isUnderWay } from '../../model/queue';
import { someOf } from '../../model/text';
import { limitedUntil } from '../../runs/limits';
import { abortFacts } from '../agent/execution';
import type { StepOf } from '../plan/step';
import { agentsOf, writeOf } from '../plan/walk';
import type { Result, StepScope } from '../steps/scope';
import { givenTo } from '../workspace/use';
import { keepAwake } from './awake';
import { Bench, type Workshop } from './bench';
import { changeQueue, queueRecord } from './ledger';
import { Allowance, type Stop } from './limits';
import { note, notesOf } from './notes';
import { oneAtATime } from './one-at-a-time';
import { takeRequests } from './requests';
import { buildSlice } from './slice';

/** How soon an answer that the user gives meanwhile is taken up. */
const LOOK_MS = 250;

export async function sideBySideStep(scope: StepScope, step: StepOf<'side-by-side'>): Promise<Result> {
  const { site, limits, slices: planned } = step;
  const allowance = new Allowance(limits);
  let given: ReturnType<typeof givenTo> | undefined;
  const shop: Workshop = {
    scope,
    site,
    planned,
    allowance,
    given: () => (given ??= givenTo(scope.root)),
    joining: oneAtATime(),
  };
  for (const { backend, model } of limits.waitForLimits && planned[0] ? agentsOf(planned[0].step) : []) {
    const until = limitedUntil(scope.env, backend, model);
    if (until) allowance.limit(backend, until);
  }
  // A slice that was planned anew has the user's latest prompt.
  for (const prompt of step.take) {
    const { told, earned } = notesOf(scope, prompt);
    if (told?.prompt && !earned) note(scope, prompt, { told: { ...told, prompt: undefined, requirements: undefined } });
  }
  const wanted = new Set(step.take);
  const letSleep = keepAwake(scope.env);
  try {
    await buildAll(shop, wanted, limits.jobs);
  } finally {
    letSleep();
  }
  await settleSlices(scope, scope.id);
  const cancelled =
    scope.signal.reason === 'cancelled' ? { by: 'user' as const, message: 'You stopped it.' } : undefined;
  sumUp(scope, wanted, cancelled ?? allowance.stopped);
  return { conclusion: scope.signal.aborted ? abortFacts(scope) : { outcome: 'reported' } };
}

async function buildAll(shop: Workshop, wanted: Set<string>, jobs: number): Promise<void> {
  const { scope, planned, allowance } = shop;
  const running = new Set<Promise<void>>();
  const failures: unknown[] = [];
  let wake = () => {};
  let changed = true;
  for (;;) {
    changed = takeRequests(scope, wanted) || changed;
    const slices = changed ? queueRecord(scope).slices : [];
    changed = false;
    const onBranch = new Set(slices.flatMap(({ prompt, result }) => (result === 'shipped' ? prompt : [])));
    for (const slice of [...wanted].flatMap((name) => slices.find(({ prompt }) => prompt === name) ?? [])) {
      if (running.size >= jobs || scope.signal.aborted || failures.length > 0) break;
      const isReady = !isUnderWay(slice) && slice.needs.every((need) => onBranch.has(need));
      const plan = isReady && planned.find(({ prompt }) => prompt === slice.prompt);
      if (!plan || !allowance.allows(slice.runId ? undefined : writeOf(plan.step).task.agent.backend)) continue;
      wanted.delete(slice.prompt);
      const building = buildSlice(new Bench(shop, plan))
        .catch((error: unknown) => void failures.push(error))
        .finally(() => {
          running.delete(building);
          changed = true;
          wake();
        });
      running.add(building);
    }
    if (running.size === 0) break;
    await new Promise<void>((resolve) => {
      wake = resolve;
      setTimeout(resolve, LOOK_MS).unref();
    });
  }
  if (failures.length > 0) throw failures[0];
}

/** Says of each slice that was not reached why not. */
function sumUp(scope: StepScope, unreached: Set<string>, stopped?: Stop): void {
  const { slices } = queueRecord(scope);
  const reasonFor = ({ needs }: QueuedSlice) => {
    const missing = slices.filter(({ prompt, result }) => needs.includes(prompt) && result !== 'shipped');
    if (missing.length > 0) return `It needs ${someOf(missing.map(({ title }) => `"${title}"`))}, which did not ship.`;
    return `The queue stopped first. ${stopped?.message ?? ''}`.trim();
  };
  const told = slices.map((slice) =>
    unreached.has(slice.prompt) && slice.result === 'not-started' ? { ...slice, reason: reasonFor(slice) } : slice,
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
