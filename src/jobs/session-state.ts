import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freeze } from '../git/freeze';
import { fingerprint } from '../git/tree-state';
import { codeOf } from '../model/errors';
import type { Run, RunRecord } from '../model/run';
import type { Subject } from '../model/subject';
import { auditReasons } from './audit-brief';
import { readRun } from './history/read-run';
import { recentRecords } from './history/recent';
import type { Project } from './project';
import { type Session, sessionTarget } from './slice/session';

export interface GateRun {
  record: RunRecord;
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

/** The latest run of this project's gates. */
export async function lastGateRun(project: Project, session: Session): Promise<GateRun | undefined> {
  const except = session.except.join('\0');
  const record = recentRecords(project.store).find(({ gatedTree }) => gatedTree?.except.join('\0') === except);
  if (!record?.gatedTree) return undefined;
  const current = record.gatedTree.fingerprint === (await fingerprint(project.root, session.except));
  const passed = record.gates?.every(({ result }) => result === 'passed');
  return { record, standing: current ? (passed ? 'passed' : 'failed') : 'outdated' };
}

/** Whether the session's work needs an audit, and whether it has had one. */
export async function auditState(project: Project, session: Session): Promise<AuditState> {
  const folder = mkdtempSync(join(tmpdir(), 'cockpit-audit-'));
  try {
    const work = await freeze(project, await sessionTarget(project, session), folder);
    const reasons = auditReasons(work, folder);
    const record = recentRecords(project.store).find(
      ({ id, role, subject, frozenIn, endedAt }) =>
        role === 'audit' && endedAt && subject?.base === work.base && !isOneOfSeveral(project, id, frozenIn),
    );
    const run = record && (await readRun(project, record.id));
    const problem = auditProblem(run, work);
    return { reasons, run, cleared: problem === undefined, problem };
  } catch (error) {
    if (codeOf(error) === 'nothing-to-review') return { reasons: [], cleared: false };
    throw error;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** One reviewer of a group speaks only through the group's verdict. */
function isOneOfSeveral({ store }: Project, id: string, frozenIn?: string): boolean {
  return frozenIn !== undefined && frozenIn !== id && store.tryRead(frozenIn)?.role === 'audit';
}

function auditProblem(run: Run | undefined, work: Subject): string | undefined {
  if (!run) return 'it has not run';
  if (run.recommendation === 'fix' || run.recommendation === 'unverified')
    return `the last one ended as ${run.recommendation}`;
  // A file added since is no part of the audit's own staleness, but it is part of the work.
  const audited = new Map(run.subject?.files.map(({ path, blob }) => [path, blob]));
  const same =
    work.files.length === audited.size &&
    work.files.every(({ path, blob }) => audited.has(path) && audited.get(path) === blob);
  if (run.stale || !same) return 'the work has changed since the last one';
  const settled =
    run.findings.length > 0 && run.findings.every(({ state }) => state === 'dismissed' || state === 'deferred');
  const checked = run.checks.every(({ result }) => result === 'passed');
  return run.recommendation === 'ship' || (settled && checked) ? undefined : 'the last one left a decision to you';
}
