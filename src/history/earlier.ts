// What a repeated review is asked about.

import { code } from '../brief/markdown';
import type { BriefRequest } from '../brief/request';
import type { Finding } from '../model/finding';
import { placeOf } from '../model/finding';
import type { RunRecord } from '../model/record';
import { kindOf } from '../model/roles';
import { oneLine } from '../model/text';
import type { RunStore } from '../runs/store';
import { findingsOf } from './findings';

/** The review whose findings are the open ones. One that was cut off before it could carry them stands for its own earlier. */
export function earlierReview(store: RunStore, follows: string | undefined): RunRecord | undefined {
  const record = follows === undefined ? undefined : store.tryRead(follows);
  if (!record || kindOf(record.role) !== 'review') return undefined;
  const carries = record.gone !== undefined || record.outcome === 'reported' || record.follows === record.id;
  return (carries ? undefined : earlierReview(store, record.follows)) ?? record;
}

export function earlierToAsk(store: RunStore, follows: string | undefined): BriefRequest['earlier'] {
  const review = earlierReview(store, follows);
  if (!review) return undefined;
  const open = findingsOf(store, review).filter(({ state }) => state === 'open' || state === 'accepted');
  return {
    run: review.id,
    items: open.map((finding, at) => ({
      id: `E${at + 1}`,
      findingId: finding.id,
      file: finding.file,
      text: describe(finding),
    })),
  };
}

function describe(finding: Finding): string {
  const { severity, title, file, quote, failureCase } = finding;
  const place = file && `It was at ${code(placeOf(finding))}${quote ? `, ${code(oneLine(quote))}` : ''}.`;
  return [
    `[${severity}] ${oneLine(title, 300).replace(/\.?$/, '.')}`,
    place,
    failureCase && `Failure case: ${oneLine(failureCase, 600)}`,
  ]
    .filter(Boolean)
    .join(' ');
}
