import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { isOpen } from '../cockpit/base/names';
import { type CloseDraft, draftClose } from '../cockpit/close/draft';
import { type ClosePlan, planClose } from '../cockpit/close/plan';
import { requireCockpit } from '../cockpit/find';
import { makePrivateFolder } from '../files/write';
import { requireNoWriter } from '../history/writing-lock';
import { CockpitError } from '../model/errors';
import type { RunRecord } from '../model/record';
import { oneLine } from '../model/text';
import type { Project } from '../runs/project';
import { type Closed, type CloseRequest, finishClose, type PreparedClose, prepareClose } from './close-cockpit';
import { type Evidence, sessionEvidence } from './evidence';
import { type Session, sessionOf } from './session';
import { sessionWriters } from './state';

/** The draft never holds the evidence: that is measured each time, so an old draft cannot vouch for new work. */
export interface SessionClose extends PreparedClose, Evidence {
  leaveOut: string[];
}

export interface SessionClosed extends Closed {
  /** How the `after_close` command failed. The close itself stands. */
  afterCloseFailure?: string;
}

interface Closer extends Project {
  config: { settings: { afterClose?: string; gateTimeoutSeconds: number } };
}

/** The first of three steps, for the cockpit at `context.cwd`. Call it again once the user has edited the draft. */
export async function prepareSessionClose(
  context: Project & { cwd: string },
  { given, leaveOut = [], readOnly }: Pick<CloseRequest, 'given' | 'leaveOut' | 'readOnly'> = {},
): Promise<SessionClose> {
  if (!readOnly) await requireNoWriter(context);
  const prepared = await prepareClose(requireCockpit(context.cwd), { env: context.env, given, leaveOut, readOnly });
  const { cockpit, work } = prepared;
  const session = sessionOf(context.root, cockpit);
  const writers = sessionWriters(context, session, work.files);
  const built = given?.phase ? {} : promptBuilt(session, writers, work.files.length === 0);
  return {
    ...prepared,
    nothingToClose: prepared.nothingToClose && !built.shipped,
    ...(await sessionEvidence(context, session, { files: work.files, writers, leaveOut })),
    draft: draftClose(cockpit, work, { ...built, ...given }),
    leaveOut,
  };
}

/** Refuses while there are obstacles, unless `override` gives the user's reason, which the log then records. */
export async function planSessionClose(close: SessionClose, override?: string): Promise<ClosePlan> {
  const { cockpit, draft, evidence, obstacles, leaveOut } = close;
  const reason = oneLine(override ?? '', 1000);
  if (obstacles.length > 0 && !reason) throw notReady(obstacles.map(({ problem }) => `${problem}.`));
  const problems = obstacles.map(({ problem }) => `${problem}.`).join(' ');
  const measured = [...evidence, ...(problems ? [`- **Override** : ${problems} Reason: ${reason}`] : [])].join('\n');
  return planClose(cockpit, { ...draft, evidence: `${draft.evidence}\n\n${measured}`.trim() }, { leaveOut });
}

export function notReady(problems: string[]): CockpitError {
  const message = ['The session is not ready to close:', ...problems.map((problem) => `- ${problem}`)].join('\n');
  return new CockpitError('refused', message, { next: { action: 'override' } });
}

/** Applies the plan, checks, pushes if asked, and runs the `after_close` command of config.toml. */
export async function finishSessionClose(context: Closer, plan: ClosePlan, push = false): Promise<SessionClosed> {
  await requireNoWriter(context);
  const closed = await finishClose(plan, { env: context.env, push });
  return { ...closed, afterCloseFailure: await runAfterClose(context, plan).catch(String) };
}

/** The session shipped the prompt that its runs built, which need not be the cockpit's next one. */
function promptBuilt({ cockpit, inTree }: Session, writers: RunRecord[], onlyPages: boolean): Partial<CloseDraft> {
  // With no code to show for it, only a run that says it is done counts.
  const built = new Set(
    writers.filter(({ verdict }) => !onlyPages || verdict?.decision === 'DONE').map(({ prompt }) => prompt),
  );
  const prompts = cockpit?.prompts.filter((prompt) => isOpen(prompt) && built.has(inTree(prompt.file))) ?? [];
  const [first] = prompts;
  if (!first) return {};
  const isNext = prompts.some(({ file }) => file === cockpit?.nextSlice?.file);
  return { ...(!isNext && { prompt: first.file }), ...(onlyPages && { shipped: true }) };
}

async function runAfterClose({ config, env, store }: Closer, plan: ClosePlan): Promise<string | undefined> {
  const { afterClose, gateTimeoutSeconds } = config.settings;
  if (!afterClose?.trim()) return undefined;
  // A file and not a pipe, so that a command which leaves something running does not hold us up.
  const logPath = join(makePrivateFolder(store.folder), 'after-close.log');
  const log = openSync(logPath, 'w', 0o600);
  const child = spawn(afterClose, {
    shell: true,
    cwd: plan.root,
    env: { ...env, ELECTRON_RUN_AS_NODE: undefined, COCKPIT_SESSION_ID: plan.sessionId, COCKPIT_LOG: plan.logFile },
    stdio: ['ignore', log, log],
    timeout: gateTimeoutSeconds * 1000,
    killSignal: 'SIGKILL',
    windowsHide: true,
  });
  closeSync(log);
  const code = await new Promise((resolve, reject) => child.once('exit', resolve).once('error', reject));
  if (code === 0) return undefined;
  return `The after_close command ${code === null ? 'was stopped' : `failed (exit ${code})`}. Its output is in ${logPath}.`;
}
