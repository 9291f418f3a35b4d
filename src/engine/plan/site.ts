import * as v from 'valibot';
import type { Infer } from '../../model/schema';
import { optionalFlag, optionalText, text, texts, time } from '../../model/schema';

/** How a checkout of our own is made fit to work in. Paths are relative to the working tree. */
export const SITE = v.object({
  /** Where the set-up command runs. */
  folder: text,
  setup: optionalText,
  /** The project's dependency folders that it uses in place of its own. */
  borrowed: texts,
  /** The ignored files that `.worktreeinclude` names. */
  included: texts,
  /** Its gates and hooks have the host's network. */
  network: optionalFlag,
  timeoutSeconds: v.number(),
});
export type Site = Infer<typeof SITE>;

export const LIMITS = v.object({
  jobs: v.number(),
  until: v.optional(time),
  maxTokens: v.optional(v.number()),
  waitForLimits: optionalFlag,
});
export type Limits = Infer<typeof LIMITS>;
