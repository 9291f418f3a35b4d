// Where a slice of a queue stands, and the word for that.

import { isUnderWay, type QueuedSlice, type SliceStage } from '../../model/queue';
import type { Run } from '../../model/run';
import { isLanded } from './queue-offers';

export type SliceStatus = 'landed' | 'shipped' | 'under-way' | 'parked' | 'paused' | 'dropped' | 'not-started';

export const STATUS_WORD: Record<SliceStatus, string> = {
  landed: 'landed',
  shipped: 'shipped',
  'under-way': 'under way',
  parked: 'parked',
  paused: 'paused',
  dropped: 'dropped',
  'not-started': 'not started',
};

export const OUTDATED = 'no longer queued';
export const SENT_BACK = 'sent back';
export const LEFT_OUT = 'left out';

const STAGE_WORD: Partial<Record<SliceStage, string>> = {
  'setting-up': 'setting up',
  writing: 'writing',
  gates: 'running the gates',
  review: 'in review',
  limited: 'waiting',
  joining: 'being added to the branch',
};

/** A slice's status and its word, for a list that needs no more. */
export function sliceStanding(run: Run, slice: QueuedSlice): { status: SliceStatus; word: string } {
  const status = statusOf(run, slice);
  if (status === 'parked' && slice.outdated) return { status, word: OUTDATED };
  if (status === 'paused' && slice.workCommit) return { status, word: SENT_BACK };
  if (status === 'dropped' && isLeftOut(run, slice)) return { status, word: LEFT_OUT };
  return { status, word: (status === 'under-way' && STAGE_WORD[slice.stage]) || STATUS_WORD[status] };
}

export const isLeftOut = ({ landed = [] }: Run, { prompt }: Pick<QueuedSlice, 'prompt'>): boolean =>
  landed.some((each) => each.prompt === prompt && each.isLeftOut);

function statusOf(run: Run, slice: QueuedSlice): SliceStatus {
  if (slice.result === 'shipped' && isLanded(run, slice)) return isLeftOut(run, slice) ? 'dropped' : 'landed';
  if (slice.dropped || (run.queue?.discarded && slice.result !== 'not-started')) return 'dropped';
  if (run.outcome === 'running' && isUnderWay(slice)) return 'under-way';
  return slice.result === 'parked' && slice.paused ? 'paused' : slice.result;
}
