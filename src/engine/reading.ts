import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { openFrozen } from '../git/frozen';
import { changedSince, treeState } from '../git/tree-state';
import { snapshotAfter, snapshotBefore } from '../history/snapshots';
import type { Confinement } from '../model/agent';
import { messageOf } from '../model/errors';
import type { CheckedCitation, Citation, Finding } from '../model/finding';
import { kindOf } from '../model/roles';
import type { RunRecord } from '../model/run';
import { exchangePath } from '../runs/exchange';
import { frozenFolder } from '../runs/frozen-folder';
import type { Project } from '../runs/project';
import { findingsRead, heldReadOnly, readTheChange, type TreeMovement, wholeTarget } from '../verdict/checks/review';
import { checkCitation } from '../verdict/citations/check';
import { type Attempt, runAgent } from './attempt';
import type { Execution } from './execution';
import { launchFor } from './launch';
import type { Task } from './plan';

/** One agent reads and reports; we check its citations, and that it only read. */
export async function readingStage(job: Execution, id: string, task: Task, sideBySide = false): Promise<Attempt> {
  const exchange = exchangePath(id);
  const { confinement, args } = launchFor(job, id, task, exchange);
  const measure = await watchTree(job, id, confinement);
  const attempt = await runAgent(job, id, task, sideBySide);
  const { report, activity } = attempt;
  const record = job.store.read(id);
  const cite = citationChecker(job, record);
  const moving = measure();
  const findings: Finding[] = [];
  for (const [at, claim] of report.findings.entries()) {
    findings.push({ ...claim, ...(await cite(claim)), id: String(at + 1), raisedBy: [task.agent.backend] });
  }
  const moved = await moving;
  const reviewed =
    kindOf(record.role) === 'review' && attempt.facts.outcome === 'reported' ? record.subject : undefined;
  const wrote = new Set([...activity.wrote, ...moved.files.filter((path) => activity.redirectedTo.has(path))]);
  const readOnly = heldReadOnly(confinement, [...wrote], moved);
  // Screenshots that a CLI takes as arguments are seen without any tool call.
  const sawSomething = activity.didAnything || args.some((arg) => arg.includes(join(exchange, 'images')));
  const checks = [
    reviewed && (reviewed.files.length > 0 || !sawSomething) ? readTheChange(activity, findings) : undefined,
    attempt.facts.outcome === 'reported' || readOnly.result === 'failed' ? readOnly : undefined,
    reviewed && wholeTarget(reviewed),
    findingsRead(report.unreadFindings),
  ];
  job.store.update(id, {
    ...attempt.facts,
    findings,
    checks: checks.filter((check) => check !== undefined),
    changedFiles: moved.files,
  });
  return attempt;
}

/** Checks citations against the run's snapshot, which its agent could not reach. */
export function citationChecker(project: Project, record: RunRecord): (citation: Citation) => Promise<CheckedCitation> {
  const subject = record.subject ?? { target: { kind: 'question' }, label: '', files: [], leftOut: [], coAuthors: [] };
  const frozen = openFrozen(project, subject, frozenFolder(project, record.frozenIn ?? record.id));
  const mirrors = (record.exchanges ?? []).map((exchange) => join(exchange, 'files'));
  return ({ file, line, endLine, quote }) => checkCitation({ file, line, endLine, quote }, frozen, mirrors);
}

/** An unconfined reader is treated as one that could write: it gets raw snapshots, so whatever it does can be undone. */
async function watchTree(job: Execution, id: string, confinement: Confinement): Promise<() => Promise<TreeMovement>> {
  const unmeasured = (error: unknown): TreeMovement => ({ files: [], unmeasured: messageOf(error) });
  if (!job.git) return async () => unmeasured('this folder is not a git repository');
  if (confinement === 'none') {
    await snapshotBefore(job, id);
    return () => snapshotAfter(job, id).catch(unmeasured);
  }
  // A confined reader cannot move the tree, so it need not wait for the measure.
  const before = setImmediate().then(() => treeState(job.root));
  before.catch(() => {});
  return async () => before.then((state) => changedSince(job.root, state)).then((files) => ({ files }), unmeasured);
}
