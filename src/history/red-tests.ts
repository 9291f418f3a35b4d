import * as v from 'valibot';
import { readStored, writeJson } from '../files/json';
import { RAW_SNAPSHOT } from '../git/raw/snapshot';
import type { Infer } from '../model/schema';
import { text } from '../model/schema';
import type { RunStore } from '../runs/store';

/** A writer's run has this once the tests have failed on its work, or on the work that it carries on. */
const SINCE_RED = v.object({
  /** The statements of tests that its turns have removed or changed since, as they were. */
  lost: v.array(v.object({ path: text, text, gist: text })),
  /** Where a turn began that has yet to be compared. It stays if that turn is cut off. */
  from: v.optional(RAW_SNAPSHOT),
});
export type SinceRed = Infer<typeof SINCE_RED>;

export function sinceRedOf(store: RunStore, id: string): SinceRed | undefined {
  return readStored(store.path(id, 'since-red.json'), SINCE_RED);
}

export function saveSinceRed(store: RunStore, id: string, since: SinceRed): void {
  writeJson(store.path(id, 'since-red.json'), since);
}
