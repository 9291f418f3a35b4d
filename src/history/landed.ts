// A file beside the queue's record and not in it, since the runner may be writing that while the user lands.

import * as v from 'valibot';
import { readStored, writeJson } from '../files/json';
import { LANDED_SLICE, type LandedSlice } from '../model/landing';
import { dictionary, type Infer, text } from '../model/schema';
import type { RunStore } from '../runs/store';

export function landedOf(store: RunStore, id: string): LandedSlice[] {
  return readStored(store.path(id, 'landed.json'), v.array(LANDED_SLICE)) ?? [];
}

export function writeLanded(store: RunStore, id: string, slices: LandedSlice[]): void {
  writeJson(store.path(id, 'landed.json'), slices);
  store.announce();
}

const COPIES = dictionary(v.array(v.object({ workCommit: text, tip: text })));

/** By prompt, the commits that each landing has made of a slice. They tell it in the user's history. */
export function copiesOf(store: RunStore, id: string): Infer<typeof COPIES> {
  return readStored(store.path(id, 'copies.json'), COPIES) ?? {};
}

export function addCopies(store: RunStore, id: string, made: Map<string, { workCommit: string; tip: string }>): void {
  const copies = copiesOf(store, id);
  const more = [...made].map(([prompt, { workCommit, tip }]) => [
    prompt,
    [...(copies[prompt] ?? []), { workCommit, tip }],
  ]);
  writeJson(store.path(id, 'copies.json'), { ...copies, ...Object.fromEntries(more) });
}
