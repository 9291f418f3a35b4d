import type { Run, RunFinding } from '../../model/run';
import { canApply, canProve } from '../../verdict/finding-advice';
import type { NextAction } from '../../verdict/show/next-actions';
import type { QueueAction } from '../../verdict/show/queue-offers';
import type { RunCommand } from './commands';

interface Action {
  label: string;
  command: RunCommand;
}

export const ACTIONS = {
  cancel: { label: 'Cancel run', command: 'cancelRun' },
  resume: { label: 'Resume', command: 'resumeRun' },
  retry: { label: 'Send the same brief to…', command: 'retryRun' },
  doctor: { label: 'Doctor', command: 'doctor' },
  continue: { label: 'Continue the loop', command: 'continueLoop' },
  'allow-commands': { label: 'Allow and continue…', command: 'allowCommands' },
  allow: { label: 'Accept paths…', command: 'allowPaths' },
  'continue-slice': { label: 'Continue', command: 'continueSlice' },
  verify: { label: 'Verify', command: 'verify' },
  profile: { label: 'Add a gate…', command: 'editProfile' },
  judge: { label: 'Judge these findings', command: 'judge' },
  prove: { label: 'Prove these findings', command: 'proveFindings' },
  'prove-again': { label: 'Try the tests again', command: 'proveChangeAgain' },
  apply: { label: 'Apply the proved fixes', command: 'applyProofs' },
  fix: { label: 'Fix findings…', command: 'fixFindings' },
  'review-again': { label: 'Review again', command: 'reviewAgain' },
  audit: { label: 'Audit', command: 'audit' },
  close: { label: 'Close session', command: 'closeSession' },
  changes: { label: 'Show changes', command: 'showChanges' },
  undo: { label: 'Undo run…', command: 'undoRun' },
} satisfies Record<NextAction, Action>;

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

/** A finding is proved on the code as it was reviewed, so the offer ends when its own file has changed. */
export function proofAction(finding: RunFinding, run: Run): 'prove' | 'apply' | undefined {
  if (run.checkout || run.outcome !== 'reported' || !run.subject) return undefined;
  if (canApply(finding)) return 'apply';
  return canProve(finding) && !run.staleFiles.includes(finding.file ?? '') ? 'prove' : undefined;
}

export const QUEUE_ACTIONS = {
  answer: { label: 'Answer…', command: 'continueParkedSlice' },
  'continue-slice': { label: 'Continue…', command: 'continueParkedSlice' },
  changes: { label: 'Show changes', command: 'showChanges' },
  open: { label: 'Open in a window', command: 'openSlice' },
  drop: { label: 'Drop…', command: 'dropSlice' },
  'land-through': { label: 'Land up to here…', command: 'landQueue' },
  cancel: { label: 'Stop the queue', command: 'cancelRun' },
  'run-queue': { label: 'Run the queue again', command: 'runQueue' },
  profile: { label: 'Edit the profile…', command: 'editProfile' },
  doctor: { label: 'Doctor', command: 'doctor' },
  land: { label: 'Land…', command: 'landQueue' },
  discard: { label: 'Discard…', command: 'discardQueue' },
} satisfies Record<QueueAction, Action>;

export const HOST_NETWORK = {
  label: "Run it with this machine's network",
  command: 'runQueueOnHostNetwork',
} satisfies Action;

/** The only commands that the page may run. */
export const PAGE_COMMANDS = [
  ...[ACTIONS, FINDING_ACTIONS, QUEUE_ACTIONS, { HOST_NETWORK }].flatMap((table) =>
    Object.values<Action>(table).map(({ command }) => command),
  ),
  ...([
    'openFinding',
    'openReport',
    'openBrief',
    'showTerminal',
    'openGateOutput',
    'showVerdict',
    'copyQueue',
  ] satisfies RunCommand[]),
];

export type PageCommand = (typeof PAGE_COMMANDS)[number];
