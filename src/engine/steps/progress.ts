// How far a slice's writer has come, so that a run which is taken up again pays for nothing twice.

import * as v from 'valibot';
import { readStored, writeJson } from '../../files/json';
import { FACTS } from '../../model/record';
import type { Infer } from '../../model/schema';
import { optionalFlag, optionalText, text, texts, time } from '../../model/schema';
import type { RunStore } from '../../runs/store';
import { TASK } from '../plan/task';

const PROGRESS = v.object({
  round: v.optional(
    v.object({ task: v.pick(TASK, ['turn', 'resume']), review: optionalText, afterInstall: optionalFlag }),
  ),
  /** That round's writer has reported. Its report and brief are in the run's folder. */
  reported: v.optional(
    v.object({
      at: time,
      exchange: text,
      facts: v.required(FACTS, ['outcome']),
    }),
  ),
  /** The tree on which its gates last passed. */
  tested: optionalText,
  /** Each change to its packages after which its writer was given a turn that is no round. */
  installsHeard: v.optional(texts),
});
export type Progress = Infer<typeof PROGRESS>;

export function saveProgress(store: RunStore, id: string, more: Progress): void {
  writeJson(store.path(id, 'progress.json'), { ...progressOf(store, id), ...more });
}

export function progressOf(store: RunStore, id: string): Progress {
  return readStored(store.path(id, 'progress.json'), PROGRESS) ?? {};
}
