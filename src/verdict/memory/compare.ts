import type { Finding } from '../../model/finding';
import { codeOfFinding, problemLikeness, sameCode, textLikeness } from './likeness';
import { pairUp } from './pair';

export interface Comparison {
  gone: Finding[];
  /** By the id of the current finding. */
  status: Record<string, 'still-there' | 'new'>;
}

/** For a review of 0.1, which stored nothing about the one before it. A problem that survives an edit of its line is still there. */
export function compareFindings(previous: Finding[], current: Finding[]): Comparison {
  const pairs = pairUp(current, previous, (now, before) => {
    if (now.file !== before.file) return 0;
    // Failure cases often share their wording, so on other code only the title can show that it is the same problem.
    if (!sameCode(codeOfFinding(now), codeOfFinding(before))) return textLikeness(now.title, before.title);
    const likeness = problemLikeness(now, before);
    return likeness > 0 ? likeness + 1 : 0;
  });
  const kept = new Set(pairs.values());
  return {
    gone: previous.filter((finding) => !kept.has(finding)),
    status: Object.fromEntries(current.map((finding) => [finding.id, pairs.has(finding) ? 'still-there' : 'new'])),
  };
}
