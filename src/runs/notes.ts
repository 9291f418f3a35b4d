// What is said about findings after their run. Each note is a file of its own, so two windows never overwrite each other.

import * as v from 'valibot';
import { readAllStored, writeJson } from '../files/json';
import type { Ruling } from '../model/finding';
import { FINDING_STATE, RULING } from '../model/finding';
import { PROOF, type Proof } from '../model/proof';
import type { Infer } from '../model/schema';
import { optionalFlag, optionalText, text } from '../model/schema';
import type { RunStore } from './store';

const MARK = v.object({
  findingId: text,
  state: FINDING_STATE,
  reason: optionalText,
  dismissalId: optionalText,
  /** That id is the repository's. In a mark of 0.1 it is the checkout's own. */
  shared: optionalFlag,
});
export type FindingMark = Infer<typeof MARK>;

export function readNotes(store: RunStore, id: string): { marks: FindingMark[]; rulings: Ruling[]; proofs: Proof[] } {
  const folder = store.path(id, 'notes');
  return {
    marks: readAllStored(folder, MARK),
    rulings: readAllStored(folder, RULING),
    proofs: readAllStored(folder, PROOF),
  };
}

export function writeMarks(store: RunStore, id: string, marks: FindingMark[]): void {
  for (const mark of marks)
    writeJson(store.path(id, 'notes', `mark-${mark.findingId}.json`), { ...mark, shared: true });
  store.announce();
}

export function writeRuling(store: RunStore, id: string, ruling: Ruling): void {
  writeJson(store.path(id, 'notes', `ruling-${ruling.findingId}.json`), ruling);
  store.announce();
}

export function writeProof(store: RunStore, id: string, proof: Proof): void {
  writeJson(store.path(id, 'notes', `proof-${proof.findingId}.json`), proof);
  store.announce();
}
