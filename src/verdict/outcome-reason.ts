import type { Outcome, RunRecord } from '../model/run';
import { localTime } from '../model/time';
import type { AgentSession } from './resumable';
import { resumeObstacle } from './resumable';

/** After this many launches in a row that failed to start, another retry would only fail the same way. */
export const MOST_FAILED_STARTS = 2;

const NEXT_STEP: Partial<Record<Outcome, (goOn: string) => string>> = {
  'usage-limit': (goOn) => `${goOn} once the limit lifts, or send the same brief to a backend that you pick.`,
  'no-verdict': () => 'Read what it did say, or run it again.',
  'timed-out': (goOn) => `${goOn}, with more time if it needs that: --timeout, or timeout_seconds in config.toml.`,
  interrupted: (goOn) => `${goOn} to get a verdict.`,
  failed: () => 'Run it again, or send the same brief to a backend that you pick.',
};

/** Why a run has no usable report, and what to do about it. */
export function outcomeReason(run: AgentSession & Pick<RunRecord, 'outcome' | 'failure' | 'failedStarts'>): string {
  const cause = (run.failure?.message ?? `The run ended as ${run.outcome}`).replace(/[.\s]*$/, '.');
  const resets = run.failure?.resetsAt && `It resets at ${localTime(run.failure.resetsAt)}.`;
  const stuck = (run.failedStarts ?? 0) >= MOST_FAILED_STARTS;
  const next = stuck
    ? 'It has now failed to start twice: "cockpit doctor" shows what is wrong.'
    : run.backend && NEXT_STEP[run.outcome]?.(resumeObstacle(run) ? 'Run it again' : 'Resume it');
  return [cause, resets, next].filter(Boolean).join(' ');
}
