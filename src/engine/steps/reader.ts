import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { changedSince, treeState } from '../../git/tree-state';
import { snapshotAfter, snapshotBefore } from '../../history/snapshots';
import type { Confinement } from '../../model/agent';
import { messageOf } from '../../model/errors';
import type { CheckedCitation, Citation, Finding } from '../../model/finding';
import type { Conclusion, RunRecord } from '../../model/record';
import { kindOf } from '../../model/roles';
import { exchangePath } from '../../runs/exchange';
import { denialFor } from '../../runs/place';
import { findingsRead, heldReadOnly, readTheChange, type TreeMovement, wholeTarget } from '../../verdict/checks/review';
import type { Report } from '../../verdict/report/parse';
import { runAgent } from '../agent/attempt';
import type { Execution } from '../agent/execution';
import { launchFor } from '../agent/launch';
import type { Task } from '../plan/task';
import { citationChecker } from './citations';
import type { StepScope } from './scope';

export interface Reading {
  /** The report as written. */
  text: string;
  report: Report;
  /** For the run's record. */
  facts: Conclusion & Pick<RunRecord, 'findings' | 'checks'> & Partial<RunRecord>;
  cite(citation: Citation): Promise<CheckedCitation>;
}

/** One agent reads and reports; we check its citations, and that it only read. */
export async function runReader(scope: StepScope, task: Task): Promise<Reading> {
  const { id } = scope.run;
  const exchange = exchangePath(id);
  const { confinement, args } = launchFor(scope, id, task, exchange);
  const measure = await watchTree(scope, id, confinement);
  const attempt = await runAgent(scope, id, task, scope.run.relation === 'opinion');
  const { report, activity } = attempt;
  const record = { ...scope.run, ...scope.known.frozen, exchanges: attempt.exchanges };
  const cite = citationChecker(scope, record, denialFor(scope, [task.agent]));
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
  const facts = {
    ...attempt.facts,
    findings,
    checks: checks.filter((check) => check !== undefined),
    changedFiles: moved.files,
  };
  return { text: attempt.text, report, facts, cite };
}

/** An unconfined reader is treated as one that could write: it gets raw snapshots, so whatever it does can be undone. */
async function watchTree(scope: Execution, id: string, confinement: Confinement): Promise<() => Promise<TreeMovement>> {
  const unmeasured = (error: unknown): TreeMovement => ({ files: [], unmeasured: messageOf(error) });
  if (!scope.git) return async () => unmeasured('this folder is not a git repository');
  if (confinement === 'none') {
    await snapshotBefore(scope, id);
    return () => snapshotAfter(scope, id).catch(unmeasured);
  }
  // A confined reader cannot move the tree, so it need not wait for the measure.
  const before = setImmediate().then(() => treeState(scope.root));
  before.catch(() => {});
  return async () => before.then((state) => changedSince(scope.root, state)).then((files) => ({ files }), unmeasured);
}
