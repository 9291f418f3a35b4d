import * as v from 'valibot';
import type { Infer } from './schema';
import { text } from './schema';
import { oneLine } from './text';

/** Something that a brief lists by id, as `- C1: text`, and that the report has to answer by that id. */
export const ASKED_ITEM = v.object({ id: text, text });
export type AskedItem = Infer<typeof ASKED_ITEM>;

/** Its name in a few words: what stands before its colon. */
export function labelOf(item: AskedItem): string {
  return oneLine(item.text.split(': ', 1)[0] ?? '', 80);
}
