import * as v from 'valibot';
import type { Infer } from './schema';
import { text } from './schema';

export const CRITICAL_RULE = v.object({
  id: text,
  text,
  layer: v.picklist(['user', 'parent', 'project']),
  /** Absolute. */
  file: text,
  line: v.number(),
});
export type CriticalRule = Infer<typeof CRITICAL_RULE>;
