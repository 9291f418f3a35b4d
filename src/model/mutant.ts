import * as v from 'valibot';
import type { Infer } from './schema';
import { text, texts } from './schema';
import { count } from './text';

/** A changed line, broken on purpose, and whether a test noticed. */
export const MUTANT = v.object({
  file: text,
  line: v.number(),
  /** Follows "with": "this condition reversed". */
  change: text,
  result: v.picklist(['caught', 'missed', 'not-tried']),
  /** For one that was tried: its line, between those above and below it, to find it again after an edit. */
  around: v.optional(texts),
});
export type Mutant = Infer<typeof MUTANT>;

/** A line of a file. */
export const PLACE = v.pick(MUTANT, ['file', 'line']);
export type LinePlace = Infer<typeof PLACE>;

/** Of a line in `around`. */
export const LONGEST_QUOTE = 200;

export const isMissed = ({ result }: Pick<Mutant, 'result'>): boolean => result === 'missed';

/** "31 of 35 lines tested". A line that has no mutant is in neither number. */
export function testedShare(mutants: Pick<Mutant, 'result'>[]): string {
  return `${mutants.filter(({ result }) => result === 'caught').length} of ${count(mutants.length, 'line')} tested`;
}

export const missedText = ({ change }: Mutant): string => `with ${change}, every test passes`;
