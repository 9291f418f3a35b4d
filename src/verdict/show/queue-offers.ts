import { posix } from 'node:path';
import type { JobId } from '../../model/actions';
import type { Offer } from '../../model/next-step';
import { isUnderWay, type QueuedSlice, withDependents } from '../../model/queue';
import type { Run } from '../../model/run';

export function isLanded({ landed }: Pick<Run, 'landed'>, { prompt }: QueuedSlice): boolean {
  return landed?.some((each) => each.prompt === prompt) ?? false;
}

/** It waits for the user, and running the queue again would not take it up. */
export function needsUser({ result, paused, dropped, outdated }: QueuedSlice): boolean {
  return result === 'parked' && !paused && !dropped && !outdated;
}

/** What the user can do about one slice, the likeliest first. */
export function sliceOffers(run: Run, slice: QueuedSlice): Offer[] {
  const { prompt, runId, result, question, checkout, dropped } = slice;
  if (run.queue?.discarded || dropped || (run.outcome === 'running' && isUnderWay(slice))) return [];
  const parked = result === 'parked';
  const turn = runId !== undefined;
  const goesOn = parked && !slice.outdated;
  const changed = Boolean(run.children.find(({ id }) => id === runId)?.changes?.length);
  const unlanded = result === 'shipped' && !isLanded(run, slice);
  const landable = unlanded ? toLand(run) : [];
  const offers: [JobId, string, boolean][] = [
    [question ? 'answer' : 'continue-parked', runId ?? '', turn && needsUser(slice)],
    ['run-queue', run.id, goesOn && !run.queue?.isolated && run.outcome !== 'running' && (!turn || !needsUser(slice))],
    ['continue-parked', runId ?? '', turn && goesOn && !needsUser(slice) && Boolean(run.queue?.isolated)],
    ['changes', runId ?? '', turn && (result === 'shipped' || (parked && changed))],
    ['open-slice', run.id, parked && checkout !== undefined],
    ['drop', run.id, parked],
    ['send-back', runId ?? '', turn && unlanded],
    ['leave-out', run.id, unlanded],
    ['land-through', run.id, landable.length > 1 && landable.some((each) => each.prompt === prompt)],
  ];
  const name = nameOfSlice(slice);
  return offers.filter(([, , offered]) => offered).map(([action, id]) => ({ action, run: id, name, prompt }));
}

export function slicesOffering(run: Run, wanted: JobId): QueuedSlice[] {
  return run.slices?.filter((slice) => sliceOffers(run, slice).some(({ action }) => action === wanted)) ?? [];
}

/** A name that is safe to paste into a shell. */
export function nameOfSlice({ prompt, runId = 'PROMPT' }: QueuedSlice): string {
  return /^[\w./][\w./-]*$/.test(prompt) ? posix.basename(prompt, '.md') : runId;
}

/** What moves the whole queue on: first the questions, then what holds it back, then Land. */
export function queueOffers(run: Run): Offer[] {
  const { id, queue, slices = [] } = run;
  if (!queue || queue.discarded) return [];
  const own = (action: JobId, offered: boolean): Offer[] => (offered ? [{ action, run: id }] : []);
  const waiting = slices.filter(needsUser).flatMap((slice) => sliceOffers(run, slice).slice(0, 1));
  const answers = waiting.filter(({ action }) => action === 'answer');
  const land =
    toLand(run).length > 0
      ? [...own('land-queue', true), ...own('pull-request', true), ...own('land-on-branch', true)]
      : [];
  if (run.outcome === 'running') return [...answers, ...land, ...own('stop-queue', true)];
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
    ...waiting.filter(({ action }) => action === 'continue-parked'),
    ...resumed.flatMap((slice) => sliceOffers(run, slice).slice(0, 1)),
    ...own('run-queue', again && run.recommendation !== 'ship'),
    ...own('host-network', run.failure?.next?.action === 'host-network'),
    ...own('edit-profile', queue.stopped?.by === 'base'),
    ...land,
    ...own('run-queue', again && run.recommendation === 'ship'),
    ...own('discard', Boolean(queue.begun)),
  ];
}

/** Ways to look at what has shipped. They change nothing. */
export function lookingOffers({ id, queue, slices = [], children }: Run): Offer[] {
  if (queue?.discarded || !slices.some(({ workCommit }) => workCommit)) return [];
  const actions: JobId[] = children.some(({ hasApp }) => hasApp) ? ['read-night', 'try-it'] : ['read-night'];
  return actions.map((action) => ({ action, run: id }));
}

/** A slice that needs one which was sent back waits for that. */
function toLand(run: Run): QueuedSlice[] {
  const unlanded = run.slices?.filter((slice) => slice.workCommit && !isLanded(run, slice)) ?? [];
  const held = withDependents(
    unlanded,
    unlanded.flatMap(({ prompt, result }) => (result === 'shipped' ? [] : prompt)),
  );
  return unlanded.filter(({ prompt }) => !held.includes(prompt));
}
