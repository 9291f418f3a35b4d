import { isComment } from '../../model/relation';
import { kindOf } from '../../model/roles';
import type { Run } from '../../model/run';
import { CHECK } from '../checks/names';
import { PATH_CHECKS } from '../checks/paths';
import { MOST_FAILED_STARTS } from '../outcome-reason';
import { isSettled } from '../recommend';
import { resumeObstacle } from '../resumable';

export type NextAction =
  | 'cancel'
  | 'resume'
  | 'retry'
  | 'doctor'
  | 'continue'
  | 'allow'
  | 'judge'
  | 'fix'
  | 'review-again'
  | 'audit'
  | 'close'
  | 'changes'
  | 'undo';

/** What the user can do about a run, the likeliest first. */
export function nextActions(run: Run): NextAction[] {
  if (run.outcome === 'running') return ['cancel'];
  const kind = kindOf(run.role);
  const standing = run.findings.filter((finding) => !isSettled(finding));
  const reported = run.outcome === 'reported';
  const standsAlone = run.job === run.id && !isComment(run);
  const failed = run.backend !== null && standsAlone && (!reported || run.verdict?.decision === 'BLOCKED');
  const hopeless = (run.failedStarts ?? 0) >= MOST_FAILED_STARTS;
  const changed = (run.changes?.length ?? 0) > 0;
  const target = run.subject?.target;
  const auditsSession =
    run.role === 'audit' && run.job === run.id && target?.kind === 'since' && Boolean(target.except?.length);
  const underCockpit = run.prompt !== undefined || auditsSession;
  const offers: [NextAction, boolean][] = [
    ['resume', failed && !hopeless && !resumeObstacle(run)],
    ['retry', failed && !hopeless],
    ['doctor', hopeless || run.outcome === 'auth'],
    ['continue', run.role === 'loop' && !reported],
    ['allow', run.checks.some(({ name, result }) => result === 'failed' && PATH_CHECKS.includes(name))],
    ['judge', reported && standing.some(({ ruling, state }) => !ruling && state === 'open')],
    ['fix', reported && standing.length > 0],
    [
      'review-again',
      reported && kind === 'review' && run.subject !== undefined && (run.stale || run.recommendation !== 'ship'),
    ],
    ['audit', reported && run.checks.some(({ name, result }) => name === CHECK.audit && result === 'not-run')],
    ['close', underCockpit && run.recommendation === 'ship'],
    ['changes', changed],
    ['undo', changed],
  ];
  return offers.filter(([, offered]) => offered).map(([action]) => action);
}
