import { rmSync } from 'node:fs';
import { namesIn, readStored } from '../files/json';
import { text } from '../model/schema';
import type { RunStore } from '../runs/store';

/** The folder of a checkout's scratch checkouts, each of which names the run that used it last. */
export const SCRATCH = 'scratch';
export const USED_BY = 'used-by.json';

export const scratchLock = (name: string): string => `scratch-${name}`;

/** A scratch checkout goes with the last run that used it. */
export function pruneScratch(store: RunStore): void {
  for (const name of namesIn(store.shared(SCRATCH))) {
    const run = readStored(store.shared(SCRATCH, name, USED_BY), text);
    if (run !== undefined && !store.has(run)) rmSync(store.shared(SCRATCH, name), { recursive: true, force: true });
  }
}
