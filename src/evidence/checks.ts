// Every check by name, and what follows when it fails.

import type { Check } from '../model/finding';

/** The names of checks are public: they appear in JSON. */
export const CHECK = {
  readTheChange: 'read-the-change',
  readOnly: 'read-only',
  wholeTarget: 'whole-target',
  findingsRead: 'findings-read',
  checklist: 'checklist',
  earlierFindings: 'earlier-findings',
  changedSomething: 'changed-something',
  requirements: 'requirements',
  allowList: 'allow-list',
  guardedPaths: 'guarded-paths',
  mentionedPaths: 'mentioned-paths',
  gate: 'gate',
  gatesIntact: 'gates-intact',
  testsRan: 'tests-ran',
  testsNotice: 'tests-notice',
  oldTests: 'old-tests',
  linesTested: 'lines-tested',
  testsKept: 'tests-kept',
  screens: 'screens',
  ignoredFiles: 'ignored-files',
  packages: 'packages',
  conflicts: 'conflicts',
  noCommit: 'no-commit',
  restored: 'restored',
  handedBack: 'handed-back',
  exchange: 'exchange',
  measured: 'measured',
  audit: 'audit',
} as const;

interface Consequence {
  /** The writer has more to do, unless a reviewer is asked about it. `alone`: no word of the user's can settle it. */
  handedBack?: 'alone' | 'or-accepted';
  /** The work must change first, so a review of it would be wasted. */
  holdsReview?: true;
  /** Why it makes a review due, when it leaves a question to a reviewer. */
  asksBecause?: string;
  /** It is about how a reviewer did its own job, so another review can mend it. */
  ofReviewer?: true;
}

/** What follows when a check fails. One that is not listed makes the verdict `decide`, and no more. */
const CONSEQUENCES: Record<string, Consequence> = {
  [CHECK.changedSomething]: { handedBack: 'alone' },
  [CHECK.requirements]: { handedBack: 'alone', holdsReview: true },
  [CHECK.allowList]: { handedBack: 'or-accepted', holdsReview: true },
  [CHECK.gate]: { handedBack: 'alone', holdsReview: true },
  [CHECK.screens]: { handedBack: 'alone', holdsReview: true },
  [CHECK.packages]: { handedBack: 'alone' },
  [CHECK.conflicts]: { handedBack: 'alone', holdsReview: true },
  [CHECK.testsNotice]: {
    handedBack: 'or-accepted',
    holdsReview: true,
    asksBecause: 'we saw no test notice the change',
  },
  [CHECK.linesTested]: { handedBack: 'or-accepted', holdsReview: true, asksBecause: 'the tests miss changed lines' },
  [CHECK.gatesIntact]: { asksBecause: "a gate's script or settings changed" },
  [CHECK.ignoredFiles]: { holdsReview: true, asksBecause: 'git ignores files that the writer made' },
  [CHECK.readTheChange]: { ofReviewer: true },
  [CHECK.checklist]: { ofReviewer: true },
  [CHECK.findingsRead]: { ofReviewer: true },
  [CHECK.earlierFindings]: { ofReviewer: true },
};

export const consequenceOf = ({ name }: Check): Consequence => CONSEQUENCES[name] ?? {};

const isOpenFailure = ({ result, asks }: Check) => result === 'failed' && !asks;

export const needsMoreWork = (check: Check): boolean =>
  isOpenFailure(check) && Boolean(consequenceOf(check).handedBack);
export const onlyWriterMends = (check: Check): boolean =>
  isOpenFailure(check) && consequenceOf(check).handedBack === 'alone';
export const holdsReview = (check: Check): boolean => isOpenFailure(check) && Boolean(consequenceOf(check).holdsReview);

export const passed = (name: string, detail: string): Check => ({ name, result: 'passed', detail });
export const failed = (name: string, detail: string): Check => ({ name, result: 'failed', detail });
export const notRun = (name: string, detail: string): Check => ({ name, result: 'not-run', detail });
