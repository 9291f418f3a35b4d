import { JOBS, type JobId } from '../../model/actions';
import type { Run, RunFinding } from '../../model/run';
import { canApply, canProve } from '../../verdict/finding-advice';
import type { RunCommand } from './commands';

interface Action {
  label: string;
  command: RunCommand;
}

export function buttonFor(action: JobId) {
  const [label, command] = JOBS[action].job;
  return { label, command } satisfies Action;
}

export const FINDING_ACTIONS = {
  accept: { label: 'Accept', command: 'acceptFinding' },
  dismiss: { label: 'Dismiss…', command: 'dismissFinding' },
  reopen: { label: 'Reopen', command: 'reopenFinding' },
  prove: { label: 'Prove', command: 'proveFindings' },
  apply: { label: 'Apply the test and fix', command: 'applyProofs' },
  fix: { label: 'Fix…', command: 'fixFindings' },
  defer: { label: 'Defer', command: 'deferFinding' },
  send: { label: 'Send to my agent…', command: 'sendFindings' },
} satisfies Record<string, Action>;

/** What the menus of a finding's row and thread go by. */
export function findingContext(finding: RunFinding, run: Run): string {
  return ` finding ${finding.state} ${run.checkout ? 'elsewhere' : (proofAction(finding, run) ?? '')} `;
}

/** A finding is proved on the code as it was reviewed, so no edit since ends the offer. */
export function proofAction(finding: RunFinding, run: Run): 'prove' | 'apply' | undefined {
  if (run.checkout || run.outcome !== 'reported' || !run.subject) return undefined;
  if (canApply(finding)) return 'apply';
  return canProve(finding) ? 'prove' : undefined;
}

/** The only commands that the page may run. */
export const PAGE_COMMANDS = [
  ...Object.values(JOBS).map(({ job }) => job[1]),
  ...Object.values(FINDING_ACTIONS).map(({ command }) => command),
  ...([
    'openFinding',
    'openMissedLine',
    'openReport',
    'openBrief',
    'showTerminal',
    'openGateOutput',
    'showVerdict',
    'copyQueue',
  ] satisfies RunCommand[]),
];

export type PageCommand = (typeof PAGE_COMMANDS)[number];
