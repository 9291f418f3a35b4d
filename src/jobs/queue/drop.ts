import { posix } from 'node:path';
import { phaseKey, stemOf } from '../../cockpit/base/names';
import { leaveRequest } from '../../engine/queue/notes';
import { takeRequests } from '../../engine/queue/requests';
import { queuesOf } from '../../history/queues';
import { CockpitError } from '../../model/errors';
import type { QueuedSlice } from '../../model/queue';
import { oneLine, someOf } from '../../model/text';
import { requireFreeToLaunch, type Visit } from '../setup/context';
import { isHeard } from '../setup/resume-queue';
import { holdingsOfSlice, wayBack } from './holdings';
import { openQueue } from './stored';

/** The parked slice that the user names by its prompt, its title or its run, in whichever queue it is. */
export async function parkedNamed(visit: Visit, name: string): Promise<{ id: string; slice: QueuedSlice }> {
  const queues = await Promise.all(queuesOf(visit.store).map(({ id }) => openQueue(visit, id)));
  const parked = queues.flatMap(({ id, slices }) =>
    slices.flatMap((slice) => (slice.result === 'parked' ? { id, slice } : [])),
  );
  const path = posix.normalize(name.replaceAll('\\', '/'));
  const tests = [
    ({ prompt, runId }: QueuedSlice) => prompt === name || runId === name || prompt.endsWith(`/${path}`),
    ({ prompt, title }: QueuedSlice) => phaseKey(stemOf(prompt)) === phaseKey(stemOf(path)) || title === name,
  ];
  const [found, another] =
    tests.map((test) => parked.filter(({ slice }) => test(slice))).find(({ length }) => length > 0) ?? [];
  if (found && !another) return found;
  const names = parked.map(({ slice }) => `${stemOf(slice.prompt)} (${slice.runId ?? 'no run'})`);
  const advice = names.length > 0 ? `These are parked: ${someOf(names, 10)}.` : 'No slice is parked.';
  throw new CockpitError(
    'not-found',
    `"${name}" ${another ? 'names several slices' : 'is not a parked slice'}. ${advice}`,
  );
}

/** Gives up a parked slice's workspace, after saying what goes with it. Answers with what was said. */
export async function dropSlice(visit: Visit, id: string, prompt: string): Promise<string> {
  const { store, ask, env } = visit;
  if (env.HARNESS_SUBAGENT_RUN) requireFreeToLaunch(env);
  const slice = (await openQueue(visit, id)).slices.find((each) => each.prompt === prompt);
  if (slice?.result !== 'parked')
    throw new CockpitError('refused', `${prompt} is not parked, so it cannot be dropped.`);
  const { files, commits, rescue } = await holdingsOfSlice(visit, id, slice);
  const lost = [
    files.length > 0 && `its changes to ${someOf(files, 20)}`,
    commits.length > 0 &&
      `the commits made there (${someOf(
        commits.map(({ id, subject }) => `${id.slice(0, 8)} ${oneLine(subject, 80)}`),
        20,
      )})`,
  ].filter(Boolean);
  const detail = `Its workspace is given up${lost.length > 0 ? `, with ${lost.join(', and ')}` : ''}. The prompt stays queued, and the next run of the queue builds it afresh.`;
  if (visit.dryRun) return detail;
  const question = { title: `Drop "${slice.title}"?`, detail, action: 'Drop', flagHint: 'Pass --yes to go ahead.' };
  if (!(await ask.confirm(question))) throw new CockpitError('dismissed', 'Cancelled.');
  const rescued = await rescue();
  const request = leaveRequest({ store, id }, { kind: 'drop', prompt });
  if (!(await isHeard(visit, id, request))) takeRequests({ ...visit, id }, new Set());
  return rescued ? `${detail} Its work is kept as a commit: ${wayBack(rescued)}` : detail;
}
