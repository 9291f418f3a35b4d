// The commands that the palette leaves out, so that it stays short.

import * as vscode from 'vscode';
import type { CommandName } from './commands';
import { declaredCommand } from './commands';
import { isSet } from './context-keys';
import type { Hub } from './hub';

/** Each with the context key that it waits for. */
export const MORE: Record<string, Partial<Record<CommandName, string | true>>> = {
  Review: {
    reviewChanges: true,
    reviewStaged: true,
    reviewDiff: true,
    reviewAgain: 'hasReviews',
    runRole: true,
    audit: true,
    verify: true,
  },
  Findings: {
    nextFinding: 'hasFindings',
    previousFinding: 'hasFindings',
    judge: 'canJudge',
    proveFindings: 'canProve',
    applyProofs: 'canApply',
    sendFindings: 'canFix',
    acceptFinding: 'canFix',
    dismissFinding: 'canFix',
    deferFinding: 'canFix',
    reopenFinding: 'canReopen',
  },
  'A slice': {
    implementSliceWith: true,
    continueSliceWith: 'hasSlices',
    showChanges: 'canUndo',
    allowPaths: 'canAllow',
    runLoop: true,
    continueLoop: 'canContinueLoop',
  },
  'A run': {
    showTerminal: 'hasRuns',
    resumeRun: 'canResume',
    retryRun: 'canRetry',
    openReport: 'hasRuns',
    openBrief: 'hasRuns',
    sendDraft: 'editingDraft',
  },
  'The night and the morning': {
    runQueueWith: 'cockpits',
    nextPlace: 'isReading',
    previousPlace: 'isReading',
    sendComments: 'hasComments',
    tryQueue: 'canLand',
    continueParkedSlice: 'hasParked',
    openSlice: 'hasParked',
    dropSlice: 'hasParked',
    sendBackSlice: 'hasShipped',
    leaveOutSlice: 'hasShipped',
    openPullRequest: 'canLand',
    landQueueOnBranch: 'canLand',
    copyQueue: 'hasQueue',
    discardQueue: 'hasQueue',
  },
  'The cockpit': {
    status: 'cockpits',
    openSession: 'cockpits',
    draftClose: 'cockpits',
    check: 'cockpits',
    sync: 'cockpits',
    moveSlice: 'cockpits',
    newPrompt: 'cockpits',
    newLog: 'cockpits',
    showRules: 'cockpits',
    installHook: 'cockpits',
  },
  'Set-up': {
    editProfile: true,
    openConfig: true,
    installSkill: true,
    scorecard: 'hasRuns',
    showLog: true,
  },
};

export async function moreCommands({ extension }: Hub): Promise<void> {
  const rows = Object.entries(MORE).flatMap(([group, commands]) => [
    { label: group, kind: vscode.QuickPickItemKind.Separator, command: undefined },
    ...Object.entries(commands)
      .filter(([, key]) => key === true || isSet(key))
      .flatMap(([name]) => declaredCommand(extension, name) ?? [])
      .map(({ command, title }) => ({ label: title, command })),
  ]);
  const picked = await vscode.window.showQuickPick(rows, { title: 'More commands', placeHolder: 'Type to search' });
  if (picked?.command) void vscode.commands.executeCommand(picked.command);
}
