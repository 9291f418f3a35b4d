import type { QueuedSlice } from '../../model/queue';
import type { Run } from '../../model/run';

export type QueueAction =
  // On a slice.
  | 'answer'
  | 'continue-slice'
  | 'changes'
  | 'open'
  | 'drop'
  | 'land-through'
  // On the queue.
  | 'cancel'
  | 'run-queue'
  | 'profile'
  | 'doctor'
  | 'land'
  | 'discard';

export interface QueueOffer {
  action: QueueAction;
  /** The slice's turn for `answer`, `continue-slice` and `changes`, and otherwise the queue's run. */
  id: string;
  /** The slice that it acts on. */
  prompt?: string;
}

export function isLanded({ landed }: Pick<Run, 'landed'>, { prompt }: QueuedSlice): boolean {
  return landed?.some((each) => each.prompt === prompt) ?? false;
}

/** It waits for the user, and running the queue again would not take it up. */
export function needsUser({ result, paused, dropped, outdated }: QueuedSlice): boolean {
  return result === 'parked' && !paused && !dropped && !outdated;
}

/** What the user can do about one slice, the likeliest first. */
export function sliceOffers(run: Run, slice: QueuedSlice): QueueOffer[] {
  const { prompt, runId, result, question, checkout, dropped } = slice;
  if (run.queue?.discarded || dropped) return [];
  const parked = result === 'parked';
  const turn = runId !== undefined;
  const goesOn = parked && !slice.outdated;
  const changed = Boolean(run.children.find(({ id }) => id === runId)?.changes?.length);
  const offers: [QueueAction, string, boolean][] = [
    [question ? 'answer' : 'continue-slice', runId ?? '', turn && needsUser(slice)],
    ['run-queue', run.id, goesOn && !run.queue?.isolated && run.outcome !== 'running' && (!turn || !needsUser(slice))],
    ['continue-slice', runId ?? '', turn && goesOn && !needsUser(slice) && Boolean(run.queue?.isolated)],
    ['changes', runId ?? '', turn && (result === 'shipped' || (parked && changed))],
    ['open', run.id, parked && checkout !== undefined],
    ['drop', run.id, parked],
    ['land-through', run.id, result === 'shipped' && !isLanded(run, slice) && toLand(run).length > 1],
  ];
  return offers.filter(([, , offered]) => offered).map(([action, id]) => ({ action, id, prompt }));
}

/** What moves the whole queue on: first the questions, then what holds it back, then Land. */
export function queueOffers(run: Run): QueueOffer[] {
  const { id, queue, slices = [] } = run;
  if (!queue || queue.discarded) return [];
  const own = (action: QueueAction, offered: boolean): QueueOffer[] => (offered ? [{ action, id }] : []);
  const waiting = slices.filter(needsUser).flatMap((slice) => sliceOffers(run, slice).slice(0, 1));
  const answers = waiting.filter(({ action }) => action === 'answer');
  const land = own('land', toLand(run).length > 0);
  if (run.outcome === 'running') return [...answers, ...land, ...own('cancel', true)];
  const isBuilt = (prompt: string) => slices.find((each) => each.prompt === prompt)?.result === 'shipped';
  const canGoOn = slices.some(
    ({ result, paused, dropped, needs }) =>
      !dropped && (result === 'parked' ? paused : result === 'not-started' && needs.every(isBuilt)),
  );
  const again = !queue.isolated && (canGoOn || waiting.some(({ action }) => action === 'run-queue'));
  const resumed = queue.isolated ? slices.filter(({ paused }) => paused) : [];
  return [
    ...answers,
    ...own('doctor', queue.stopped?.by === 'failures'),
    ...waiting.filter(({ action }) => action === 'continue-slice'),
    ...resumed.flatMap((slice) => sliceOffers(run, slice).slice(0, 1)),
    ...own('run-queue', again && run.recommendation !== 'ship'),
    ...own('profile', queue.stopped?.by === 'base'),
    ...land,
    ...own('run-queue', again && run.recommendation === 'ship'),
    ...own('discard', Boolean(queue.begun)),
  ];
}

function toLand(run: Run): QueuedSlice[] {
  return run.slices?.filter((slice) => slice.result === 'shipped' && !isLanded(run, slice)) ?? [];
}
