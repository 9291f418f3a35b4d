// Whether a piece of code, or a change to it, is in a text that has been edited since.

import { posix } from 'node:path';
import { type CheckedCitation, fileOf } from '../../model/finding';
import { names } from '../coverage/coverage';

export type Presence = 'present' | 'absent' | 'partly';

export const linesOf = (text = '') =>
  text
    .split('\n')
    .map((line) => line.trimEnd())
    .filter(Boolean);

/** Where a finding's fix may be: in its own file, or in one of `paths` that the reviewer names in `how`. */
export function placesOfFix(finding: CheckedCitation, paths: string[], how: string): string[] {
  const own = fileOf(finding);
  return own === undefined ? paths : [own, ...paths.filter((path) => names(how, posix.basename(path)))];
}

/** The cited lines are there, with those around them. */
export function holdsExcerpt(text: string | undefined, { excerpt }: CheckedCitation): boolean {
  return linesOf(text)
    .join('\n')
    .includes(linesOf(excerpt?.lines.join('\n')).join('\n'));
}

/**
 * Whether the change from `before` to `after` is in `now`, whatever else has been edited. With `only`, it is the change
 * to those lines. Undefined when there is no such change.
 */
export function presenceOf(before = '', after = '', now = '', only?: string): Presence | undefined {
  const wanted = only === undefined ? undefined : new Set(statementsOf(only));
  const single = (text: string) => statementsOf(text).filter((line) => wanted?.has(line) ?? true);
  // A change that only moves or indents lines shows in what follows what.
  const paired = (text: string) => linesOf(text).map((line, at, all) => `${all[at - 1]}\n${line}`);
  for (const unitsOf of wanted ? [single] : [single, paired]) {
    const [was, became, is] = [tally(unitsOf(before)), tally(unitsOf(after)), tally(unitsOf(now))];
    const shares = [...new Set([...was.keys(), ...became.keys()])].flatMap((unit) => {
      const [from, to, at] = [was.get(unit) ?? 0, became.get(unit) ?? 0, is.get(unit) ?? 0];
      return from === to ? [] : (at - from) / (to - from);
    });
    if (shares.length === 0) continue;
    return shares.every((share) => share >= 1) ? 'present' : shares.every((share) => share <= 0) ? 'absent' : 'partly';
  }
  return undefined;
}

/** A lone brace could be anyone's. */
const statementsOf = (text: string) => linesOf(text).flatMap((line) => (/[\p{L}\p{N}]/u.test(line) ? line.trim() : []));

function tally(units: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const unit of units) counts.set(unit, (counts.get(unit) ?? 0) + 1);
  return counts;
}
