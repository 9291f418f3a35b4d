import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { reasonsToAsk, waitsForReview } from '../evidence/experiments/asks';
import { freeze } from '../git/freeze';
import { fingerprint } from '../git/tree-state';
import { readRun } from '../history/read-run';
import { codeOf } from '../model/errors';
import type { Check } from '../model/finding';
import type { GateResult, RunRecord } from '../model/record';
import { related } from '../model/relation';
import type { Run } from '../model/run';
import type { Subject } from '../model/subject';
import type { Project } from '../runs/project';
import { everyRecord, sessionAttempts } from './attempts';
import { auditReasons } from './audit-due';
import { writersOpenChecks } from './open-checks';
import { type Session, sessionTarget } from './session';

export interface GateRun {
  record: RunRecord;
  /** Its results, and any gate that failed earlier on the same tree and has not been run again. */
  gates: GateResult[];
  /** `outdated`: the work has changed since. */
  standing: 'passed' | 'failed' | 'outdated';
}

export interface AuditState {
  /** Why an audit is due. None means that it is skipped. */
  reasons: string[];
  /** The latest audit of this session's work. */
  run?: Run;
  /** It is of the work as it is now, and found it fit or left only findings that the user has settled. */
  cleared: boolean;
  /** In words, when it has not cleared. */
  problem?: string;
}

/** The latest gate run of this session. Each of `leaveOut` names files that may have come since, and are not work. */
export async function lastGateRun(
  project: Project,
  session: Session,
  ...leaveOut: string[][]
): Promise<GateRun | undefined> {
  const records = everyRecord(project);
  const runs = ofSession(records, session).filter(({ gatedTree }) => gatedTree);
  const [record] = runs;
  if (!record) return undefined;
  const tested = record.gatedTree?.fingerprint;
  const isCurrent = async (except: string[]) => tested === (await fingerprint(project.root, except));
  let current = await isCurrent(session.except);
  for (const files of leaveOut) current ||= files.length > 0 && (await isCurrent([...session.except, ...files]));
  // Running other gates does not clear one that failed on this same tree.
  const results = runs.filter(({ gatedTree }) => gatedTree?.fingerprint === tested).flatMap(({ gates = [] }) => gates);
  const gates = results.filter(
    (gate) =>
      gate === results.find(({ command }) => command === gate.command) &&
      (gate.result === 'failed' || record.gates?.includes(gate)),
  );
  gates.push(...owedGates(records, session).filter(({ command }) => !gates.some((gate) => gate.command === command)));
  const passed = gates.every(({ result }) => result === 'passed');
  return { record, gates, standing: current ? (passed ? 'passed' : 'failed') : 'outdated' };
}

/** The gates that failed on a writer's work and have not passed since. No edit clears them. */
export function owedGates(records: RunRecord[], session: Session): GateResult[] {
  const writers = sessionAttempts(records, session).filter(({ undone }) => !undone);
  const own = writers.flatMap(({ record }) => record.gates ?? []).map(({ command }) => command);
  const results = ofSession(records, session)
    .flatMap(({ gates = [] }) => gates)
    .filter(({ command, result }) => own.includes(command) && (result === 'passed' || result === 'failed'));
  return results.filter(
    (gate) => gate.result === 'failed' && gate === results.find(({ command }) => command === gate.command),
  );
}

/** Whether the session's work needs an audit, and whether it has had one. */
export async function auditState(project: Project, session: Session, leaveOut: string[] = []): Promise<AuditState> {
  const folder = mkdtempSync(join(tmpdir(), 'cockpit-audit-'));
  try {
    const work = await freeze(
      project,
      await sessionTarget(project, { ...session, except: [...session.except, ...leaveOut] }),
      folder,
    );
    const reasons = [...auditReasons(work, folder), ...reasonsToAsk(await checksToAskAbout(project, session))];
    // One reviewer of a group speaks only through the group's verdict.
    const records = everyRecord(project);
    // A slice that goes on after a close is audited from its own start, which lies before the session's.
    const turns = ofSession(records, session).flatMap(({ id, continues }) => (continues ? id : []));
    const record = records.find(
      (each) =>
        each.role === 'audit' &&
        each.endedAt &&
        (each.subject?.base === work.base || turns.includes(each.job)) &&
        each.relation !== 'opinion',
    );
    const run = record && (await readRun(project, record.id));
    const problem = auditProblem(run, work, leaveOut);
    return { reasons, run, cleared: problem === undefined, problem };
  } catch (error) {
    if (codeOf(error) === 'nothing-to-review') return { reasons: [], cleared: false };
    throw error;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** What the experiments on the session's writers left to a reviewer, as far as their own reviews have not settled it. */
export async function checksToAskAbout(project: Project, session: Session): Promise<Check[]> {
  const records = everyRecord(project);
  const open = await writersOpenChecks(project, records, sessionAttempts(records, session));
  return open.flatMap(({ checks }) => checks).filter(waitsForReview);
}

function ofSession(records: RunRecord[], { key }: Session): RunRecord[] {
  return records.filter(({ session }) => session === key);
}

function auditProblem(run: Run | undefined, work: Subject, leaveOut: string[]): string | undefined {
  if (!run) return 'it has not run';
  if (run.recommendation === 'unverified') return 'the last audit gave no result that we can rely on';
  // A file added since is no part of the audit's own staleness, but it is part of the work.
  const unread = [...leaveOut, ...(run.subject?.leftOut.map(({ path }) => path) ?? [])];
  // An audit that starts earlier has also read work that is closed.
  const counts = (path: string) =>
    !unread.includes(path) && (run.subject?.base === work.base || work.files.some((file) => file.path === path));
  const content = (subject?: Subject) =>
    JSON.stringify(subject?.files.filter(({ path }) => counts(path)).map(({ path, blob }) => [path, blob]));
  if (run.stale || content(run.subject) !== content(work)) return 'the work has changed since the last audit';
  if (run.recommendation === 'ship') return undefined;
  if (run.recommendation === 'fix') return 'the last audit found something to fix';
  const settled =
    run.findings.length > 0 && run.findings.every(({ state }) => state === 'dismissed' || state === 'deferred');
  const checked = [run, ...related(run, 'opinion')].every(
    ({ outcome, verdict, checks }) =>
      outcome === 'reported' && verdict?.decision !== 'BLOCKED' && checks.every(({ result }) => result === 'passed'),
  );
  return settled && checked ? undefined : 'the last audit left a decision to you';
}
