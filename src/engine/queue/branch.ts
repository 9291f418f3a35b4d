// The queue's branch: putting it at its start, and moving it.

import { git } from '../../git/git';
import { checkoutOn } from '../../git/landing/branch';
import { findCommit } from '../../git/revisions';
import { oldTipsOf, settleSlices } from '../../history/queues';
import { CockpitError } from '../../model/errors';
import type { RunRecord } from '../../model/record';
import type { Execution } from '../agent/execution';
import { abortFacts } from '../agent/execution';
import type { StepOf } from '../plan/step';
import type { Result, StepScope } from '../steps/scope';
import { changeQueue, changeSlice, queueRecord, sliceIn } from './ledger';
import { note, noteGivenPrompts, notesOf } from './notes';

/** Puts the queue's branch at its start, once the check on that commit has passed. */
export async function openBranchStep(scope: StepScope, step: StepOf<'open-branch'>): Promise<Result> {
  const { branch, queue } = queueRecord(scope);
  // Between two sittings only the user can have moved it.
  changeQueue(scope, {
    tip: queue.begun ? ((await findCommit(scope.root, `refs/heads/${branch}`)) ?? queue.tip) : undefined,
  });
  if (step.atRest) return {};
  const check = step.check && (await scope.runChild({ relation: 'gates', asked: 'Check the base' }, step.check));
  const problem = check && problemOf(check);
  if (problem || scope.signal.aborted) await settleSlices(scope, scope.id);
  if (scope.signal.aborted) return { halted: true, conclusion: abortFacts(scope) };
  if (problem) {
    const message = `The queue did not start, since the base is red in a workspace: ${problem}`;
    changeQueue(scope, { stopped: { by: 'base', message } });
    for (const { prompt, result } of queueRecord(scope).slices)
      if (result === 'not-started') changeSlice(scope, prompt, { reason: 'The base is red.' });
    const next = check.failure?.next;
    return { halted: true, conclusion: { outcome: 'failed', failure: { message, next } } };
  }
  const { base, from, start, rejoin } = step;
  if (from !== start) await requireMovable(scope, branch);
  if (from && rejoin?.length) await git(scope.root, ['update-ref', `${oldTipsOf(scope.id)}/${from}`, from]);
  for (const prompt of rejoin ?? []) takeOffBranch(scope, prompt);
  const promptCommits = [...(rejoin ? [] : queue.promptCommits), ...(step.holdsPrompts ? [start] : [])];
  // Stored first, so that a crash leaves no branch that no queue knows of.
  changeQueue(scope, { begun: true, base, promptCommits, tip: undefined, strays: undefined });
  if (from !== start) await moveBranch(scope, branch, start, from);
  changeQueue(scope, { tip: start });
  noteGivenPrompts(scope, step.prompts);
  return {};
}

/** It keeps its work commit and its evidence, with which it joins again. */
function takeOffBranch(scope: StepScope, prompt: string): void {
  const { workCommit, base } = sliceIn(scope, prompt);
  const { earned } = notesOf(scope, prompt);
  if (earned && workCommit && base) note(scope, prompt, { earned: { ...earned, commit: workCommit, base } });
  const unjoined = { tip: undefined, workCommit: undefined, sessionId: undefined, logFile: undefined };
  changeSlice(scope, prompt, {
    ...unjoined,
    stage: 'waiting',
    result: 'not-started',
    reason: 'It is to join the branch again.',
  });
}

async function requireMovable({ root }: Execution, branch: string): Promise<void> {
  const checkout = await checkoutOn(root, branch);
  if (checkout)
    throw new CockpitError(
      'busy',
      `${branch} is checked out in ${checkout}, so it cannot move. Switch to another branch there.`,
    );
}

/** Only if it still is at `from`, or does not exist when that is undefined. */
export async function moveBranch(execution: Execution, branch: string, to: string, from?: string): Promise<void> {
  await requireMovable(execution, branch);
  await git(execution.root, ['update-ref', '-m', 'cockpit queue', `refs/heads/${branch}`, to, from ?? '']);
}

function problemOf({ gates = [], outcome, failure }: RunRecord): string | undefined {
  const red = gates.filter(({ result }) => result !== 'passed');
  if (red.length === 0) return outcome === 'reported' ? undefined : (failure?.message ?? outcome);
  return [...red.flatMap(({ detail, output }) => [`${detail}.`, output]), failure?.message].filter(Boolean).join('\n');
}
