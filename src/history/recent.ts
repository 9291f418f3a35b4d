import type { RunRecord } from '../model/record';
import type { RunStore } from '../runs/store';

/** The stored records of the latest runs and their children, newest first. Damaged ones are passed over. */
export function recentRecords(store: RunStore, runs = 30): RunRecord[] {
  return store
    .newest(runs)
    .flatMap((id) => store.family(id).flatMap((member) => store.tryRead(member) ?? []))
    .sort((a, b) => b.startedAt.localeCompare(a.startedAt));
}
