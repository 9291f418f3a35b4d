// The one interpreter of step trees.

import { isUserInterface } from '../model/file-kinds';
import type { RunRecord } from '../model/record';
import { finishing } from '../runs/finishing';
import { newRecord } from '../runs/store';
import { openingFacts } from './opening-facts';
import type { Condition, Step } from './plan/step';
import { openBranchStep } from './queue/branch';
import { sideBySideStep } from './queue/side-by-side';
import { experimentsStep } from './steps/experiments';
import { gatesStep } from './steps/gates';
import { findingsToJudge, judgeStep } from './steps/judge';
import { proofStep } from './steps/proof';
import { readStep } from './steps/read';
import { reviewDueStep } from './steps/review-due';
import { roundsStep } from './steps/rounds';
import type { Known, Result, StepScope, Workplace } from './steps/scope';
import { handBackStep, stageStep, sumUpStep } from './steps/stage';
import { inCheckoutStep } from './steps/trial';
import { writeStep } from './steps/write';

/** Runs a tree on a run whose record exists, and stores what it comes to. */
export async function runTree(execution: Workplace, run: RunRecord, tree: Step, known: Known): Promise<void> {
  const { checks = [], conclusion } = await runStep(execution, run, tree, known);
  execution.store.update(run.id, { checks, ...conclusion });
}

async function runStep(execution: Workplace, run: RunRecord, step: Step, known: Known): Promise<Result> {
  await execution.overseer?.entering(step);
  const scope: StepScope = {
    ...execution,
    run,
    known,
    runChild: (facts, tree, more) => runChild(execution, run, facts, tree, { ...known, ...more }),
    runTree,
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
    case 'in-checkout':
      return inCheckoutStep(scope, step);
    case 'open-branch':
      return openBranchStep(scope, step);
    case 'side-by-side':
      return sideBySideStep(scope, step);
    case 'child':
      return scope.runChild({ relation: step.relation }, step.step).then(() => ({}));
    case 'when':
      return CONDITIONS[step.condition](scope) ? runInner(step.step) : Promise.resolve({});
    case 'rounds':
      return roundsStep(scope, step.most, (round) =>
        runInner(step.step, round ? { ...known, round, resumed: undefined } : known),
      );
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
  'audit-due': ({ known }) => Boolean(known.auditDue),
  'no-audit-due': ({ known }) => !known.auditDue,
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

async function runChild(
  execution: Workplace,
  parent: RunRecord,
  facts: Partial<RunRecord>,
  tree: Step,
  { frozen, asks, review, author, earlier, stages }: Known,
): Promise<RunRecord> {
  const { store, runner } = execution;
  const known: Known = { checks: [], frozen, asks, review, author, earlier, stages };
  const opening = {
    ...openingFacts(execution, tree, known),
    checkout: parent.checkout,
    ofSlice: parent.ofSlice,
    ...facts,
  };
  const run = store.write(newRecord({ ...opening, id: store.reserve(parent.id), job: execution.id, runner }));
  const ended = await finishing(store, run.id, () => runTree(execution, run, tree, known));
  execution.overseer?.spent(ended);
  return ended;
}
