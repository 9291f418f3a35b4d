// Giving a slice up. One that has shipped is left out of the branch, with all that need it.
// One that was sent back loses only the work since, and stays as it shipped.

import { setTimeout as sleep } from 'node:timers/promises';
import { stemOf } from '../../cockpit/base/names';
import { landedOf } from '../../history/landed';
import { type QueueRecord, queuesOf } from '../../history/queues';
import { CockpitError } from '../../model/errors';
import { isUnderWay, type QueuedSlice, withDependents } from '../../model/queue';
import { oneLine, someOf } from '../../model/text';
import { isOnBranch } from '../../queue/entries';
import { slicesNamed } from '../../queue/named';
import { leaveRequest } from '../../queue/notes';
import { takeRequests } from '../../queue/requests';
import { requireUnlanded } from '../../queue/standing';
import { type Context, requireFreeToLaunch, type Visit } from '../setup/context';
import { prepareJob } from '../setup/prepare';
import { isHeard } from '../setup/resume-queue';
import { startJob } from '../setup/start';
import { holdingsOfSlice, wayBack } from './holdings';
import { openQueue, sittingFor } from './stored';

const LOOK_MS = 100;

const holdsWork = (slice: QueuedSlice) => slice.result === 'parked' || slice.runId !== undefined;

/** The slice with work that the user names, in whichever queue it is. A parked one goes before one that has shipped. */
export async function sliceToDrop(visit: Visit, name: string): Promise<{ id: string; slice: QueuedSlice }> {
  const queues = await Promise.all(queuesOf(visit.store).map(({ id }) => openQueue(visit, id)));
  const all = queues.flatMap(({ id, slices }) => slices.filter(holdsWork).map((slice) => ({ ...slice, id })));
  const named = slicesNamed(all, name);
  const parked = named.filter(({ result }) => result === 'parked');
  const [found, another] = parked.length > 0 ? parked : named.filter(({ id }) => id === named[0]?.id);
  if (found && !another) {
    const { id, ...slice } = found;
    return { id, slice };
  }
  const isLanded = ({ id, prompt }: (typeof all)[number]) =>
    landedOf(visit.store, id).some((each) => each.prompt === prompt);
  const names = all
    .filter((each) => !isLanded(each))
    .map(({ prompt, runId }) => `${stemOf(prompt)} (${runId ?? 'no run'})`);
  const advice =
    names.length > 0 ? `These slices have work that you can drop: ${someOf(names, 10)}.` : 'No slice has work to drop.';
  throw new CockpitError(
    'not-found',
    `"${name}" ${another ? 'names several slices' : 'is not a parked or shipped slice'}. ${advice}`,
  );
}

/**
 * Says what goes with it, asks, and drops it. Answers with what was said. `follow` shows the queue's progress, when it
 * is started to replay the other slices.
 */
