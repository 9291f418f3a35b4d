import type { Finding } from '../../model/finding';
import { codeOfFinding, problemLikeness, sameCode } from './likeness';
import { pairUp } from './pair';

export interface Comparison {
  gone: Finding[];
  /** By the id of the current finding. */
  status: Record<string, 'still-there' | 'new'>;
}

/** Sets a review against the one before it. A problem that survives an edit of its line is still there. */
export function compareFindings(previous: Finding[], current: Finding[]): Comparison {
  const pairs = pairUp(current, previous, (now, before) => {
    const likeness = now.file === before.file ? problemLikeness(now, before) : 0;
    return likeness > 0 && sameCode(codeOfFinding(now), codeOfFinding(before)) ? likeness + 1 : likeness;
  });
  const kept = new Set(pairs.values());
  return {
    gone: previous.filter((finding) => !kept.has(finding)),
    status: Object.fromEntries(current.map((finding) => [finding.id, pairs.has(finding) ? 'still-there' : 'new'])),
  };
}
