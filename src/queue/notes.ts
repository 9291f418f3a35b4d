// What a queue keeps of each slice beside its record, and what the user asks of a queue that may be running.

import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { TOLD } from '../engine/plan/attempt';
import { TURN } from '../engine/plan/task';
import { namesIn, readStored, requireIfPresent, writeJson } from '../files/json';
import { USAGE } from '../model/agent';
import type { Infer } from '../model/schema';
import { dictionary, optionalFlag, optionalText, text, texts } from '../model/schema';
import type { RunStore } from '../runs/store';
import { keyOf } from '../workspace/pool';

/** Work that has earned `ship`, as a commit on no branch, with all that its close will say. */
const EARNED = v.object({
  commit: text,
  base: text,
  /** The prompt that it was built from, for a base that lacks the file. */
  promptText: optionalText,
  evidence: texts,
  account: v.object({
    summary: optionalText,
    decisions: optionalText,
    notShipped: optionalText,
    lasting: optionalText,
    answers: optionalText,
    followUps: optionalText,
    /** The titles of the findings that its reviews found fixed. */
    settled: v.optional(texts),
  }),
  /** Its gates and its `pre-commit` hook have passed on this very commit. */
  isTested: optionalFlag,
});
export type Earned = Infer<typeof EARNED>;

/** A turn after the first. */
const NEXT_TURN = v.object({
  turn: TURN,
  /** The turn before it, and the run whose start its changes are measured from. */
  after: text,
  measureFrom: text,
  /** The review whose findings it is handed. */
  review: optionalText,
  /** The user has said something in it. */
  said: optionalFlag,
  /** The user has done its work by hand. */
  byUser: optionalFlag,
  /** The slice was sent back, and its work has yet to be laid out in a workspace. */
  unlaid: optionalFlag,
  /** Once it has begun. */
  run: optionalText,
});

const NOTES = v.object({
  told: v.optional(TOLD),
  /** From an earlier release: the untracked paths that making its checkout left there. */
  leftovers: v.optional(texts),
  /** It changed packages for which no install was approved. */
  needsInstall: optionalFlag,
  /** Its last turn is to be checked and reviewed again as it is, since the user has changed what counts. */
  recheck: optionalFlag,
  next: v.optional(NEXT_TURN),
  /** The files in which it was handed conflict markers. */
  conflicts: v.optional(texts),
  earned: v.optional(EARNED),
  /** What it had earned before it was sent back. That work stays on the branch until the new is accepted. */
  sentBack: v.optional(EARNED),
  /** Its last turn then, and what it had been told, for the user who changes their mind. */
  asShipped: v.optional(v.object({ runId: optionalText, told: v.optional(TOLD) })),
  /** By agent session. */
  usage: v.optional(v.record(text, USAGE)),
});
export type Notes = Infer<typeof NOTES>;

const REQUEST = v.variant('kind', [
  v.object({
    kind: v.literal('continue'),
    prompt: text,
    told: TOLD,
    next: v.optional(NEXT_TURN),
    recheck: optionalFlag,
  }),
  v.object({ kind: v.picklist(['drop', 'withdraw']), prompt: text }),
]);
export type Request = Infer<typeof REQUEST>;

interface Queue {
  store: RunStore;
  id: string;
}

export function notesOf({ store, id }: Queue, prompt: string): Notes {
  const advice = `That file records what the writer of ${prompt} was told, and what must not be committed. Restore it, or delete it and drop that slice.`;
  return requireIfPresent(store.path(id, 'queue', `${keyOf(prompt)}.json`), NOTES, advice) ?? {};
}

export function note(queue: Queue, prompt: string, more: Notes): Notes {
  const notes = { ...notesOf(queue, prompt), ...more };
  writeJson(queue.store.path(queue.id, 'queue', `${keyOf(prompt)}.json`), notes);
  return notes;
}

/** A digest of each prompt, as the branch was last given it. */
export function givenPrompts({ store, id }: Queue): Record<string, string> {
  return readStored(store.path(id, 'queue', 'prompts.json'), dictionary(text)) ?? {};
}

export function noteGivenPrompts({ store, id }: Queue, prompts: Record<string, string>): void {
  writeJson(store.path(id, 'queue', 'prompts.json'), prompts);
}

/** Only the runner changes a running queue, so a request is left for it. Answers with the file, which goes when it is met. */
export function leaveRequest({ store, id }: Queue, request: Request): string {
  const file = store.path(id, 'queue', 'requests', `${Date.now()}-${randomUUID()}.json`);
  writeJson(file, request);
  return file;
}

export function meetRequests({ store, id }: Queue, meet: (request: Request) => void): void {
  const folder = store.path(id, 'queue', 'requests');
  for (const name of namesIn(folder).sort()) {
    const request = name.endsWith('.json') ? readStored(join(folder, name), REQUEST) : undefined;
    if (!request) continue;
    meet(request);
    rmSync(join(folder, name), { force: true });
  }
}
