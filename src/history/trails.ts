// Each fault that has been raised in a checkout, followed through the reviews that carried or settled it.

import type { Finding, FindingRef, FixedFinding } from '../model/finding';
import type { RunRecord } from '../model/record';
import { kindOf } from '../model/roles';
import { readsWorkingTree } from '../model/subject';
import type { RunStore } from '../runs/store';
import { codeOfFinding, sameWords } from '../verdict/memory/likeness';
import { landedReviews } from './landed';
import { recentRecords } from './recent';

/** A finding, as one review holds it. */
export interface Sighting {
  review: RunRecord;
  finding: Finding;
}

export interface Trail {
  /** Oldest first. */
  sightings: Sighting[];
  /** The last of them, which has all the marks, and is the one to act on. */
  latest: Sighting;
  /** The review that then found it fixed. */
  fixed?: { review: RunRecord; how: string };
  /** A later review of its file was not asked about it, as none was in earlier releases. */
  passedOver?: boolean;
}

export const keyOf = ({ run, findingId }: FindingRef) => `${run} ${findingId}`;
export const refOf = ({ review, finding }: Sighting): FindingRef => ({ run: review.id, findingId: finding.id });

/** It reads records, and no code. `also` is a review to take in even if it was made in a checkout of our own. */
export function trailsIn(store: RunStore, also?: RunRecord): Trail[] {
  const trails: Trail[] = [];
  const byRef = new Map<string, Trail>();
  const byCode = new Map<string, Trail[]>();
  const byFile = new Map<string | undefined, Trail[]>();
  const file = <Key>(index: Map<Key, Trail[]>, key: Key, trail: Trail) =>
    index.get(key)?.push(trail) ?? index.set(key, [trail]);
  const codeKey = (finding: Finding) => `${finding.file}\n${codeOfFinding(finding)}`;

  for (const review of reviewsInOrder(store, also)) {
    const trailAt = (ref?: FindingRef) => ref && byRef.get(keyOf(ref));
    const taken = new Set(review.findings.map(({ earlier }) => trailAt(earlier)));
    for (const gone of review.gone ?? []) {
      const trail = trailAt(fixedRef(store, review, gone));
      if (trail) trail.fixed = { review, how: gone.fixedBy ?? '' };
      taken.add(trail);
    }
    for (const { path } of speaksForItsFiles(review) ? (review.subject?.files ?? []) : []) {
      for (const trail of byFile.get(path) ?? [])
        trail.passedOver ||= (trail.latest.review.endedAt ?? review.startedAt) < review.startedAt;
    }
    for (const finding of review.findings) {
      const latest = { review, finding };
      // Reviews that knew nothing of each other may have raised the same fault.
      const isTwin = (each: Trail) => !taken.has(each) && sameWords(each.latest.finding.title, finding.title);
      const known = trailAt(finding.earlier) ?? byCode.get(codeKey(finding))?.find(isTwin);
      const trail = known ?? { sightings: [], latest };
      if (!known) trails.push(trail);
      if (!known || known.latest.finding.file !== finding.file) file(byFile, finding.file, trail);
      if (!known || codeKey(known.latest.finding) !== codeKey(finding)) file(byCode, codeKey(finding), trail);
      trail.sightings.push(latest);
      Object.assign(trail, { latest, fixed: undefined, passedOver: false });
      byRef.set(keyOf(refOf(latest)), trail);
      taken.add(trail);
    }
  }
  return trails;
}

/** Those in which a reviewer saw the fault. A review that only carried it may hold its fix already. */
export function seenIn({ sightings }: Trail): Sighting[] {
  const seen = sightings.filter(({ finding }) => finding.since !== 'not-rechecked');
  return seen.length > 0 ? seen : sightings;
}

export const lastSeen = (trail: Trail): Sighting => seenIn(trail).at(-1) ?? trail.latest;

/** Which finding a review found fixed. Older records leave that to the review that they repeat. */
export function fixedRef(
  store: RunStore,
  { follows }: Pick<RunRecord, 'follows'>,
  { id, run }: FixedFinding,
): FindingRef {
  return { run: run ?? earlierReview(store, follows)?.id ?? '', findingId: id };
}

/** The review that a run repeats. One that was cut off before it could carry any finding stands for its own earlier. */
export function earlierReview(store: RunStore, follows: string | undefined): RunRecord | undefined {
  const record = follows === undefined ? undefined : store.tryRead(follows);
  if (!record || kindOf(record.role) !== 'review') return undefined;
  const carries = record.gone !== undefined || record.outcome === 'reported' || record.follows === record.id;
  return (carries ? undefined : earlierReview(store, record.follows)) ?? record;
}

/** Oldest first, and each after those that it takes a finding from. One reviewer of a group speaks through the group. */
function reviewsInOrder(store: RunStore, also?: RunRecord): RunRecord[] {
  const raises = (record: RunRecord) =>
    (kindOf(record.role) === 'review' || record.role === 'unstuck') && record.relation !== 'opinion';
  const own = recentRecords(store, Number.POSITIVE_INFINITY).reverse();
  for (const landed of store.ids().flatMap((id) => landedReviews(store, id))) {
    const later = own.findIndex(({ startedAt }) => startedAt > landed.startedAt);
    own.splice(later < 0 ? own.length : later, 0, landed);
  }
  const reviews = own.filter(raises);
  const byId = new Map(reviews.map((review) => [review.id, review]));
  const visited = new Set<string>();
  const ordered: RunRecord[] = [];
  function visit(review: RunRecord | undefined): void {
    if (!review || visited.has(review.id)) return;
    visited.add(review.id);
    const sources = [
      ...review.findings.map(({ earlier }) => earlier?.run),
      ...(review.gone ?? []).map(({ run }) => run),
    ];
    for (const id of new Set(sources)) if (id && !visited.has(id)) visit(byId.get(id) ?? store.tryRead(id));
    ordered.push(review);
  }
  for (const review of [...reviews, also]) visit(review);
  return ordered;
}

function speaksForItsFiles({ role, outcome, verdict, subject, checkout }: RunRecord): boolean {
  // A queue's reviewer has read a workspace, which may lack the user's code.
  if (checkout !== undefined) return false;
  const isSelection = subject?.target.kind === 'files' && subject.target.lines !== undefined;
  const isReview = kindOf(role) === 'review' && outcome === 'reported' && verdict?.decision !== 'BLOCKED';
  return isReview && subject !== undefined && readsWorkingTree(subject) && !isSelection;
}
