import { fillTemplate } from '../files/shipped';
import { placeOf } from '../model/finding';
import type { Mutant } from '../model/mutant';
import { missedText } from '../model/mutant';
import { count } from '../model/text';
import { bullets, pathCode } from './markdown';

const MOST_LISTED = 40;

/** It quotes no code. */
export function missedList(missed: Mutant[]): string {
  const items = missed.slice(0, MOST_LISTED).map((each) => `${pathCode(placeOf(each))}: ${missedText(each)}`);
  const more = missed.length - items.length;
  return bullets(more > 0 ? [...items, `and ${count(more, 'more line')}`] : items);
}

export function linesToTest(missed: Mutant[]): string {
  return fillTemplate('brief/missed-lines.md', { lines: missedList(missed) }).trim();
}
