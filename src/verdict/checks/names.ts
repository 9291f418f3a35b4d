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
  ignoredFiles: 'ignored-files',
  noCommit: 'no-commit',
  restored: 'restored',
  handedBack: 'handed-back',
  exchange: 'exchange',
  measured: 'measured',
  audit: 'audit',
} as const;

/** A writer that fails one of these has more to do. */
export const MUST_PASS: string[] = [CHECK.changedSomething, CHECK.gate, CHECK.allowList, CHECK.requirements];

export const passed = (name: string, detail: string): Check => ({ name, result: 'passed', detail });
export const failed = (name: string, detail: string): Check => ({ name, result: 'failed', detail });
export const notRun = (name: string, detail: string): Check => ({ name, result: 'not-run', detail });
