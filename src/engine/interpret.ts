// The one interpreter of step trees.

import { isUserInterface } from '../model/file-kinds';
import type { RunFacts, RunRecord } from '../model/record';
import { finishing } from '../runs/finishing';
import { newRecord } from '../runs/store';
import { attemptStep } from './attempt/attempt';
import { openingFacts } from './opening-facts';
import type { Condition, Step } from './plan/step';
import { experimentsStep } from './steps/experiments';
import { gatesStep } from './steps/gates';
import { type Act, atOnce, inOrder } from './steps/in-order';
import { findingsToJudge, judgeStep } from './steps/judge';
import { planWithOpinion } from './steps/plan-opinion';
import { proofStep } from './steps/proof';
import { readStep } from './steps/read';
import type { Known, Result, StepScope, Workplace } from './steps/scope';
import { handBackStep, stageStep, sumUpStep } from './steps/stage';
import { trialStep } from './steps/trial';

/** Runs a tree on a run whose record exists, and stores what it comes to. */
export async function runTree(execution: Workplace, run: RunRecord, tree: Step, known: Known): Promise<void> {
  const { checks = [], conclusion } = await runStep(execution, run, tree, known);
  execution.store.update(run.id, { checks, ...conclusion });
}

async function runStep(execution: Workplace, run: RunRecord, step: Step, known: Known): Promise<Result> {
  const scope: StepScope = {
    ...execution,
    run,
    known,
    runChild: (facts, tree, more) => runChild(execution, run, facts, tree, { ...known, ...more }),
  };
  const act =
    (inner: Step): Act =>
    (now) =>
      runStep(execution, run, inner, now.known);
  switch (step.kind) {
    case 'read':
      return step.critic ? planWithOpinion(scope, step, step.critic) : readStep(scope, step);
    case 'attempt':
      return attemptStep(scope, step);
    case 'gates':
      return gatesStep(scope, step);
    case 'experiments':
      return experimentsStep(scope, step);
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
    case 'trial':
      return trialStep(scope, step);
    case 'child':
      return scope.runChild({ relation: step.relation }, step.step).then(() => ({}));
    case 'when':
      return CONDITIONS[step.condition](scope) ? act(step.step)(scope) : {};
    case 'sequence':
      return inOrder(scope, step.steps.map(act));
    case 'together':
      return atOnce(scope, step.steps.map(act));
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

/** Its failure is its own record's, and never the parent's. */
export async function runChild(
  execution: Workplace,
  parent: RunRecord,
  facts: RunFacts,
  tree: Step,
  { frozen, asks, writer, review, author, earlier, stages }: Known,
): Promise<RunRecord> {
  const { store, runner } = execution;
  const known: Known = { checks: [], frozen, asks, writer, review, author, earlier, stages };
  const opening = {
    ...openingFacts(execution, tree, known),
    checkout: parent.checkout,
    ofSlice: parent.ofSlice,
    ...facts,
  };
  const run = store.write(newRecord({ ...opening, id: store.reserve(parent.id), job: execution.id, runner }));
  const ended = await finishing(store, run.id, () => runTree(execution, run, tree, known));
  execution.away?.spent(ended);
  return ended;
}
