// A sitting of a queue, with every route and consent settled.

import * as v from 'valibot';
import type { Infer } from '../../model/schema';
import { dictionary, optionalFlag, optionalText, text, texts, time } from '../../model/schema';
import { SITE } from '../../model/site';
import { ATTEMPT } from './attempt';
import { TRIAL } from './step';

const LIMITS = v.object({
  jobs: v.number(),
  max: v.optional(v.number()),
  until: v.optional(time),
  maxTokens: v.optional(v.number()),
  waitForLimits: optionalFlag,
});
export type Limits = Infer<typeof LIMITS>;

/** Where the branch starts. */
const OPENING = v.object({
  /** The user's commit, where the branch is now if it exists, and where it is to be. */
  base: text,
  from: optionalText,
  start: text,
  /** `start` is a commit of the user's uncommitted prompts. */
  holdsPrompts: optionalFlag,
  /** A digest of each prompt, as `start` holds it. */
  prompts: dictionary(text),
  /** The branch starts again from the user's commit, and these shipped slices join it again. */
  rejoin: v.optional(texts),
  /** No agent starts unless this passes. */
  check: v.optional(TRIAL),
  /** The branch stays as it is, unchecked: this sitting only goes on with what was confirmed before. */
  atRest: optionalFlag,
});
export type Opening = Infer<typeof OPENING>;

const PLANNED_SLICE = v.object({
  prompt: text,
  asked: text,
  /** It is a prompt of the cockpit, and so is closed. */
  inCockpit: optionalFlag,
  /** As it would run in the user's checkout. */
  attempt: ATTEMPT,
});
export type PlannedSlice = Infer<typeof PLANNED_SLICE>;

export const QUEUE_PLAN = v.object({
  kind: v.literal('queue'),
  opening: OPENING,
  site: SITE,
  limits: LIMITS,
  slices: v.array(PLANNED_SLICE),
  /** The slices that this sitting builds. */
  take: texts,
});
export type QueuePlan = Infer<typeof QUEUE_PLAN>;

/** The gates of all these slices, in one plan. */
export function gatesOfAll(slices: PlannedSlice[]) {
  const [first] = slices;
  const commands = [...new Set(slices.flatMap(({ attempt }) => attempt.gates.commands))];
  // In a workspace they run the writer's code whatever their scripts say, and `gates-intact` tells when one was changed.
  return first && { ...first.attempt.gates, approved: {}, commands };
}
