// What the user asks of a slice that has ended.

import { allTold } from '../engine/plan/attempt';
import { isUnderWay, type QueuedSlice, withDependents } from '../model/queue';
import type { Project } from '../runs/project';
import { changeSlice, DROPPED, forgetWork, queueRecord, SHIPPED } from './ledger';
import { meetRequests, note, notesOf, type Request } from './notes';

type Queue = Project & { id: string };

/** The slices that a sitting has yet to build, and those that it has yet to take off the branch. */
export interface Agenda {
  wanted: Set<string>;
  leaving: Set<string>;
}

/** True if there was any request. */
export function takeRequests(queue: Queue, agenda: Agenda): boolean {
  let any = false;
  meetRequests(queue, (request) => {
    any = true;
    const { slices } = queueRecord(queue);
    const slice = slices.find(({ prompt }) => prompt === request.prompt);
    if (!slice) return;
    if (request.kind === 'continue') {
      goOn(queue, slice, request);
      const waited = slices.filter(
        ({ result, beyondMax, dropped }) => result === 'not-started' && !beyondMax && !dropped,
      );
      if (!isUnderWay(slice)) for (const prompt of withDependents(waited, [slice.prompt])) agenda.wanted.add(prompt);
    } else if (!isUnderWay(slice)) {
      agenda.wanted.delete(slice.prompt);
      if (request.kind === 'withdraw') withdraw(queue, slice);
      else if (slice.workCommit) agenda.leaving.add(slice.prompt);
      else if (slice.result === 'parked' || slice.runId) dropWork(queue, slice.prompt);
    }
  });
  return any;
}

function dropWork(queue: Queue, prompt: string): void {
  changeSlice(queue, prompt, DROPPED);
  forgetWork(queue, prompt);
}

/** A slice that was sent back is as it shipped again. Its commit never left the branch. */
function withdraw(queue: Queue, { prompt, result, workCommit }: QueuedSlice): void {
  const { sentBack, asShipped } = notesOf(queue, prompt);
  if (result === 'shipped' || !workCommit || !sentBack || !asShipped) return;
  const { untested, ...shipped } = SHIPPED;
  const unparked = { question: undefined, paused: undefined, toAllow: undefined };
  changeSlice(queue, prompt, { ...shipped, ...unparked, runId: asShipped.runId, base: sentBack.base });
  forgetWork(queue, prompt, { earned: sentBack, told: asShipped.told });
}

function goOn(queue: Queue, slice: QueuedSlice, { told, next, recheck }: Extract<Request, { kind: 'continue' }>): void {
  const { prompt, result, workCommit, base, runId } = slice;
  const notes = notesOf(queue, prompt);
  // A second answer may come when the first has started it. Its words count from the next turn.
  if (isUnderWay(slice)) return void note(queue, prompt, { told: allTold(notes.told, told) });
  if (result === 'shipped' && !next) return;
  const shipped = result === 'shipped' && (notes.earned ?? notes.sentBack);
  const sentBack = shipped &&
    workCommit &&
    base && {
      sentBack: { ...shipped, commit: workCommit, base },
      asShipped: { runId, told: notes.told },
      earned: undefined,
    };
  const unlaid = Boolean(sentBack) || notes.next?.unlaid;
  note(queue, prompt, {
    told: allTold(notes.told, told),
    recheck,
    ...(next && { next: { ...next, unlaid } }),
    ...sentBack,
  });
  const reason = sentBack
    ? 'You sent the slice back. It is waiting for the queue to reach it.'
    : 'The slice has your answer. It is waiting for the queue to reach it.';
  changeSlice(queue, prompt, { result: 'parked', question: undefined, paused: true, reason });
}
