// When a parked slice lacks nothing but a review. Only a new one can say `ship`.

import { CHECK, consequenceOf } from '../evidence/checks';
import { related } from '../model/relation';
import type { Run } from '../model/run';
import { isSettled } from './recommend';

/** The user has dismissed all that its last review held against it. */
export function isOverruled(run: Run): boolean {
  const review = related(run, 'review').at(-1);
  const standing = review?.findings.filter(({ state }) => state !== 'dismissed') ?? [];
  return (
    run.recommendation === 'decide' &&
    review?.recommendation === 'decide' &&
    standing.length < review.findings.length &&
    standing.every(isSettled)
  );
}

/** Its reviewer held nothing against it, but did not do its own job: it did not read the change, say. */
export function isUnreviewed(run: Run): boolean {
  const review = related(run, 'review').at(-1);
  if (run.recommendation !== 'decide' || review?.outcome !== 'reported') return false;
  const open = review.checks.filter(({ result }) => result !== 'passed');
  if (open.some(({ name, result }) => name === CHECK.readOnly && result === 'failed')) return false;
  const fellShort =
    review.recommendation === 'unverified' ||
    (review.verdict?.decision === 'GO' && open.some((check) => consequenceOf(check).ofReviewer));
  return fellShort && review.findings.every(({ severity }) => severity !== 'high');
}

export const lacksOnlyReview = (run: Run): boolean => isOverruled(run) || isUnreviewed(run);
