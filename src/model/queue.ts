// What the record of a queue run holds beside the facts of any run.

import * as v from 'valibot';
import type { Infer } from './schema';
import { optionalFlag, optionalText, text, texts, time } from './schema';

const SLICE_STAGE = v.picklist([
  'waiting',
  'setting-up',
  'writing',
  'gates',
  'review',
  // A backend's usage limit has yet to lift, or its outage to pass.
  'limited',
  'joining',
  'done',
]);
export type SliceStage = Infer<typeof SLICE_STAGE>;

export const QUEUED_SLICE = v.object({
  /** Its path in the working tree, which names the slice. For a typed task, the task's title. */
  prompt: text,
  title: text,
  /** The slices that must be on the branch before it starts. */
  needs: texts,
  stage: SLICE_STAGE,
  /** A slice that is under way is `not-started` until it has ended one way or the other. */
  result: v.picklist(['shipped', 'parked', 'not-started']),
  reason: text,
  /** What its writer asks the user. */
  question: optionalText,
  /** Its latest turn: a child of the queue's run. */
  runId: optionalText,
  /** It was parked by a limit, a crash or an outside failure, so running the queue again takes it up. */
  paused: optionalFlag,
  /** The paths of which the user must allow some or all before it can go on. */
  toAllow: v.optional(texts),
  /** The user gave up its work. */
  dropped: optionalFlag,
  /** The user has since shipped or removed its prompt, so only its checkout is left. */
  outdated: optionalFlag,
  /** It lies beyond the number of slices that the user asked for. */
  beyondMax: optionalFlag,
  /** The folder that holds its work, until that is on the branch. */
  checkout: optionalText,
  /** The commit that its work starts from. */
  base: optionalText,
  /** Its two commits on the branch, also while it is sent back. `tip` is the close, or the work if nothing is closed. */
  workCommit: optionalText,
  tip: optionalText,
  /** It was replayed, and the gates ran only on a later slice. */
  untested: optionalFlag,
  sessionId: optionalText,
  /** Relative to the cockpit's project. */
  logFile: optionalText,
  startedAt: v.optional(time),
  endedAt: v.optional(time),
  /** Over all its turns and their reviews. */
  milliseconds: v.optional(v.number()),
  tokens: v.optional(v.number()),
  /** A turn that failed gave no count, so it has used more than `tokens`. */
  tokensUnknown: optionalFlag,
});
export type QueuedSlice = Infer<typeof QUEUED_SLICE>;

export const QUEUE_FACTS = v.object({
  /** The user's commit that the branch starts from, and their branch at the time. */
  base: text,
  from: optionalText,
  /** Where the cockpit's project lies in the working tree, and the cockpit's folder in that. */
  cockpit: v.optional(v.object({ project: text, folder: text })),
  /** The commits on the branch that hold prompts which the user had not committed. */
  promptCommits: texts,
  /** Where the queue last put its branch. */
  tip: optionalText,
  /** Where it was before, while it is being moved. */
  movedFrom: optionalText,
  /** The branches that hold what something else put on the queue's while it ran. */
  strays: v.optional(texts),
  /** The check on the base has passed, and the branch exists. */
  begun: optionalFlag,
  /** One slice, asked for by itself. Running the queue never takes it up. */
  isolated: optionalFlag,
  /** The branch and the checkouts are gone. */
  discarded: optionalFlag,
  /** Why it ended with slices left that it could have built. */
  stopped: v.optional(
    v.object({ by: v.picklist(['base', 'time', 'tokens', 'usage-limit', 'failures', 'user']), message: text }),
  ),
});
export type QueueFacts = Infer<typeof QUEUE_FACTS>;

export const WAITING = 'It waits its turn.';

export function isUnderWay({ stage }: QueuedSlice): boolean {
  return stage !== 'waiting' && stage !== 'done';
}

interface InWorkspace {
  ofSlice?: string;
  checkout?: string;
}

/** An earlier release named no slice in a run, and gave each a checkout of its own. */
export function isOfSameSlice(one?: InWorkspace, other?: InWorkspace): boolean {
  return one?.ofSlice && other?.ofSlice ? one.ofSlice === other.ofSlice : one?.checkout === other?.checkout;
}

/** These slices, and all that need one of them, however indirectly. */
export function withDependents(slices: QueuedSlice[], prompts: string[]): string[] {
  const all = new Set(prompts);
  for (const prompt of all) for (const each of slices) if (each.needs.includes(prompt)) all.add(each.prompt);
  return [...all];
}
