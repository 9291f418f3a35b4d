import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import * as v from 'valibot';
import { namesIn } from '../files/json';
import { pruneStore } from '../git/raw/prune';
import type { Infer } from '../model/schema';
import { lastHolder, WRITING } from '../runs/lock';
import type { Project } from '../runs/project';
import { timeOfId } from '../runs/store';
import { isBlocking, isSettled } from '../verdict/recommend';
import { pruneLeftovers } from './leftovers';
import { standingFindings } from './open-findings';
import { forgetOldTips, holdsWork, isQueue } from './queues';
import { isRunning } from './recover';
import { sinceRedOf } from './red-tests';
import { snapshotStore, snapshotsOf } from './snapshots';
import { type Trail, trailsIn } from './trails';

export const RETENTION = v.object({ keepRuns: v.number(), keepDays: v.number() });
export type Retention = Infer<typeof RETENTION>;

const DAY_MS = 24 * 3600 * 1000;

/** A run goes, with its snapshots, once it is both older than `keepDays` and not among the newest `keepRuns`. */
export async function pruneRuns(project: Project, { keepRuns, keepDays }: Retention): Promise<void> {
  const { store } = project;
  const olderThan = (days: number) => (id: string) => Date.now() - timeOfId(id).getTime() > days * DAY_MS;
  const kept = new Set(store.newest(keepRuns));
  const others = store.ids().filter((id) => !kept.has(id));
  // A folder without a record is a job that was prepared and never started.
  const expired = others.filter((id) => olderThan(keepDays)(id) || (olderThan(2)(id) && !store.has(id)));
  const staying = store.ids().filter((id) => !expired.includes(id));
  const needed = expired.length > 0 ? await withTheirFindings(project, staying) : kept;
  let hadSnapshots = false;
  for (const id of expired.filter((each) => !needed.has(each))) {
    const family = store.family(id);
    if ((await Promise.all(family.map((member) => isRunning(project, member)))).includes(true)) continue;
    if (await holdsWork(project, id)) continue;
    if (isQueue(store.tryRead(id))) await forgetOldTips(project.root, id);
    hadSnapshots ||= family.some((member) => snapshotsOf(store, member));
    const exchanges = family.flatMap((member) => store.tryRead(member)?.exchanges ?? []);
    for (const folder of [...exchanges.filter((path) => basename(path).startsWith(id)), store.path(id)]) {
      rmSync(folder, { recursive: true, force: true });
    }
  }
  await pruneLeftovers(project, Date.now() - keepDays * DAY_MS);
  for (const name of namesIn(store.shared('locks')).filter((each) => each !== WRITING)) {
    const last = lastHolder(store, name);
    if (last && !(await isRunning(project, last)))
      rmSync(store.shared('locks', name), { recursive: true, force: true });
  }
  if (!hadSnapshots) return;
  const members = store.ids().flatMap((id) => store.family(id));
  const wanted = members.flatMap((member) => snapshotsOf(store, member) ?? []);
  await pruneStore(snapshotStore(store), [
    ...wanted.flatMap(({ before, after, turnStart }) => [before, after ?? [], turnStart ?? []].flat()),
    ...members.flatMap((member) => sinceRedOf(store, member)?.from ?? []),
  ]);
}

/**
 * An open finding that blocks is never pruned. And a finding's reviews go together: the first has its marks and its
 * proof, and without the last it would no longer be fixed.
 */
async function withTheirFindings(project: Project, kept: string[]): Promise<Set<string>> {
  const { store } = project;
  const top = (id: string) => id.split('.', 1)[0] ?? '';
  const runsOf = ({ sightings, fixed }: Trail) =>
    [...sightings, ...(fixed ? [fixed] : [])].map(({ review }) => top(review.id));
  const blocking = (await standingFindings(project)).filter(
    ({ finding }) => isBlocking(finding) && !isSettled(finding),
  );
  const groups = trailsIn(store).map(runsOf);
  const needed = new Set([...kept, ...blocking.flatMap(({ trail }) => runsOf(trail))]);
  for (const id of needed) for (const other of groups.filter((runs) => runs.includes(id)).flat()) needed.add(other);
  return needed;
}
