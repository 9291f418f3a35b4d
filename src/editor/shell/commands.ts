import * as vscode from 'vscode';
import * as takes from './arguments';
import type { RunRef } from './refs';

export interface CommandSpec {
  takes(...given: unknown[]): unknown[];
  /** It works in a folder that is not trusted, where it starts no agent, no gate and no git. */
  untrusted?: true;
  /** Only our own code calls it, so package.json does not declare it. */
  internal?: true;
}

/** Every command, under the surface that handles it. Surfaces reach each other only through these. */
export const COMMANDS = {
  shell: {
    openConfig: { takes: takes.nothing, untrusted: true },
    moreCommands: { takes: takes.nothing, untrusted: true },
    showLog: { takes: takes.nothing, untrusted: true },
    sendDraft: { takes: takes.file, untrusted: true },
    discardDraft: { takes: takes.file, untrusted: true, internal: true },
  },
  review: {
    secondOpinion: { takes: takes.nothing },
    reviewTarget: { takes: takes.lensReview, internal: true },
    reviewChanges: { takes: takes.repository },
    reviewStaged: { takes: takes.repository },
    reviewDiff: { takes: takes.files },
    reviewStagedDiff: { takes: takes.files },
    reviewFile: { takes: takes.file },
    proveChange: { takes: takes.repository },
    proveChangeAgain: { takes: takes.run, internal: true },
    runRole: { takes: takes.nothing },
    unstuck: { takes: takes.problem, internal: true },
  },
  runs: {
    watchRun: { takes: takes.run, internal: true },
    showTerminal: { takes: takes.run },
    showOlderRuns: { takes: takes.projectRoot, internal: true },
    cancelRun: { takes: takes.runOrRow },
    openReport: { takes: takes.run },
    openBrief: { takes: takes.run },
    resumeRun: { takes: takes.run },
    retryRun: { takes: takes.run },
    reviewAgain: { takes: takes.run },
  },
  verdict: {
    showVerdict: { takes: takes.runToShow },
    openGateOutput: { takes: takes.run, internal: true },
  },
  findings: {
    openFinding: { takes: takes.finding, internal: true },
    acceptFinding: { takes: takes.finding },
    reopenFinding: { takes: takes.finding },
    deferFinding: { takes: takes.finding },
    dismissFinding: { takes: takes.finding },
    sendFindings: { takes: takes.finding },
    proveFindings: { takes: takes.finding },
    applyProofs: { takes: takes.finding },
    fixFindings: { takes: takes.finding },
    replyToFinding: { takes: takes.reply },
    nextFinding: { takes: takes.nothing },
    previousFinding: { takes: takes.nothing },
    judge: { takes: takes.run },
    judgeIfWanted: { takes: takes.run, internal: true },
  },
  lines: {
    openMissedLine: { takes: takes.run, internal: true },
    testLines: { takes: takes.run },
  },
  slice: {
    implementSlice: { takes: takes.work },
    implementSliceWith: { takes: takes.work },
    continueSlice: { takes: takes.run },
    continueSliceWith: { takes: takes.run },
    audit: { takes: takes.work },
    verify: { takes: takes.work },
    editProfile: { takes: takes.work },
    runLoop: { takes: takes.work },
    continueLoop: { takes: takes.run },
    showChanges: { takes: takes.runOrRow },
    allowCommands: { takes: takes.run, internal: true },
    allowPaths: { takes: takes.run },
    undoRun: { takes: takes.run },
  },
  queue: {
    runQueue: { takes: takes.workOrRow },
    runQueueWith: { takes: takes.work },
    runQueueOnHostNetwork: { takes: takes.work, internal: true },
    showQueue: { takes: takes.runOrRow },
    copyQueue: { takes: takes.runOrRow },
    landQueue: { takes: takes.runOrRow },
    landQueueOnBranch: { takes: takes.runOrRow },
    tryQueue: { takes: takes.runOrRow },
    openPullRequest: { takes: takes.runOrRow },
    readQueue: { takes: takes.runOrRow },
    readWholeSlice: { takes: takes.run, internal: true },
    markSliceRead: { takes: takes.run, internal: true },
    nextPlace: { takes: takes.nothing },
    previousPlace: { takes: takes.nothing },
    addComment: { takes: takes.reply },
    deleteComment: { takes: takes.finding },
    sendComments: { takes: takes.run },
    discardQueue: { takes: takes.runOrRow },
    openSlice: { takes: takes.runOrRow },
    dropSlice: { takes: takes.runOrRow },
    sendBackSlice: { takes: takes.runOrRow },
    leaveOutSlice: { takes: takes.runOrRow },
    continueParkedSlice: { takes: takes.runOrRow },
  },
  cockpit: {
    init: { takes: takes.nothing, untrusted: true },
    newPrompt: { takes: takes.work, untrusted: true },
    newLog: { takes: takes.work, untrusted: true },
    status: { takes: takes.work, untrusted: true },
    showRules: { takes: takes.nothing, untrusted: true },
    check: { takes: takes.work, untrusted: true },
    openSession: { takes: takes.work, untrusted: true },
    repair: { takes: takes.checkFinding, untrusted: true, internal: true },
    installHook: { takes: takes.work },
    closeSession: { takes: takes.work },
    goOnWithClose: { takes: takes.nothing, internal: true },
    draftClose: { takes: takes.work },
    sync: { takes: takes.work },
    planSlices: { takes: takes.work },
    queuePlan: { takes: takes.run, internal: true },
    moveSlice: { takes: takes.work, untrusted: true },
  },
  pages: {
    doctor: { takes: takes.nothing },
    scorecard: { takes: takes.nothing },
    installSkill: { takes: takes.nothing },
  },
} satisfies Record<string, Record<string, CommandSpec>>;

