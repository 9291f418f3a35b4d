import { CHECK } from '../../evidence/checks';
import { waitsForReview } from '../../evidence/experiments/asks';
import { hiddenIn } from '../../evidence/ignored-files';
import { PATH_CHECKS } from '../../evidence/paths';
import type { JobId } from '../../model/actions';
import { isMissed } from '../../model/mutant';
import type { Offer } from '../../model/next-step';
import { isComment, partsOf, related } from '../../model/relation';
import { kindOf } from '../../model/roles';
import type { Run } from '../../model/run';
import { canApply, canProve, isApplied } from '../finding-advice';
import { objectingStage } from '../loop-objection';
import { MOST_FAILED_STARTS } from '../outcome-reason';
import type { Facts } from '../recommend';
import { isSettled, isSlice } from '../recommend';
import { gaveNoOpinion, resumeObstacle } from '../resumable';

/** What the user can do about a run, the likeliest first. */
export function nextActions(run: Run): JobId[] {
  if (run.outcome === 'running') return ['cancel-run'];
  if (run.queue) return [];
  if (run.checkout !== undefined) return actionsInQueue(run);
  const kind = kindOf(run.role);
  const standing = run.findings.filter((finding) => !isSettled(finding));
  const reported = run.outcome === 'reported';
  const standsAlone = run.job === run.id && !isComment(run);
  const attempt = attemptOf(run);
  const failed = attempt.backend !== null && standsAlone && gaveNoOpinion(attempt);
  const hopeless = (run.failedStarts ?? 0) >= MOST_FAILED_STARTS;
  const changed = (run.changes?.length ?? 0) > 0;
  const unsettled = reported && run.recommendation !== 'ship';
  const continuable = isSlice(run) && unsettled;
  const unfinished = continuable && run.recommendation !== 'decide';
  const notRun = (check: string) => run.checks.some(({ name, result }) => name === check && result === 'not-run');
  const gated = (run.gates?.length ?? 0) > 0;
  const gatesInDoubt = gated && (run.stale || notRun(CHECK.gate) || notRun(CHECK.measured));
  const strayed = run.checks.some(({ name, result }) => result === 'failed' && PATH_CHECKS.includes(name));
  const onlyPaths = !failed && !run.gates?.some(({ result }) => result === 'failed');
  // Only Claude is held to a list of commands, so only there does adding to it help.
  const refused = continuable && run.backend === 'claude' && Boolean(run.refusedCommands?.length);
  const provable = reported && run.subject !== undefined && run.findings.some(canProve);
  const awaitsYes = run.findings.some(({ proof, proofDetails }) => proofDetails && !proof);
  const hasFix = reported && run.stale && kind === 'review' && standing.some(isApplied);
  const offers: [JobId, boolean][] = [
    // Handing back a path that the user would accept only has the writer take good work out.
    ['allow', strayed && onlyPaths],
    ['continue-slice', unfinished || objectingStage(run) !== undefined],
    ['allow-commands', refused],
    ['resume', failed && !unfinished && !hopeless && !resumeObstacle(attempt)],
    ['send-afresh', failed && !hopeless],
    ['doctor', hopeless || attempt.outcome === 'auth'],
    ['continue-loop', run.role === 'loop' && !reported],
    ['allow', strayed && !onlyPaths],
    ['apply', reported && run.findings.some(canApply)],
    ['prove', provable && awaitsYes],
    ['review-again', hasFix],
    [
      'judge',
      reported && standing.some(({ ruling, state, proof }) => !ruling && state === 'open' && proof !== 'reproduced'),
    ],
    ['have-it-fixed', reported && !standing.every(isApplied)],
    [
      'review-again',
      (reported || run.relation === 'review') &&
        kind === 'review' &&
        run.subject !== undefined &&
        (run.stale || run.recommendation !== 'ship'),
    ],
    ['prove', provable],
    ['prove-again', run.role === 'prove' && run.recommendation !== 'ship' && run.recommendation !== 'read'],
    ['verify', run.role === 'verify' ? !run.stage && run.recommendation !== 'ship' : continuable && gatesInDoubt],
    ['audit', reported && !unfinished && notRun(CHECK.audit)],
    ['name-gate', continuable && !gated && notRun(CHECK.gate)],
    ['continue-slice', continuable && !unfinished],
    ['allow', hiddenIn(run.checks).length > 0],
    ['close', isOfSession(run) && run.recommendation === 'ship' && !run.stillStanding && !run.isClosed],
    ['test-lines', reported && missesLines(run)],
    ['changes', changed],
    ['undo', changed],
  ];
  return [...new Set(offers.filter(([, offered]) => offered).map(([action]) => action))];
}

/** It works on, or audits, the session of a cockpit. */
export function isOfSession({ id, job, role, subject, prompt, underCockpit }: Facts): boolean {
  const target = subject?.target;
  const auditsSession = role === 'audit' && job === id && target?.kind === 'since' && Boolean(target.except?.length);
  return prompt !== undefined || Boolean(underCockpit) || auditsSession;
}

const missesLines = ({ mutants = [] }: Run) => mutants.some(isMissed);

/** Its files are in a checkout of the queue's, where the gates, the review and the close are the queue's to run. */
function actionsInQueue(run: Run): JobId[] {
  if (run.relation !== 'slice') return [];
  return [
    ...(run.waitsAs === 'parked' ? ['continue-slice' as const] : []),
    ...(run.changes?.length ? ['changes' as const] : []),
    ...(run.waitsAs === 'shipped' ? ['send-back' as const] : []),
    ...(run.waitsAs && missesLines(run) ? ['test-lines' as const] : []),
  ];
}

/** A verdict's own actions, with those of the part that holds it back brought to the front. */
export function offersOf(run: Run): Offer[] {
  const of = (each: Run) => nextActions(each).map((action) => ({ action, run: each.id }));
  const own = of(run);
  if (run.queue || run.checkout !== undefined) return own;
  if (run.role === 'loop') return own.length > 0 ? own : offersOfFinishedLoop(run);
  if (run.role === 'apply' && run.follows) return [{ action: 'review-again', run: run.follows }, ...own];
  const isClear =
    run.checks.every((check) => check.result === 'passed' || waitsForReview(check)) && run.findings.every(isSettled);
  const part = partsOf(run).find(({ recommendation }) => recommendation !== 'ship');
  if (!part || !isClear || run.outcome !== 'reported') return own;
  // Continuing hands a slice all its review's findings; the user may also pick among them.
  if (isSlice(run) && part.recommendation === 'fix')
    return own.toSpliced(1, 0, ...of(part).filter(({ action }) => action === 'have-it-fixed'));
  return [...of(part).slice(0, 1), ...own];
}

/** A loop that has gone through all its stages cannot be continued, so the way on is that of the stage that holds it. */
function offersOfFinishedLoop(loop: Run): Offer[] {
  const stages = [...new Map(related(loop, 'stage').map((stage) => [stage.stage, stage])).values()];
  const holding = stages.find(({ recommendation }) => recommendation === loop.recommendation) ?? stages.at(-1);
  if (loop.recommendation === 'ship' || !holding) return [];
  const offers = offersOf(holding);
  if (offers.some(({ action }) => action !== 'changes' && action !== 'undo')) return offers;
  const gated = stages.some(({ gates }) => gates?.length);
  return [{ action: gated ? 'verify' : 'name-gate', run: holding.id }, ...offers];
}

/** The run that Resume goes on with: of several opinions, the first that is missing. */
export function attemptOf(run: Run): Run {
  return related(run, 'opinion').find(gaveNoOpinion) ?? run;
}
