// Where an earlier queue stopped, for running the queue again.

import { isInstalled } from '../../engine/attempt/packages';
import type { PlannedSlice } from '../../engine/plan/queue';
import { findCommit } from '../../git/revisions';
import { type QueueRecord, queuesOf } from '../../history/queues';
import { readRun } from '../../history/read-run';
import type { QueuedSlice } from '../../model/queue';
import type { Installing } from '../../model/site';
import { givenPrompts, notesOf } from '../../queue/notes';
import { standingOf } from '../../queue/standing';
import type { Session } from '../../session/session';
import { lacksOnlyReview } from '../../verdict/queue-review';
import type { Context } from '../setup/context';
import type { Going } from './start-point';
import { openQueue, requireEnded, storedPlan } from './stored';

export interface Earlier {
  record: QueueRecord;
  planned: PlannedSlice[];
  /** Where its branch is, unless the user has deleted it. */
  tip?: string;
  /** The branch goes on from there while it holds a slice that has not landed. Otherwise it starts again. */
  going?: Going;
  /** The shipped slices that the user's branch lacks, in their order on the queue's. */
  unlanded: QueuedSlice[];
}

/** This cockpit's queue that still holds work, if there is one. */
export async function earlierQueue(context: Context, session: Session): Promise<Earlier | undefined> {
  const found = queuesOf(context.store).find(
    ({ queue }) => !queue.isolated && queue.cockpit?.project === session.inTree('.'),
  );
  if (!found) return undefined;
  const record = await openQueue(context, found.id);
  requireEnded(record);
  if (!record.queue.begun) return undefined;
  const tip = await findCommit(context.root, `refs/heads/${record.branch}`);
  const theirs = session.cockpit?.prompts.flatMap(({ file, status }) =>
    status === 'shipped' ? session.inTree(file) : [],
  );
  const unlanded = (await standingOf(context, record)).unlanded.filter(({ prompt }) => !theirs?.includes(prompt));
  const holdsWork = record.slices.some(({ runId, result }) => runId && result !== 'shipped');
  // One that stopped before its first slice still has its branch to use.
  const isUnused = record.slices.every(({ result }) => result !== 'shipped');
  if (!holdsWork && !(tip && (unlanded.length > 0 || isUnused))) return undefined;
  const prompts = givenPrompts({ store: context.store, id: record.id });
  const closed = record.slices.flatMap(({ prompt, result }) => (result === 'shipped' ? prompt : []));
  // What the user has built by hand is not on the branch, and other slices may need it.
  const isOvertaken = record.slices.some(
    ({ prompt, result, outdated }) => result !== 'shipped' && !outdated && theirs?.includes(prompt),
  );
  const isSentBack = record.slices.some(({ result, workCommit }) => workCommit && result !== 'shipped');
  const going =
    tip && (unlanded.length > 0 || isSentBack) && !isOvertaken
      ? { base: record.queue.base, from: tip, prompts, closed }
      : undefined;
  return { record, planned: storedPlan(context, record.id).slices, tip, going, unlanded };
}

/** Whether running the queue takes a parked slice up. One that waits for the user would only fail the same way again. */
export async function goesOn(
  context: Context,
  { id }: QueueRecord,
  slice: QueuedSlice,
  site: Installing,
): Promise<boolean> {
  if (slice.paused || !slice.runId) return true;
  const { next, needsInstall } = notesOf({ store: context.store, id }, slice.prompt);
  if (needsInstall && (slice.toAllow ?? ['package.json']).every((path) => isInstalled(site, path))) return true;
  const run = await readRun(context, slice.runId);
  // The user may have dismissed the findings that parked it, or its reviewer may have failed at the job.
  return (!next || next.run !== undefined) && (run.recommendation === 'ship' || lacksOnlyReview(run));
}
