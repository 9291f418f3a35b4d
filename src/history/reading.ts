// How far the user has read a queue's work, and their comments on it that have yet to be sent.

import * as v from 'valibot';
import { requireIfPresent, writeJson } from '../files/json';
import type { QueuedSlice } from '../model/queue';
import type { Infer } from '../model/schema';
import { dictionary, optionalFlag, text } from '../model/schema';
import type { RunStore } from '../runs/store';

const LINE_COMMENT = v.object({
  id: text,
  /** The slice, and its commit as the user saw it. */
  prompt: text,
  commit: text,
  file: text,
  line: v.number(),
  /** The line is one that the slice removed. */
  oldSide: optionalFlag,
  quote: text,
  text,
});
export type LineComment = Infer<typeof LINE_COMMENT>;

const READING = v.object({
  comments: v.array(LINE_COMMENT),
  /** By prompt: the slice's turn and commit when the user last looked, and whether they marked it as read. */
  seen: dictionary(v.object({ runId: text, commit: text, isRead: optionalFlag })),
});
export type NightReading = Infer<typeof READING>;

export function nightReadingOf(store: RunStore, id: string): NightReading {
  const advice = 'That file holds your unsent comments. Correct it, or delete it to start afresh.';
  return requireIfPresent(store.path(id, 'reading.json'), READING, advice) ?? { comments: [], seen: {} };
}

export function changeReading(store: RunStore, id: string, change: (now: NightReading) => Partial<NightReading>): void {
  const now = nightReadingOf(store, id);
  writeJson(store.path(id, 'reading.json'), { ...now, ...change(now) });
  store.announce();
}

export function markSeen(store: RunStore, id: string, slices: QueuedSlice[], isRead?: boolean): void {
  const marks = slices.flatMap(({ prompt, runId, workCommit: commit }) =>
    runId && commit ? [[prompt, { runId, commit, isRead }]] : [],
  );
  changeReading(store, id, ({ seen }) => ({ seen: { ...seen, ...Object.fromEntries(marks) } }));
}

/** `changed`: it has had another turn since the user looked. */
export function readStateOf({ seen }: NightReading, { prompt, runId }: Pick<QueuedSlice, 'prompt' | 'runId'>) {
  const mark = Object.hasOwn(seen, prompt) ? seen[prompt] : undefined;
  if (!mark) return 'new';
  return mark.runId !== runId ? 'changed' : mark.isRead ? 'read' : 'seen';
}
