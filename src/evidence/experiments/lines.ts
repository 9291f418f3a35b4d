// What follows from the changed lines that the tests miss.

import type { Check } from '../../model/finding';
import { placeOf } from '../../model/finding';
import type { LinePlace, Mutant } from '../../model/mutant';
import { isMissed, testedShare } from '../../model/mutant';
import { someOf } from '../../model/text';
import { CHECK, failed, needsMoreWork, passed } from '../checks';
import type { Excuse } from './checks';
import { excused } from './checks';

export interface TriedLine extends Pick<Mutant, 'file' | 'line' | 'result'> {
  /** A test noticed a cruder break of it. That speaks for the tests where too few lines are tried to go by. */
  isRun?: boolean;
}

export interface LineRules {
  /** The files for which the test policy asks for tests, and those of them that are new. */
  owed: string[];
  added: string[];
  /** The lines that the writer was asked to test. */
  asked: LinePlace[];
  excuse: Excuse;
}

/** Fewer mutants than this can all be missed by an honest test. */
export const ENOUGH_TO_JUDGE = 3;
const MOST_NAMED = 30;

const MISSED_LINES = 'Missed lines: we broke';
const ARE_THEY_ENOUGH = `${MISSED_LINES} the changed lines one at a time, and the tests missed most of them. Do the tests assert the new behaviour, so that a wrong implementation would fail them? Behaviour that could be tested, and is not, is a FAIL.`;
const canTheyBeTested = (places: string[]) =>
  `${MISSED_LINES} the lines that the writer was asked to test, and every test still passes with ${someOf(places, MOST_NAMED)} broken. Can a test notice that? A line that could be tested, and is not, is a FAIL.`;

/** Undefined if no line was tried. */
export function linesTested(mutants: TriedLine[], { owed, added, asked, excuse }: LineRules): Check | undefined {
  const tried = mutants.filter(({ result }) => result !== 'not-tried');
  if (tried.length === 0) return undefined;
  const untried = mutants.length - tried.length;
  const share = `${testedShare(mutants)}${untried > 0 ? `, and ${untried} not tried` : ''}`;
  const inFile = (file: string) => tried.filter((each) => each.file === file);
  const bare = [...new Set(tried.map(({ file }) => file))].filter((file) => inFile(file).every(isMissed));
  const said = (files: string[]) => `${share}. No test notices a broken line in ${someOf(files, MOST_NAMED)}`;

  const judged = tried.filter(({ file }) => owed.includes(file));
  const noticed = judged.filter((each) => !isMissed(each) || each.isRun).length;
  const untested = bare.filter(
    (file) =>
      owed.includes(file) && (inFile(file).length >= ENOUGH_TO_JUDGE || (noticed === 0 && added.includes(file))),
  );
  const isAsked = (each: TriedLine) => asked.some(({ file, line }) => file === each.file && line === each.line);
  const open = tried.filter((each) => isMissed(each) && isAsked(each));
  const failure = (detail: string, files: string[]) => ({ ...failed(CHECK.linesTested, detail), files });
  const filesOf = (lines: TriedLine[]) => [...new Set(lines.filter(isMissed).map(({ file }) => file))];
  if (open.length > 0) {
    const detail = `${share}. The tests still miss ${someOf(open.map(placeOf))}`;
    return { ...failure(detail, filesOf(open)), asks: [canTheyBeTested(open.map(placeOf))] };
  }
  if (untested.length > 0) return excused(failure(said(untested), untested), said(untested), excuse);
  if (noticed * 3 >= judged.length) return passed(CHECK.linesTested, bare.length > 0 ? said(bare) : share);
  const detail = `${share}. The tests miss most of the changed lines`;
  return excused({ ...failure(detail, filesOf(judged)), asks: [ARE_THEY_ENOUGH] }, detail, excuse);
}

/** While a round is left, the writer hears of this once before a reviewer rules on it. */
export function forTheWriter(check: Check): Check {
  return check.asks?.some((ask) => ask.startsWith(MISSED_LINES)) ? { ...check, asks: undefined, once: true } : check;
}

/** The writer is to add tests, or to give its reason for having none. */
export function asksForTests(check: Check): boolean {
  return (check.name === CHECK.testsNotice || check.name === CHECK.linesTested) && needsMoreWork(check);
}
