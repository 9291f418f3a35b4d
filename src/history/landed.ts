// A file beside the queue's record and not in it, since the runner may be writing that while the user lands.

import * as v from 'valibot';
import { readStored, writeJson } from '../files/json';
import { LANDED_SLICE, type LandedSlice } from '../model/landing';
import type { RunStore } from '../runs/store';

export function landedOf(store: RunStore, id: string): LandedSlice[] {
  return readStored(store.path(id, 'landed.json'), v.array(LANDED_SLICE)) ?? [];
}

export function writeLanded(store: RunStore, id: string, slices: LandedSlice[]): void {
  writeJson(store.path(id, 'landed.json'), slices);
  store.announce();
}
