// The steps of the full loop, which stops at a stage that is blocked, fails or waits, and later goes on from there.

import { composeBrief } from '../../brief/compose';
import { CHECK, notRun } from '../../evidence/checks';
import { writeAtomic } from '../../files/write';
import { readRun } from '../../history/read-run';
import type { RunRecord } from '../../model/record';
import { kindOf } from '../../model/roles';
import type { Run } from '../../model/run';
import { frozenFolder } from '../../runs/frozen-folder';
import { auditReasons } from '../../session/audit-due';
import { abortFacts } from '../agent/execution';
import type { StepOf } from '../plan/step';
import { withDeliverables } from './deliverables';
import type { Result, StepScope } from './scope';

/** Runs a stage unless it is done already. */
export async function stageStep(scope: StepScope, step: StepOf<'stage'>): Promise<Result> {
  const { name } = step;
  const earlier = await earlierRun(scope, step);
  const last = scope.store.related(scope.run, 'stage').findLast(({ sentBack }) => sentBack);
  const objection = last && (await readRun(scope, last.id));
  const stages = { ...(objection?.stage && { [objection.stage]: objection }), ...scope.known.stages };
  const latest =
    earlier && isDone(earlier) && !(objection && overrules(objection, earlier))
      ? earlier
      : await readRun(
          scope,
          (await scope.runChild({ relation: 'stage', stage: name }, step.step, { earlier: earlier?.id, stages })).id,
        );
  if (scope.signal.aborted) return { halted: true, conclusion: abortFacts(scope) };
  if (!isDone({ ...latest, stale: false })) {
    const outcome = latest.outcome === 'waiting' ? 'waiting' : 'failed';
    return { halted: true, conclusion: { outcome, failure: { message: `The loop stopped at the ${name} stage.` } } };
  }
  const author = name === 'implement' ? (latest.backend ?? undefined) : scope.known.author;
  return { stages: { ...scope.known.stages, [name]: latest }, author };
}

export async function handBackStep({ store, run, known }: StepScope, { brief }: StepOf<'hand-back'>): Promise<Result> {
  const address = { exchange: store.path(run.id), writesReport: false };
  writeAtomic(store.path(run.id, 'brief.md'), composeBrief(withDeliverables(brief, known.stages), address), 0o600);
  return {
    conclusion: {
      outcome: 'waiting',
      failure: { message: `The loop is waiting for you to do the ${run.stage} stage.` },
    },
  };
}

export async function sumUpStep(scope: StepScope): Promise<Result> {
  const { implement, validate } = scope.known.stages ?? {};
  scope.store.update(scope.run.id, { changedFiles: implement?.changedFiles ?? [] });
  // A review is not an audit, and the close will ask for one that is due.
  const reasons = validate?.subject ? auditReasons(validate.subject, frozenFolder(scope, validate.id)) : [];
  const due = notRun(CHECK.audit, `an audit is due (${reasons.join('; ')}), and has not run`);
  return { checks: reasons.length > 0 ? [due] : [], conclusion: { outcome: 'reported' } };
}

/** Work done by hand and its gates share a stage's name, and each looks for a run of its own kind. */
async function earlierRun(scope: StepScope, { name, step, mandatory }: StepOf<'stage'>): Promise<Run | undefined> {
  const runs = scope.store.related(scope.run, 'stage').filter(({ stage }) => stage === name);
  const ranGates = ({ role }: RunRecord) => role === 'verify';
  const last = step.kind === 'gates' ? runs.at(-1) : runs.findLast((run) => !ranGates(run));
  if (!last || (step.kind === 'gates' && !ranGates(last) && (mandatory || !isWaived(last)))) return undefined;
  return readRun(scope, last.id);
}

/** A review of code that has changed since is done again; written work is never redone for being built upon. */
function isDone({ recommendation, stale, role }: Run): boolean {
  return recommendation !== 'fix' && recommendation !== 'unverified' && !(stale && kindOf(role) !== 'write');
}

function isWaived({ checks }: Pick<RunRecord, 'checks'>): boolean {
  return checks.some(({ name, result }) => name === CHECK.handedBack && result === 'not-run');
}

/** Work that was sent back is written and judged anew. */
function overrules(objection: Run, stage: Run): boolean {
  return (
    stage.stage !== 'practices' && !isWaived(stage) && stage.id.localeCompare(objection.id, 'en', { numeric: true }) < 0
  );
}
