// What the user asks of a parked slice.

import { isUnderWay } from '../../model/queue';
import type { Project } from '../../runs/project';
import { changeSlice, dropWork, queueRecord } from './ledger';
import { meetRequests, note, notesOf, type Request } from './notes';

type Queue = Project & { id: string };

/** Adds each slice that was answered to those `wanted`, with all that waited for it. True if there was any request. */
export function takeRequests(queue: Queue, wanted: Set<string>): boolean {
  let any = false;
  meetRequests(queue, (request) => {
    any = true;
    const { slices } = queueRecord(queue);
    const slice = slices.find(({ prompt }) => prompt === request.prompt);
    if (!slice || slice.result === 'shipped') return;
    if (request.kind === 'drop') {
      if (!isUnderWay(slice) && slice.result === 'parked') dropWork(queue, slice.prompt);
      wanted.delete(slice.prompt);
      return;
    }
    // A second answer may come when the first has started it. Its words count from the next turn.
    keepAnswer(queue, isUnderWay(slice) ? { ...request, next: undefined } : request);
    if (isUnderWay(slice)) return;
    const freed = new Set([slice.prompt]);
    for (const prompt of freed)
      for (const other of slices)
        if (other.needs.includes(prompt) && other.result === 'not-started' && !other.beyondMax) freed.add(other.prompt);
    for (const prompt of freed) wanted.add(prompt);
    changeSlice(queue, slice.prompt, {
      question: undefined,
      paused: true,
      reason: 'It has your answer, and waits its turn.',
    });
  });
  return any;
}

function keepAnswer(queue: Queue, { prompt, told, next, recheck }: Extract<Request, { kind: 'continue' }>): void {
  const before = notesOf(queue, prompt).told;
  const both = (key: 'later' | 'allow' | 'commands') => [...new Set([...(before?.[key] ?? []), ...told[key]])];
  const all = { ...before, ...told, later: both('later'), allow: both('allow'), commands: both('commands') };
  note(queue, prompt, { told: all, recheck, ...(next && { next }) });
}
