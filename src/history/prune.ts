import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import * as v from 'valibot';
import { namesIn } from '../files/json';
import { pruneStore } from '../git/raw/prune';
import type { Infer } from '../model/schema';
import { lastHolder, WRITING } from '../runs/lock';
import type { Project } from '../runs/project';
import { type RunStore, timeOfId } from '../runs/store';
import { holdsWork } from './queues';
import { isRunning } from './recover';
import { sinceRedOf } from './red-tests';
import { pruneScratch } from './scratch-folders';
import { snapshotStore, snapshotsOf } from './snapshots';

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
  const needed =
    expired.length > 0
      ? withEarlierReviews(
          store,
          store.ids().filter((id) => !expired.includes(id)),
        )
      : kept;
  let hadSnapshots = false;
  for (const id of expired.filter((each) => !needed.has(each))) {
    const family = store.family(id);
    if ((await Promise.all(family.map((member) => isRunning(project, member)))).includes(true)) continue;
    if (await holdsWork(project, id)) continue;
    hadSnapshots ||= family.some((member) => snapshotsOf(store, member));
    const exchanges = family.flatMap((member) => store.tryRead(member)?.exchanges ?? []);
    for (const folder of [...exchanges.filter((path) => basename(path).startsWith(id)), store.path(id)]) {
      rmSync(folder, { recursive: true, force: true });
    }
  }
  pruneScratch(store);
  for (const name of namesIn(store.shared('locks')).filter((each) => each !== WRITING)) {
    const holder = lastHolder(store, name);
    if (holder && !(await isRunning(project, holder)))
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

/** A finding's marks, ruling and replies stay with the review that first raised it. */
function withEarlierReviews(store: RunStore, kept: string[]): Set<string> {
  const needed = new Set(kept);
  for (const id of needed) {
    const findings = store.family(id).flatMap((member) => store.tryRead(member)?.findings ?? []);
    for (const { earlier } of findings) if (earlier) needed.add(earlier.run.split('.', 1)[0] ?? '');
  }
  return needed;
}
