// What a writer asked, and what the user then said to it.

import { readStored, writeJson } from '../files/json';
import type { RunRecord } from '../model/record';
import { text } from '../model/schema';
import type { RunStore } from '../runs/store';

const noteOf = (store: RunStore, id: string) => store.path(id, 'notes', 'answer.json');

/** `id` is the turn that the user replies to. */
export function noteAnswer(store: RunStore, id: string, answer: string): void {
  writeJson(noteOf(store, id), answer);
}

export function answerTo(store: RunStore, id: string): string | undefined {
  return readStored(noteOf(store, id), text);
}

/** A blocked run's questions, without the words of its layout. */
export function questionOf({ verdict, sections }: Pick<RunRecord, 'verdict' | 'sections'>): string | undefined {
  if (verdict?.decision !== 'BLOCKED') return undefined;
  const below = sections?.answer.trim() ?? '';
  const whole = below.includes(verdict.line) ? below : `${verdict.line}\n\n${below}`;
  return whole.replace(/^\W*(?:VERDICT\W*)?BLOCKED[\s*_,.:;—–-]*/i, '').trim() || 'It gave no reason.';
}
