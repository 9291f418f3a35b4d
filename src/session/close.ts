import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import type { Cockpit } from '../cockpit/base/model';
import { bookkeeping, isOpen } from '../cockpit/base/names';
import { nextUp } from '../cockpit/base/queue';
import { draftClose } from '../cockpit/close/draft';
import { kindOfSession, outcomeText, sliceTitle } from '../cockpit/close/outcome';
import { type ClosePlan, planClose } from '../cockpit/close/plan';
import { requireCockpit } from '../cockpit/find';
import { pageText } from '../cockpit/read/memory';
import { makePrivateFolder } from '../files/write';
import { tryGit } from '../git/git';
import { queuesOf } from '../history/queues';
import { proposedSubject } from '../history/writers-word';
import { requireNoWriter } from '../history/writing-lock';
import { CockpitError } from '../model/errors';
import { NO_REPOSITORY } from '../model/git-variables';
import { taskOf } from '../model/roles';
import { oneLine } from '../model/text';
import type { Project } from '../runs/project';
import { accountOf } from './account';
import { closedAttempts, everyRecord, sessionAttempts } from './attempts';
import { type Closed, type CloseRequest, finishClose, type PreparedClose, prepareClose } from './close-cockpit';
import { styleOf, subjectFor } from './commit-message';
import { type Evidence, sessionEvidence, unreadableRuns, writersObstacles } from './evidence';
import { findingsNow } from './memory';
import { requireSameSession } from './moved-session';
import { type Choice, noSlice, outcomeOf, withChoice } from './outcome';
import type { MayPublish } from './push';
import { sessionOf } from './session';

/** The draft never holds the evidence: that is measured each time, so an old draft cannot vouch for new work. */
export interface SessionClose extends PreparedClose, Pick<Evidence, 'evidence' | 'obstacles'> {
  leaveOut: string[];
  /** What the session was and why we take it so, with the project's name. */
  headline: string;
  /** The why alone, as a clause. */
  because: string;
  /** The cockpit's own files have changed since the last close, which the user may call a session. */
  planned: boolean;
  /** The last close left this slice not finished, and the user may call it finished as it is. */
  halfDone: boolean;
  message?: string | undefined;
}

export interface SessionCloseRequest extends Omit<CloseRequest, 'env' | 'evidence'> {
  choice?: Choice | undefined;
  /** For the work commit, or for the state commit when that is the only one. */
  message?: string | undefined;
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
  request: SessionCloseRequest = {},
): Promise<SessionClose> {
  const { leaveOut = [], choice = {}, message } = request;
  if (!request.readOnly) await requireNoWriter(context);
  const prepared = await prepareClose(requireCockpit(context.cwd), { ...request, env: context.env });
  const { cockpit, work, left } = prepared;
  const session = sessionOf(context.root, cockpit);
  const records = everyRecord(context);
  await requireSameSession(context, cockpit, session, records);
  const attempts = sessionAttempts(records, session, work.files);
  const given = withChoice(request.given ?? {}, choice);
  const named = given.prompt === undefined && !given.phase ? undefined : draftClose(cockpit, work, given).prompt;
  const inQueues = queuesOf(context.store).flatMap(({ slices }) =>
    slices.flatMap(({ prompt, runId }) => (runId ? prompt : [])),
  );
  const outcome = outcomeOf(session, attempts, work.files, inQueues, named);
  // Whoever says only "finished" or "not finished" speaks of a slice.
  const isSlice = given.shipped || choice.kind === 'unfinished';
  const prompt = outcome.prompt || (isSlice && named === undefined ? (nextUp(cockpit)?.file ?? '') : '');
  if (choice.kind && isSlice && !prompt && !given.phase) throw noSlice();
  const shipped = given.shipped ?? (given.phase && !prompt ? work.files.length > 0 : outcome.kind === 'shipped');
  const built = attempts.findLast(({ kept }) => kept)?.record;
  const title = prompt
    ? built && shipped && cockpit.prompts.find(({ file }) => file === prompt)?.title
    : built && taskOf(built);
  const proposed = proposedSubject(context.store, built?.id);
  const subject = title && subjectFor(await styleOf(context.root, 'HEAD'), { title, proposed, files: work.files });
  const cutShort = !shipped && outcome.cutShort;
  const measured = await sessionEvidence(context, session, { work, records, attempts, leaveOut, left, cutShort });
  const { evidence, obstacles, found } = measured;
  const { summary, ...account } = accountOf(context.store, attempts, {
    found,
    promptText: prompt && pageText(cockpit.root, prompt),
    unfinished: cutShort ? outcome.because : undefined,
  });
  const commits = work.commits.map(({ id, subject }) => `- ${subject} (${id})`).reverse();
  const draft = draftClose(cockpit, work, {
    settled: (await findingsNow(context)).settled,
    ...account,
    ...(summary && { summary: [summary, ...commits].join('\n') }),
    ...(subject && { commitMessage: subject }),
    ...given,
    ...(message && { commitMessage: message }),
    prompt,
    shipped,
  });
  const kind = kindOfSession(draft);
  const chosen = choice.kind !== undefined || choice.prompt !== undefined;
  const planned = work.files.length === 0 && (await pagesChanged(cockpit, leaveOut));
  const slice = cockpit.prompts.find((each) => each.file === prompt && isOpen(each));
  const halfDone = slice?.logs.some(({ target }) => target !== undefined && target === cockpit.lastLog?.file) ?? false;
  const namesOpenSlice = halfDone || (slice !== undefined && choice.prompt !== undefined);
  // Saying "finished" twice must not ship a second slice.
  const idle =
    chosen && !request.given
      ? work.files.length === 0 && cockpit.lastLog !== undefined && !planned && !(namesOpenSlice && shipped)
      : prepared.nothingToClose;
  const because = chosen || kind !== outcome.kind ? 'as you say' : outcome.because;
  return {
    ...prepared,
    nothingToClose: idle && !outcome.attempted,
    evidence,
    obstacles: [
      ...obstacles,
      ...(kind === 'unfinished' ? [] : await writersObstacles(context, records, attempts)),
      ...(shipped && halfDone && attempts.length === 0 && work.files.length === 0
        ? await writersObstacles(context, records, closedAttempts(records, session, prompt))
        : []),
      ...(await unreadableRuns(context, cockpit, records)),
    ],
    draft,
    leaveOut: [...leaveOut, ...left],
    headline: `${cockpit.name}. ${outcomeText(kind, sliceTitle(cockpit, draft))} (${because}).`,
    because,
    planned,
    halfDone,
    message,
  };
}

