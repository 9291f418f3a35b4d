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

/** A must-have, do-not or verify item of a prompt. Only the last kind may be left to a person. */
export const REQUIREMENT = v.object({ ...ASKED_ITEM.entries, kind: v.picklist(['must', 'do-not', 'verify']) });
export type Requirement = Infer<typeof REQUIREMENT>;

/** How a requirement starts that is the user's comment on a line. */
export const COMMENT = "The user's comment on ";

export const ANSWERED_REQUIREMENT = v.object({
  ...REQUIREMENT.entries,
  answer: v.picklist(['done', 'not done', 'needs a person', 'no answer']),
  note: text,
});
export type AnsweredRequirement = Infer<typeof ANSWERED_REQUIREMENT>;
