// What is said about findings after their run. Each note is a file of its own, so two windows never overwrite each other.
import { createJson, namesIn, readJson, writeJson } from '../files/json';
import type { Dismissal } from '../model/finding';
import type { FindingState, StoredRuling } from '../model/run';
import { hasText } from './record-shape';
import type { RunStore } from './store';

export interface FindingMark {
  findingId: string;
  state: FindingState;
  reason?: string;
  dismissalId?: string;
}

export function readNotes(store: RunStore, id: string): { marks: FindingMark[]; rulings: StoredRuling[] } {
  const notes = readAll(store.path(id, 'notes'));
  return {
    marks: notes.filter((note): note is FindingMark => hasText(note, 'findingId', 'state')),
    rulings: notes.filter((note): note is StoredRuling => hasText(note, 'findingId', 'ruling', 'reason', 'by')),
  };
}

export function writeMark(store: RunStore, id: string, mark: FindingMark): void {
  writeJson(store.path(id, 'notes', `mark-${mark.findingId}.json`), mark);
  store.announce();
}

export function writeRuling(store: RunStore, id: string, ruling: StoredRuling): void {
  writeJson(store.path(id, 'notes', `ruling-${ruling.findingId}.json`), ruling);
  store.announce();
}

export function readDismissals(store: RunStore): Dismissal[] {
  return readAll(store.shared('dismissals'))
    .filter((note): note is Dismissal => hasText(note, 'id', 'title', 'severity', 'reason', 'at'))
    .sort((a, b) => a.at.localeCompare(b.at));
}

export function addDismissal(store: RunStore, facts: Omit<Dismissal, 'id'>): Dismissal {
  for (let number = namesIn(store.shared('dismissals')).length + 1; ; number++) {
    const dismissal = { id: `D${number}`, ...facts };
    if (createJson(store.shared('dismissals', `${dismissal.id}.json`), dismissal)) return dismissal;
  }
}

/** Leaves an empty note in its place, so that its id, which a brief may have carried, is never given out again. */
export function withdrawDismissal(store: RunStore, id: string): void {
  writeJson(store.shared('dismissals', `${id}.json`), { id, withdrawn: true });
}

function readAll(folder: string): unknown[] {
  return namesIn(folder)
    .filter((name) => name.endsWith('.json'))
    .map((name) => readJson(`${folder}/${name}`));
}