export async function dropSlice(
  context: Context,
  id: string,
  prompt: string,
  follow?: (id: string) => Promise<unknown>,
): Promise<string> {
  const { store, ask, env } = context;
  if (env.HARNESS_SUBAGENT_RUN) requireFreeToLaunch(env);
  const record = await openQueue(context, id);
  const slice = record.slices.find((each) => each.prompt === prompt);
  if (!slice || !holdsWork(slice)) throw new CockpitError('refused', `${prompt} has no work to drop.`);
  if (isUnderWay(slice)) throw stillGoing(record, slice);
  const wasSentBack = isOnBranch(slice) && slice.result === 'parked';
  const leaving = isOnBranch(slice) && !wasSentBack ? await leavingWith(context, record, slice) : [];
  const held = await Promise.all(
    (leaving.length > 0 ? leaving : [slice])
      .filter(({ result }) => result !== 'shipped')
      .map((each) => holdingsOfSlice(context, id, each)),
  );
  const [files, commits] = [held.flatMap((each) => each.files), held.flatMap((each) => each.commits)];
  const lost = [
    files.length > 0 && `its changes to ${someOf(files, 20)}`,
    commits.length > 0 &&
      `the commits made there (${someOf(
        commits.map(({ id, subject }) => `${id.slice(0, 8)} ${oneLine(subject, 80)}`),
        20,
      )})`,
  ].filter(Boolean);
  const others = leaving.filter((each) => each !== slice).map(({ title }) => `"${oneLine(title, 80)}"`);
  const detail = [
    leaving.length > 0 && `The slice is taken off ${record.branch}.`,
    others.length > 0 && `These slices need it, and are left out too: ${someOf(others, 50)}.`,
    leaving.length > 0 &&
      'The later slices are applied again without it, and tested. Any that conflicts or fails a gate goes back to its writer.',
    held.length > 0 && `Its workspace is discarded${lost.length > 0 ? `, with ${lost.join(', and ')}` : ''}.`,
    wasSentBack
      ? 'The slice stays on the branch as it was before you sent it back. Drop it again to leave it out.'
      : `The ${others.length > 0 ? 'prompts stay' : 'prompt stays'} queued, so the next run of the queue starts that work again.`,
  ]
    .filter(Boolean)
    .join(' ');
  if (context.dryRun) return detail;
  const action = leaving.length > 0 ? 'Leave out' : 'Drop';
  const title = `${action} ${wasSentBack ? 'the new work on ' : ''}"${slice.title}"?`;
  if (!(await ask.confirm({ title, detail, action, topic: 'go-ahead' })))
    throw new CockpitError('dismissed', 'Cancelled.');

  const kept = leaving.flatMap(({ title, workCommit }) =>
    workCommit ? `The work of "${oneLine(title, 80)}" is kept: ${wayBack(workCommit)}` : [],
  );
  for (const { rescue } of held)
    kept.push(...[(await rescue()) ?? []].flat().map((commit) => `Its work is kept as a commit: ${wayBack(commit)}`));
  if (leaving.length > 0) await leaveOut(context, record, slice, follow);
  else if (
    !(await isHeard(context, id, leaveRequest({ store, id }, { kind: wasSentBack ? 'withdraw' : 'drop', prompt })))
  )
    takeRequests({ ...context, id }, { wanted: new Set(), leaving: new Set() });
  return [detail, ...kept].join('\n');
}

/** The slice, and those on the branch that need it. */
async function leavingWith(context: Context, record: QueueRecord, slice: QueuedSlice): Promise<QueuedSlice[]> {
  const named = withDependents(record.slices, [slice.prompt]);
  const leaving = record.slices.filter((each) => named.includes(each.prompt) && isOnBranch(each));
  const busy = leaving.find(isUnderWay);
  if (busy) throw stillGoing(record, busy);
  await requireUnlanded(context, record, leaving);
  return leaving;
}

function stillGoing({ id }: QueueRecord, { title }: QueuedSlice): CockpitError {
  return new CockpitError('busy', `"${title}" is still going.`, { next: { action: 'follow-run', run: id } });
}

/** Only a runner changes the branch. One that is at work already may go on for hours, so only this is waited for. */
async function leaveOut(
  context: Context,
  record: QueueRecord,
  { prompt, title }: QueuedSlice,
  follow?: (id: string) => Promise<unknown>,
) {
  const { id } = record;
  await startJob(context, await prepareJob(context, async () => sittingFor(context, record, { kind: 'drop', prompt })));
  if (record.endedAt) await follow?.(id);
  for (; ; await sleep(LOOK_MS)) {
    const { slices, endedAt, failure } = await openQueue(context, id);
    const isOut = slices.some((each) => each.prompt === prompt && each.dropped);
    if (isOut && (endedAt || !record.endedAt)) return;
    if (endedAt)
      throw new CockpitError(
        'refused',
        `"${title}" is still on the branch. ${failure?.message ?? 'The queue stopped before it could take the slice off.'}`,
      );
  }
}
