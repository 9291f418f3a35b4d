import { join } from 'node:path';
import type { BriefRequest } from '../../brief/request';
import { missingGuidance } from '../../evidence/sources';
import { freeze } from '../../git/freeze';
import type { RunFacts } from '../../model/record';
import { withFacts } from '../../model/record';
import type { Target } from '../../model/subject';
import { takingIn } from '../../model/subject';
import { copyInto, frozenFolder } from '../../runs/frozen-folder';
import { readableBy } from '../agent/denied';
import { SEEN } from '../agent/frozen-change';
import { RAISED } from '../agent/review-turns';
import type { StepOf } from '../plan/step';
import type { Task } from '../plan/task';
import { withAsks } from './asks-brief';
import { auditBrief } from './audit-brief';
import { withDeliverables } from './deliverables';
import { withEvidence } from './evidence-brief';
import { readSideBySide } from './opinions';
import { runReader } from './reader';
import { earlierOf, soundRechecks, withEarlier } from './recheck';
import type { Result, StepScope } from './scope';
import { briefOn } from './subject-brief';

/** One or several agents read and report. Their result is stored at once, so that a crash in a later step keeps it. */
export async function readStep(given: StepScope, step: StepOf<'read'>): Promise<Result> {
  const scope = withReadable(step.target ? await withFrozen(given, step.target) : given, step);
  const tasks = await Promise.all(
    step.tasks.map(async (task) => ({ ...task, brief: await finishedBrief(scope, task.brief, step.template) })),
  );
  const [sole, another] = tasks;
  const facts =
    sole && !another ? await readAlone(scope, step, sole) : await readSideBySide(scope, tasks, step.completes);
  const review = scope.store.update(scope.run.id, facts);
  return { review, checks: review.checks, conclusion: { outcome: review.outcome, failure: review.failure } };
}

async function withFrozen(scope: StepScope, target: Target): Promise<StepScope> {
  const { id } = scope.run;
  const whole = takingIn(target, scope.known.stages?.implement?.changedFiles);
  const frozen = { subject: await freeze(scope, whole, frozenFolder(scope, id)), frozenIn: id };
  copyInto(join(frozenFolder(scope, scope.id), 'images'), join(frozenFolder(scope, id), 'images'));
  return { ...scope, run: scope.store.update(id, frozen), known: { ...scope.known, frozen } };
}

/** Work that was frozen while the job ran has yet to lose the files that its readers are denied. */
function withReadable(scope: StepScope, { tasks, sharedWith }: StepOf<'read'>): StepScope {
  const given = scope.known.frozen;
  if (!given || tasks[0]?.brief.subject) return scope;
  const readers = [...tasks.map(({ agent }) => agent), sharedWith];
  const frozen = { ...given, subject: readableBy(scope, readers, given.subject, frozenFolder(scope, given.frozenIn)) };
  if (frozen.subject === given.subject) return scope;
  return { ...scope, run: scope.store.update(scope.run.id, frozen), known: { ...scope.known, frozen } };
}

async function readAlone(scope: StepScope, step: StepOf<'read'>, task: Task): Promise<RunFacts> {
  const resumed = task.resume?.run;
  if (resumed)
    for (const name of [SEEN, RAISED]) copyInto(scope.store.path(resumed, name), scope.store.path(scope.run.id, name));
  const { facts, report } = await runReader(scope, task);
  const missing = step.needsGuidance && facts.outcome === 'reported' && missingGuidance(report.answer);
  if (missing) return { ...facts, outcome: 'no-verdict', failure: { message: missing } };
  const run = withFacts(scope.run, facts);
  const earlier = await earlierOf(scope, run, task.brief);
  if (!earlier) return facts;
  const { rechecks, doubted } = await soundRechecks(scope, run, earlier);
  // One of several reviewers only answers. Their group carries the findings.
  if (run.relation === 'opinion') return { ...facts, rechecks };
  const answerTo = (id: string) => rechecks.find((each) => each.id === id);
  return { ...facts, rechecks, ...(await withEarlier(scope, run, earlier, answerTo, doubted)) };
}

/** A brief that was written before the work existed is told of it now. One of several reviewers has been told already. */
async function finishedBrief(scope: StepScope, planned: BriefRequest, template?: string): Promise<BriefRequest> {
  if (scope.run.relation === 'opinion') return planned;
  const { frozen, stages, asks, writer = stages?.implement?.id } = scope.known;
  const brief = withDeliverables(planned, stages);
  if (brief.subject || !frozen) return brief;
  const folder = frozenFolder(scope, frozen.frozenIn);
  const told = await briefOn(scope, brief, frozen.subject, folder, scope.run.follows);
  const asked = withAsks(brief.role === 'audit' ? auditBrief(told, folder, template) : told, asks);
  return writer === undefined ? asked : withEvidence(asked, scope.store, writer);
}
