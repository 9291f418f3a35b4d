import type { RunRecord } from '../model/record';
import { type RunStore, timeOfId } from '../runs/store';

/**
 * The stored records of the latest runs and their children, newest first. Damaged ones are passed over, as
 * are those that worked in a checkout of our own, unless the store is that checkout's.
 */
export function recentRecords(store: RunStore, runs = 30): RunRecord[] {
  return store
    .newest(runs)
    .flatMap((id) => {
      const run = store.tryRead(id);
      if (run?.role === 'queue' || (run?.checkout && run.relation !== 'slice')) return [];
      return store.family(id).flatMap((member) => (member === id ? run : store.tryRead(member)) ?? []);
    })
    .sort((a, b) => startOf(b) - startOf(a) || Date.parse(b.startedAt) - Date.parse(a.startedAt));
}

/** Ids keep their order when the clock is set back, and times do not. */
function startOf({ id, startedAt }: RunRecord): number {
  return Math.max(Date.parse(startedAt), timeOfId(id).getTime() || 0);
}
