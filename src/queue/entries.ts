// What a queue's branch holds, as the list that a replay takes.

import { inHistoryOrder } from '../git/commits';
import type { QueueRecord } from '../history/queues';
import type { QueuedSlice } from '../model/queue';
import type { Project } from '../runs/project';
import type { Closing } from './close';
import { type Earned, type Notes, notesOf } from './notes';
import type { Entry } from './replay';

export type OnBranch = QueuedSlice & { workCommit: string; tip: string };

/** A slice that was sent back stays on the branch as it was, until its new work is accepted. */
export function isOnBranch(slice: QueuedSlice): slice is OnBranch {
  return slice.workCommit !== undefined && slice.tip !== undefined;
}

export const commitOf = (entry: Entry): string => ('slice' in entry ? entry.slice.workCommit : entry.prompts);

/** In their order on the branch. */
export async function entriesOf({ root, store }: Project, { id, slices, queue }: QueueRecord): Promise<Entry[]> {
  const entries: Entry[] = [
    ...queue.promptCommits.map((prompts) => ({ prompts })),
    ...slices.filter(isOnBranch).map((slice) => {
      const notes = notesOf({ store, id }, slice.prompt);
      return {
        slice,
        closing: closingOf(slice.logFile ? slice.prompt : undefined, notes, notes.sentBack ?? notes.earned),
      };
    }),
  ];
  const order = await inHistoryOrder(root, entries.map(commitOf));
  return entries.toSorted((a, b) => order.indexOf(commitOf(a)) - order.indexOf(commitOf(b)));
}

export function closingOf(prompt: string | undefined, { told }: Notes, earned?: Earned): Closing {
  const { evidence = [], account = {}, promptText } = earned ?? {};
  return { prompt, rewritten: told?.prompt?.text, evidence, account, promptText };
}