/** Refuses while there are obstacles, unless `override` gives the user's reason, which the log then records. */
export async function planSessionClose(close: SessionClose, override?: string): Promise<ClosePlan> {
  const { cockpit, draft, evidence, obstacles, leaveOut, message } = close;
  const reason = oneLine(override ?? '', 1000);
  if (obstacles.length > 0 && !reason) throw notReady(obstacles.map(({ problem }) => `${problem}.`));
  const problems = obstacles.map(({ problem }) => `${problem}.`).join(' ');
  const measured = [...evidence, ...(problems ? [`- **Override** : ${problems} Reason: ${reason}`] : [])].join('\n');
  return planClose(cockpit, { ...draft, evidence: `${draft.evidence}\n\n${measured}`.trim() }, { leaveOut, message });
}

export function notReady(problems: string[]): CockpitError {
  const message = ['The session is not ready to close:', ...problems.map((problem) => `- ${problem}`)].join('\n');
  return new CockpitError('refused', message, { next: { action: 'override' } });
}

/** Applies the plan, checks, pushes if asked, and runs the `after_close` command of config.toml. */
export async function finishSessionClose(
  context: Closer,
  plan: ClosePlan,
  push = false,
  mayPublish?: MayPublish,
): Promise<SessionClosed> {
  await requireNoWriter(context);
  const closed = await finishClose(plan, { env: context.env, push, mayPublish });
  return { ...closed, afterCloseFailure: await runAfterClose(context, plan).catch(String) };
}

async function pagesChanged(cockpit: Cockpit, leaveOut: string[]): Promise<boolean> {
  const { root, lastLog } = cockpit;
  const paths = ['--', ...bookkeeping(cockpit), ...leaveOut.map((file) => `:(exclude,literal)${file}`)];
  if (await tryGit(root, ['status', '--porcelain', ...paths])) return true;
  const closed = lastLog && (await tryGit(root, ['rev-list', '-1', 'HEAD', '--', lastLog.file]));
  return Boolean(closed && (await tryGit(root, ['diff', '--name-only', closed, 'HEAD', ...paths])));
}

/** Answers with how the command failed, if it did. */
export async function runAfterClose(
  { config, env, store }: Closer,
  plan: Pick<ClosePlan, 'root' | 'sessionId' | 'logFile'>,
): Promise<string | undefined> {
  const { afterClose, gateTimeoutSeconds } = config.settings;
  if (!afterClose?.trim()) return undefined;
  // A file and not a pipe, so that a command which leaves something running does not hold us up.
  const logPath = join(makePrivateFolder(store.folder), 'after-close.log');
  const log = openSync(logPath, 'w', 0o600);
  const child = spawn(afterClose, {
    shell: true,
    cwd: plan.root,
    env: {
      ...env,
      ...NO_REPOSITORY,
      ELECTRON_RUN_AS_NODE: undefined,
      COCKPIT_SESSION_ID: plan.sessionId,
      COCKPIT_LOG: plan.logFile,
    },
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
