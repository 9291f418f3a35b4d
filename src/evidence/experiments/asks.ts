// A failed experiment that may be the job itself is put to a reviewer, whose PASS settles it.

import { labelOf } from '../../model/asked-item';
import type { Check } from '../../model/finding';
import { related } from '../../model/relation';
import type { Run } from '../../model/run';
import { CHECK, consequenceOf } from '../checks';

export function asksOf(checks: Check[]): string[] {
  return [...new Set(checks.flatMap(({ asks }) => asks ?? []))];
}

/** It is never handed back to the writer. */
export function waitsForReview({ result, asks }: Check): boolean {
  return result === 'failed' && asks !== undefined;
}

export function reasonsToAsk(checks: Check[]): string[] {
  const why = (check: Check) => consequenceOf(check).asksBecause ?? 'earlier tests were changed or lost';
  return [...new Set(checks.filter(waitsForReview).map(why))];
}

export function isAgreedTo(check: Check, run: Pick<Run, 'role' | 'relation' | 'children'>): boolean {
  const review = waitsForReview(check) ? related(run, 'review').at(-1) : undefined;
  if (!review) return false;
  const answers = [review, ...related(review, 'opinion')].flatMap(({ sections }) => sections?.checklist ?? []);
  return asksOf([check]).every((text) => {
    const own = answers.filter(({ item }) => item === labelOf({ id: '', text }));
    return own.length > 0 && own.every(({ result }) => result === 'PASS');
  });
}

/** The checks that stand in the way of `ship`. */
export function openChecks(run: Pick<Run, 'role' | 'relation' | 'children' | 'checks'>): Check[] {
  return run.checks.filter((check) => check.result !== 'passed' && !isAgreedTo(check, run));
}

/** The test files in which a run changed or removed what was there. */
export function changedTestsOf({ checks }: Pick<Run, 'checks'>): string[] {
  const failures = checks.filter(
    ({ name, result }) => result === 'failed' && (name === CHECK.testsKept || name === CHECK.oldTests),
  );
  return [...new Set(failures.flatMap(({ files }) => files ?? []))];
}
