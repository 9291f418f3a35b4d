import * as v from 'valibot';
import type { Infer } from '../../model/schema';
import { optionalFlag, time } from '../../model/schema';

export const LIMITS = v.object({
  jobs: v.number(),
  until: v.optional(time),
  maxTokens: v.optional(v.number()),
  waitForLimits: optionalFlag,
});
export type Limits = Infer<typeof LIMITS>;
