import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { changedSince, treeState } from '../../git/tree-state';
import { snapshotAfter, snapshotBefore } from '../../history/snapshots';
import type { Confinement } from '../../model/agent';
import { messageOf } from '../../model/errors';
import type { CheckedCitation, Citation, Finding } from '../../model/finding';
import type { Conclusion, RunFacts, RunRecord } from '../../model/record';
import { withFacts } from '../../model/record';
import { kindOf } from '../../model/roles';
import { exchangePath } from '../../runs/exchange';
import { denialFor } from '../../runs/place';
import type { Coverage } from '../../verdict/coverage/coverage';
import {
  checklistAnswered,
  findingsRead,
  heldReadOnly,
  nothingLeftOver,
  openedNothing,
  readTheChange,
  type TreeMovement,
  wholeTarget,
} from '../../verdict/coverage/review';
import type { Report } from '../../verdict/report/parse';
import type { Execution } from '../agent/execution';
import { launchFor } from '../agent/launch';
import type { Reviewed } from '../agent/review-turns';
import { leftOverText, settleReview } from '../agent/review-turns';
import { runAgent } from '../agent/run-agent';
import type { Task } from '../plan/task';
import { placeToRead } from '../workspace/revision';
import { citationChecker } from './citations';
import type { StepScope } from './scope';

export interface Reading {
  /** The report as written. */
  text: string;
  report: Report;
  /** For the run's record. */
  facts: Conclusion & Pick<RunRecord, 'findings' | 'checks'> & RunFacts;
  cite(citation: Citation): Promise<CheckedCitation>;
}

/** One agent reads and reports; we check its citations, and that it only read. */
export async function runReader(inProject: StepScope, planned: Task): Promise<Reading> {
  const { id } = inProject.run;
  const { root, task, leave } = await placeToRead(inProject, { ...inProject.run, ...inProject.known.frozen }, planned);
  const scope = { ...inProject, root };
  const exchange = exchangePath(id);
  const { confinement, args } = launchFor(scope, id, task, exchange);
  const measure = await watchTree(inProject, id, confinement);
  const attempt = await runAgent(scope, id, task, scope.run.relation === 'opinion');
  const review = kindOf(scope.run.role) === 'review' ? await settleReview(scope, scope.run, task, attempt) : undefined;
  const { report, facts: ended } = review ?? attempt;
  const { activity } = attempt;
  const cite = citationChecker(
    scope,
    withFacts(scope.run, { ...scope.known.frozen, exchanges: attempt.exchanges }),
    denialFor(scope, [task.agent]),
  );
  const moving = measure();
  const findings: Finding[] = [];
  for (const [at, { ungraded: _, ...claim }] of report.findings.entries()) {
    findings.push({ ...claim, ...(await cite(claim)), id: String(at + 1), raisedBy: [task.agent.backend] });
  }
  const moved = await moving;
  await leave?.(ended.sessionId);
  const wrote = new Set([...activity.wrote, ...moved.files.filter((path) => activity.redirectedTo.has(path))]);
  const readOnly = heldReadOnly(confinement, [...wrote], moved);
  // Screenshots that a CLI takes as arguments are seen without any tool call.
  const sawSomething = activity.didAnything || args.some((arg) => arg.includes(join(exchange, 'images')));
  const reviewed = ended.outcome === 'reported' ? review : undefined;
  const { coverage } = attempt;
  const { subject, question } = task.brief;
  const checks = [
    reviewed && (coverage ? readTheChange(coverage) : sawSomething ? undefined : openedNothing()),
    ended.outcome === 'reported' || readOnly.result === 'failed' ? readOnly : undefined,
    reviewed && subject && wholeTarget(subject),
    reviewed?.report.verdict?.decision === 'GO'
      ? nothingLeftOver(leftOverText(reviewed.report), reviewed.afterAsking, reviewed.takenOut)
      : findingsRead(report.unreadFindings),
    reviewed && checklistAnswered(reviewed.layout.items, report.checklist),
  ];
  const facts = {
    ...ended,
    ...(review && { question }),
    ...(reviewed && reviewFacts(reviewed, coverage)),
    findings,
    checks: checks.filter((check) => check !== undefined),
    changedFiles: moved.files,
  };
  return { text: attempt.text, report, facts, cite };
}

function reviewFacts({ report }: Reviewed, coverage?: Coverage): RunFacts {
  const { answer, unverified, checklist, topFive, deferred, rechecks, verdict } = report;
  const orNone = <Item>(list: Item[] = []) => (list.length > 0 ? list : undefined);
  return {
    sections: { answer, unverified, checklist, topFive, deferred },
    rechecks: orNone(rechecks),
    unread: orNone(coverage?.unread()),
    leftOver: verdict?.decision === 'GO' ? orNone(leftOverText(report)) : undefined,
  };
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
