// The one interpreter of step trees.

import { isUserInterface } from '../model/file-kinds';
import type { RunRecord } from '../model/record';
import { finishing } from '../runs/finishing';
import { newRecord } from '../runs/store';
import type { Execution } from './agent/execution';
import { openingFacts } from './opening-facts';
import type { Condition, Step } from './plan/step';
import { experimentsStep } from './steps/experiments';
import { gatesStep } from './steps/gates';
import { findingsToJudge, judgeStep } from './steps/judge';
import { proofStep } from './steps/proof';
import { readStep } from './steps/read';
import { reviewDueStep } from './steps/review-due';
import { roundsStep } from './steps/rounds';
import type { Known, Result, StepScope } from './steps/scope';
import { handBackStep, stageStep, sumUpStep } from './steps/stage';
import { writeStep } from './steps/write';

/** Runs a tree on a run whose record exists, and stores what it comes to. */
export async function runTree(execution: Execution, run: RunRecord, tree: Step, known: Known): Promise<void> {
  const { checks = [], conclusion } = await runStep(execution, run, tree, known);
  execution.store.update(run.id, { checks, ...conclusion });
}

function runStep(execution: Execution, run: RunRecord, step: Step, known: Known): Promise<Result> {
  const scope: StepScope = {
    ...execution,
    run,
    known,
    runChild: (facts, tree, more) => runChild(execution, run.id, facts, tree, { ...known, ...more }),
  };
  const runInner = (inner: Step, sofar = known) => runStep(execution, run, inner, sofar);
  switch (step.kind) {
    case 'read':
      return readStep(scope, step);
    case 'write':
      return writeStep(scope, step);
    case 'gates':
      return gatesStep(scope, step);
    case 'experiments':
      return experimentsStep(scope, step);
    case 'review-due':
      return reviewDueStep(scope, step);
    case 'judge':
      return judgeStep(scope, step);
    case 'proof':
      return proofStep(scope, step);
    case 'hand-back':
      return handBackStep(scope, step);
    case 'stage':
      return stageStep(scope, step);
    case 'sum-up':
      return sumUpStep(scope);
    case 'child':
      return scope.runChild({ relation: step.relation }, step.step).then(() => ({}));
    case 'when':
      return CONDITIONS[step.condition](scope) ? runInner(step.step) : Promise.resolve({});
    case 'rounds':
      return roundsStep(scope, step.most, (round) => runInner(step.step, { ...known, round }));
    case 'sequence':
      return inOrder(step.steps, known, runInner);
    case 'together':
      return atOnce(step.steps.map((each) => runInner(each)));
  }
}

const CONDITIONS: Record<Condition, (scope: StepScope) => boolean> = {
  'open-findings': (scope) => {
    const { review } = scope.known;
    return !scope.signal.aborted && review?.outcome === 'reported' && findingsToJudge(scope, review).length > 0;
  },
  'screens-changed': ({ known }) =>
    known.stages?.validate?.subject?.files.some(({ path }) => isUserInterface(path)) ?? false,
};

/** A halt ends its own sequence, and no other. */
async function inOrder(
  steps: Step[],
  known: Known,
  run: (step: Step, known: Known) => Promise<Result>,
): Promise<Result> {
  let sofar: Result = {};
  for (const step of steps) {
    const { halted, ...result } = await run(step, combined(known, sofar));
    sofar = combined(sofar, result);
    if (halted) break;
  }
  return sofar;
}

/** Waits for all, so that nothing is left running behind one that throws. */
async function atOnce(running: Promise<Result>[]): Promise<Result> {
  await Promise.allSettled(running);
  return (await Promise.all(running)).reduce(combined, {});
}

function combined(earlier: Result, later: Result): Known {
  const kept = earlier.checks?.filter(({ name }) => !later.replaces?.includes(name)) ?? [];
  return { ...earlier, ...later, checks: [...kept, ...(later.checks ?? [])] };
}

function runChild(
  execution: Execution,
  parent: string,
  facts: Partial<RunRecord>,
  tree: Step,
  { frozen, asks, review, author, earlier, stages }: Known,
): Promise<RunRecord> {
  const { store, runner } = execution;
  const known: Known = { checks: [], frozen, asks, review, author, earlier, stages };
  const opening = { ...openingFacts(execution, tree, known), ...facts };
  const run = store.write(newRecord({ ...opening, id: store.reserve(parent), job: execution.id, runner }));
  return finishing(store, run.id, () => runTree(execution, run, tree, known));
}
