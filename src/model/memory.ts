import * as v from 'valibot';
import type { Infer } from './schema';
import { optionalText, texts } from './schema';
import { oneLine } from './text';

const LIST = v.object({
  /** The newest first. */
  items: texts,
  /** Where all of them are, and how many have been left out here. */
  path: optionalText,
  more: v.optional(v.number()),
});

/** What stands from earlier work, as a brief tells it. */
export const MEMORY = v.object({ goal: optionalText, slices: LIST, decisions: LIST, answers: LIST, followUps: LIST });
export type Memory = Infer<typeof MEMORY>;

/** An agent's words for a page: on one line, and in quotes. */
export function quote(words: string, width = 1000): string {
  return `“${inert(oneLine(words, width).replace(/[“”]/g, '"'))}”`;
}

/** A line of Markdown with no HTML, link, image or file inclusion left live. Its code spans stay as they are. */
export function inert(line: string): string {
  return line.replace(/`[^`]+`(?!`)|\\[\s\S]|<(?=[\w!/?])|\](?=[([:])|(?<![\w/])@(?=\S)|`/g, (found) =>
    found.length > 1 ? found : `\\${found}`,
  );
}
