// The queue's branch: putting it at its start, and moving it.

import { abortFacts, type Execution } from '../engine/agent/execution';
import { runChild } from '../engine/interpret';
import type { Opening } from '../engine/plan/queue';
import { git } from '../git/git';
import { checkoutOn } from '../git/landing/branch';
import { findCommit } from '../git/revisions';
import { keepStray, reclaimBranch } from '../history/queue-branch';
import { oldTipsOf, settleSlices } from '../history/queues';
import { CockpitError } from '../model/errors';
import type { QueuedSlice, QueueFacts } from '../model/queue';
import type { Conclusion, RunRecord } from '../model/record';
import { isOnBranch, type OnBranch } from './entries';
import { changeQueue, changeSlice, queueRecord } from './ledger';
import { note, noteGivenPrompts, notesOf } from './notes';

export interface BranchChange extends Partial<Pick<QueueFacts, 'base' | 'promptCommits' | 'begun' | 'strays'>> {
  tip: string;
  /** By prompt. */
  slices: Map<string, Partial<QueuedSlice>>;
  /** A commit that no slice made, and that the branch is about to lose. */
  stray?: string;
}

/** Puts the branch at its start, once the check on that commit has passed. Answers with how the queue ends, if not. */
export async function openBranch(scope: Execution, opening: Opening): Promise<Conclusion | undefined> {
  const record = queueRecord(scope);
  const { branch, queue } = record;
  // Between two sittings only the user can have moved it.
  const found = queue.begun ? await findCommit(scope.root, `refs/heads/${branch}`) : undefined;
  if (found ? found !== queue.movedFrom : !opening.atRest) changeQueue(scope, { tip: found });
  if (opening.atRest) return undefined;
  const facts = { relation: 'gates' as const, asked: 'Run the gates on the starting commit' };
  const check = opening.check && (await runChild(scope, record, facts, opening.check, { checks: [] }));
  const problem = check && problemOf(check);
  if (problem || scope.signal.aborted) await settleSlices(scope, scope.id);
  if (scope.signal.aborted) return abortFacts(scope);
  if (problem) {
    const message = `The queue did not start, since the starting commit fails in a workspace: ${problem}`;
    changeQueue(scope, { stopped: { by: 'base', message } });
    for (const { prompt, result } of queueRecord(scope).slices)
      if (result === 'not-started') changeSlice(scope, prompt, { reason: 'The starting commit fails in a workspace.' });
    return { outcome: 'failed', failure: { message, next: check.failure?.next } };
  }
  const { base, from, start, rejoin } = opening;
  if (from && rejoin) await git(scope.root, ['update-ref', `${oldTipsOf(scope.id)}/${from}`, from]);
  const leaving = queueRecord(scope)
    .slices.filter(isOnBranch)
    .filter(({ prompt, result }) => rejoin && (rejoin.includes(prompt) || result !== 'shipped'));
  await changeBranch(scope, {
    tip: start,
    base,
    begun: true,
    strays: undefined,
    promptCommits: [...(rejoin ? [] : queue.promptCommits), ...(opening.holdsPrompts ? [start] : [])],
    slices: new Map(leaving.map((slice) => [slice.prompt, offBranch(scope, slice)])),
  });
  noteGivenPrompts(scope, opening.prompts);
  return undefined;
}

/** What becomes of a slice that is taken off the branch. It keeps its work commit and its evidence, to join again. */
export function offBranch(scope: Execution, { prompt, result, workCommit, base }: OnBranch): Partial<QueuedSlice> {
  const unjoined = { tip: undefined, workCommit: undefined, sessionId: undefined, logFile: undefined };
  if (result !== 'shipped') return unjoined;
  const { earned } = notesOf(scope, prompt);
  if (earned && base) note(scope, prompt, { earned: { ...earned, commit: workCommit, base, isTested: false } });
  return {
    ...unjoined,
    stage: 'waiting',
    result: 'not-started',
    reason: "The slice is waiting to be added to the queue's branch again.",
  };
}

/**
 * The record says what the branch is, so it changes first, in one write. If a kill leaves the branch where it was,
 * whoever reads the record next moves it.
 */
export async function changeBranch(
  scope: Execution,
  { slices: changes, stray, ...facts }: BranchChange,
): Promise<void> {
  const { root, store } = scope;
  const { branch } = queueRecord(scope);
  changeQueue(scope, await reclaimBranch(root, queueRecord(scope)));
  const movedFrom = queueRecord(scope).queue.tip;
  const holder = movedFrom !== facts.tip && (await checkoutOn(root, branch));
  if (holder)
    throw new CockpitError(
      'busy',
      `${branch} is checked out in ${holder}, so the queue cannot update it. Switch to another branch there.`,
    );
  if (stray) changeQueue(scope, await keepStray(root, queueRecord(scope).queue, stray));
  const before = queueRecord(scope);
  const slices = before.slices.map((slice) => ({ ...slice, ...changes.get(slice.prompt) }));
  store.write({ ...before, slices, queue: { ...before.queue, ...facts, movedFrom } });
  try {
    await git(root, ['update-ref', '-m', 'cockpit queue', `refs/heads/${branch}`, facts.tip, movedFrom ?? '']);
  } catch (error) {
    const now = queueRecord(scope);
    const back = now.slices.map((slice, at) => (changes.has(slice.prompt) && before.slices[at]) || slice);
    store.write({ ...now, slices: back, queue: before.queue });
    throw error;
  }
  changeQueue(scope, { movedFrom: undefined });
}

function problemOf({ gates = [], outcome, failure }: RunRecord): string | undefined {
  const red = gates.filter(({ result }) => result !== 'passed');
  if (red.length === 0) return outcome === 'reported' ? undefined : (failure?.message ?? outcome);
  return [...red.flatMap(({ detail, output }) => [`${detail}.`, output]), failure?.message].filter(Boolean).join('\n');
}
