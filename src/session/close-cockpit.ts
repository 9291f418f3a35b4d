import type { Cockpit, CockpitLocation } from '../cockpit/base/model';
import type { CheckResult } from '../cockpit/check/finding';
import { applyClose, type CloseCommits } from '../cockpit/close/apply';
import { type CloseDraft, draftClose } from '../cockpit/close/draft';
import { hasUnsettledClose, settleClose } from '../cockpit/close/journal';
import { filesToLeave, likelySecrets } from '../cockpit/close/left-out';
import type { ClosePlan } from '../cockpit/close/plan';
import { isAlreadyClosed } from '../cockpit/close/validate';
import { readFollowingRenames } from '../cockpit/edit/queue';
import { requireSoundState } from '../cockpit/edit/state-json';
import { inspectCockpit } from '../cockpit/inspect';
import { type SessionWork, sessionWork } from '../cockpit/work';
import type { Env } from '../model/agent';
import { CockpitError } from '../model/errors';
import { type MayPublish, pushChecked } from './push';

export interface CloseRequest {
  env: Env;
  /** What `parseDraft` read, or what the user answered. */
  given?: Partial<CloseDraft> | undefined;
  /** Markdown lines for the log, after the draft's own: gate results, the audit, deferred items, an override. */
  evidence?: string[] | undefined;
  /** Uncommitted files that are not work, such as the draft's own. */
  leaveOut?: string[] | undefined;
  /** Files or folders of work that the user keeps out of the commit. */
  leave?: string[] | undefined;
  /** The user has been through the files, so only `leave` is left out. */
  withSecrets?: boolean | undefined;
  /** Write nothing, not even to settle an interrupted close. */
  readOnly?: boolean | undefined;
}

export interface PreparedClose {
  cockpit: Cockpit;
  work: SessionWork;
  draft: CloseDraft;
  /** There is no work since the last close, and the draft adds nothing to it. */
  nothingToClose: boolean;
  /** Uncommitted work that stays out of the commit, and out of `work`. */
  left: string[];
  /** What became of an interrupted close. It is among the notes. */
  settled?: string | undefined;
  /** For the user. */
  notes: string[];
}

export interface Closed extends CloseCommits {
  version: 1;
  sessionId: string;
  logFile: string;
  check: CheckResult;
  pushed: boolean;
  /** Why a push that was asked for did not happen. The close itself stands. */
  pushFailure?: string | undefined;
}

/** The first of three steps; `planClose` and `finishClose` follow. */
export async function prepareClose(location: CockpitLocation, request: CloseRequest): Promise<PreparedClose> {
  const { env, given, evidence = [], leaveOut = [], readOnly } = request;
  if (readOnly && hasUnsettledClose(location.root, env)) {
    throw new CockpitError('busy', 'Another close is under way or was interrupted.', { next: { action: 'close' } });
  }
  const settled = await settleClose(location.root, env);
  const cockpit = await readFollowingRenames(location);
  requireSoundState(cockpit);
  const measured = await sessionWork(cockpit);
  const secrets = request.withSecrets ? [] : await likelySecrets(cockpit.root, measured.uncommitted);
  const left = [...new Set([...filesToLeave(measured.uncommitted, request.leave ?? []), ...secrets])];
  const kept = (files: string[]) => files.filter((file) => !leaveOut.includes(file) && !left.includes(file));
  const work = { ...measured, files: kept(measured.files), uncommitted: kept(measured.uncommitted) };
  const draft = draftClose(cockpit, work, given);
  const added = evidence.filter((line) => !draft.evidence.includes(line));
  return {
    cockpit,
    work,
    draft: { ...draft, evidence: [draft.evidence, ...added].filter(Boolean).join('\n') },
    nothingToClose: isAlreadyClosed(cockpit, work, draft),
    left,
    settled,
    notes: [
      settled,
      work.caveat,
      ...left.map((file) =>
        secrets.includes(file)
          ? `Left out, since it may hold a secret: ${file}. Stage it to have it committed.`
          : `Left out: ${file}`,
      ),
    ].flatMap((note) => note ?? []),
  };
}

/** Applies a plan, checks the result, and pushes if that is asked for and the check has no failure. */
export async function finishClose(
  plan: ClosePlan,
  { env, push, mayPublish }: { env: Env; push?: boolean; mayPublish?: MayPublish },
): Promise<Closed> {
  const commits = await applyClose(plan, env);
  const { check } = await inspectCockpit({ root: plan.root, folder: plan.folder });
  const pushFailure = push ? await pushChecked(plan.root, check, mayPublish) : undefined;
  return {
    version: 1,
    sessionId: plan.sessionId,
    logFile: plan.logFile,
    ...commits,
    check,
    pushed: Boolean(push && !pushFailure),
    pushFailure,
  };
}
