import * as v from 'valibot';
import type { Infer } from './schema';
import { optionalFlag, text, time } from './schema';

/** A slice of a queue that has reached a branch of the user's. */
export const LANDED_SLICE = v.object({
  prompt: text,
  /** That branch, and its commit once the slice had arrived. */
  into: text,
  commit: text,
  at: time,
  /** The `after_close` command has yet to run for it. */
  owesAfterClose: optionalFlag,
  /** Its prompt shipped there by hand or in an earlier version, so the branch lacks the queue's work. */
  isLeftOut: optionalFlag,
});
export type LandedSlice = Infer<typeof LANDED_SLICE>;
