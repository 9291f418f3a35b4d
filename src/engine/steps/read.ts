import { join } from 'node:path';
import type { BriefRequest } from '../../brief/request';
import { freeze } from '../../git/freeze';
import { dismissalsFor } from '../../history/findings';
import type { RunRecord } from '../../model/record';
import type { Target } from '../../model/subject';
import { copyInto, frozenFolder } from '../../runs/frozen-folder';
import { missingGuidance } from '../../verdict/checks/sources';
import { mergeFindings } from '../../verdict/memory/merge';
import { readableBy } from '../agent/denied';
import { abortFacts } from '../agent/execution';
import type { StepOf } from '../plan/step';
import type { Task } from '../plan/task';
import { auditBrief } from './audit-brief';
import { withDeliverables } from './deliverables';
import { runReader } from './reader';
import type { Result, StepScope } from './scope';

/** One or several agents read and report. Their result is stored at once, so that a crash in a later step keeps it. */
export async function readStep(given: StepScope, step: StepOf<'read'>): Promise<Result> {
  const scope = withReadable(step.target ? await withFrozen(given, step.target) : given, step);
  const [sole, another] = step.tasks;
  const facts = sole && !another ? await readAlone(scope, step, sole) : await readSideBySide(scope, step);
  const review = scope.store.update(scope.run.id, facts);
  return { review, checks: review.checks, conclusion: { outcome: review.outcome, failure: review.failure } };
}

async function withFrozen(scope: StepScope, target: Target): Promise<StepScope> {
  const { id } = scope.run;
  const frozen = { subject: await freeze(scope, target, frozenFolder(scope, id)), frozenIn: id };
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

async function readAlone(scope: StepScope, step: StepOf<'read'>, task: Task): Promise<Partial<RunRecord>> {
  const { facts, report } = await runReader(scope, { ...task, brief: finishedBrief(scope, task.brief, step.template) });
  const missing = step.needsGuidance && facts.outcome === 'reported' && missingGuidance(report.answer);
  return missing ? { ...facts, outcome: 'no-verdict', failure: { message: missing } } : facts;
}

/** A brief that was written before the work existed is told of it now. */
function finishedBrief(scope: StepScope, planned: BriefRequest, template?: string): BriefRequest {
  const { frozen, stages } = scope.known;
  const brief = withDeliverables(planned, stages);
  if (brief.subject || !frozen) return brief;
  const { subject, frozenIn } = frozen;
  const told = { ...brief, subject, dismissals: dismissalsFor(scope.store, subject) };
  return brief.role === 'audit' ? auditBrief(told, frozenFolder(scope, frozenIn), template) : told;
}

async function readSideBySide(scope: StepScope, step: StepOf<'read'>): Promise<Partial<RunRecord>> {
  // The group as a whole repeats an earlier review, and knows who wrote the work.
  const alone = { earlier: undefined, author: undefined };
  const reviewers = await Promise.all(
    step.tasks.map((task) =>
      scope.runChild(
        { relation: 'opinion', asked: scope.run.asked },
        { ...step, tasks: [task], target: undefined },
        alone,
      ),
    ),
  );
  const failure = { message: reviewers.map((reviewer) => reviewer.failure?.message).join(' ') };
  const someReported = reviewers.some(({ outcome }) => outcome === 'reported');
  return {
    findings: mergeFindings(reviewers.map(({ findings }) => findings)),
    changedFiles: [...new Set(reviewers.flatMap(({ changedFiles }) => changedFiles))],
    ...(scope.signal.aborted
      ? abortFacts(scope)
      : someReported
        ? { outcome: 'reported' }
        : { outcome: 'failed', failure }),
  };
}
