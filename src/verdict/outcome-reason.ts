import type { NextStep } from '../model/next-step';
import type { Outcome, RunRecord } from '../model/record';
import { localTime } from '../model/time';
import type { AgentSession } from './resumable';
import { resumeObstacle } from './resumable';

/** After this many launches in a row that failed to start, another retry would only fail the same way. */
export const MOST_FAILED_STARTS = 2;

const GOING_ON: Partial<Record<Outcome, (goOn: string) => string>> = {
  'usage-limit': (goOn) => `${goOn} once the limit lifts, or send the same brief to a backend that you pick.`,
  'no-verdict': () => 'Read what the agent said, or run it again.',
  'timed-out': (goOn) => `${goOn}, with more time if it needs that.`,
  interrupted: (goOn) => `${goOn} to get a verdict.`,
  failed: () => 'Run it again, or send the same brief to a backend that you pick.',
};

/** Why a run has no usable report, and what to do about it. */
export function outcomeReason(
  run: AgentSession & Pick<RunRecord, 'job' | 'stage' | 'outcome' | 'failure' | 'failedStarts'>,
): { reason: string; next?: NextStep } {
  if (run.outcome === 'waiting' && run.stage)
    return {
      reason: `The loop is waiting for you to do the ${run.stage} stage.`,
      next: { action: 'hand-back', run: run.job },
    };
  const cause = (run.failure?.message ?? `The run ended with the outcome "${run.outcome}"`).replace(/[.\s]*$/, '.');
  const resets = run.failure?.resetsAt && `The limit resets at ${localTime(run.failure.resetsAt)}.`;
  if ((run.failedStarts ?? 0) >= MOST_FAILED_STARTS)
    return { reason: `${cause} The agent has now failed to start twice.`, next: { action: 'doctor' } };
  const goOn = run.backend && GOING_ON[run.outcome]?.(resumeObstacle(run) ? 'Run it again' : 'Resume it');
  const next = run.outcome === 'timed-out' ? { action: 'allow-more-time' as const } : run.failure?.next;
  return { reason: [cause, resets, goOn].filter(Boolean).join(' '), next };
}
