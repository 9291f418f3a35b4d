import type { Check } from '../../model/finding';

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
  failedTestsKept: 'failed-tests-kept',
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

/** A writer that fails one of these has more to do, unless a reviewer is asked about it. */
const MUST_PASS: string[] = [
  CHECK.changedSomething,
  CHECK.gate,
  CHECK.allowList,
  CHECK.requirements,
  CHECK.packages,
  CHECK.conflicts,
  CHECK.testsNotice,
];

export function needsMoreWork({ name, result, asks }: Check): boolean {
  return result === 'failed' && !asks && MUST_PASS.includes(name);
}

export const passed = (name: string, detail: string): Check => ({ name, result: 'passed', detail });
export const failed = (name: string, detail: string): Check => ({ name, result: 'failed', detail });
export const notRun = (name: string, detail: string): Check => ({ name, result: 'not-run', detail });