export const VIEWS = { cockpit: 'harnessCockpit.cockpit', runs: 'harnessCockpit.runs' };

type Table = typeof COMMANDS;
type ArgumentsIn<Spec> = Spec extends CommandSpec ? ReturnType<Spec['takes']> : never;

export type Surface = keyof Table;
export type CommandName = { [S in Surface]: keyof Table[S] }[Surface];
type ArgumentsOf<Name extends CommandName> = ArgumentsIn<{ [S in Surface]: Table[S][Name & keyof Table[S]] }[Surface]>;

/** What a surface's `register` returns: one handler for each of its commands. */
export type Handlers<S extends Surface> = {
  [Name in keyof Table[S]]: (...args: ArgumentsIn<Table[S][Name]>) => unknown;
};

/** The commands that a button about a run can name. */
export type RunCommand = {
  [Name in CommandName]: ((...args: ArgumentsOf<Name>) => void) extends (ref: RunRef) => void ? Name : never;
}[CommandName];

export function commandId(name: string): string {
  return `harnessCockpit.${name}`;
}

export function runCommand<Name extends CommandName>(name: Name, ...args: ArgumentsOf<Name>): Thenable<unknown> {
  return vscode.commands.executeCommand(commandId(name), ...args);
}

/** A command for the editor to run later, from a row, a lens, a quick fix or a button. */
export function commandLink<Name extends CommandName>(
  title: string,
  name: Name,
  ...args: ArgumentsOf<Name>
): vscode.Command {
  return { title, command: commandId(name), arguments: args };
}

/** A command with the title that package.json gives it. */
export function declaredCommand({ extension }: vscode.ExtensionContext, name: string): vscode.Command | undefined {
  const declared: vscode.Command[] = extension.packageJSON.contributes.commands;
  return declared.find(({ command }) => command === commandId(name));
}

/** The id of the command that the editor itself makes for each view. */
export function focusCommand(view: keyof typeof VIEWS): string {
  return `${VIEWS[view]}.focus`;
}
