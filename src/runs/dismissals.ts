// The findings that the user turned down, for all the worktrees of a repository.

import { basename, join } from 'node:path';
import * as v from 'valibot';
import { createJson, namesIn, readAllStored, writeJson } from '../files/json';
import type { Dismissal } from '../model/finding';
import { DISMISSAL } from '../model/finding';
import type { Infer } from '../model/schema';
import { optionalText, text } from '../model/schema';
import { ifDiskAllows } from './output';
import type { RunStore } from './store';

/** For one that was brought over from a worktree's own folder: that folder's name, and its id there. */
const from = optionalText;
const STORED = v.union([
  v.object({ ...DISMISSAL.entries, from }),
  v.object({ id: text, withdrawn: v.literal(true), from }),
]);
type Stored = Infer<typeof STORED>;

export function readDismissals(store: RunStore): Dismissal[] {
  return gathered(store)
    .flatMap(({ from: _, ...each }) => ('withdrawn' in each ? [] : each))
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

export function addDismissal(store: RunStore, facts: Omit<Dismissal, 'id'> & Pick<Stored, 'from'>): Dismissal {
  store.claim();
  const folder = dismissalsIn(store.home);
  for (let number = namesIn(folder).length + 1; ; number++) {
    const dismissal = { ...facts, id: `D${number}` };
    if (createJson(join(folder, `${dismissal.id}.json`), dismissal)) return dismissal;
  }
}

/**
 * Leaves an empty note in the place of each, so that its id, which a brief may have carried, is never given out again.
 * `ofCheckout`: the id is the one that it had in this checkout's own folder.
 */
export function withdrawDismissals(store: RunStore, named: { dismissalId: string; ofCheckout: boolean }[]): void {
  const isMeant = (each: Stored) =>
    named.some(({ dismissalId, ofCheckout }) =>
      ofCheckout && store.folder !== store.home
        ? each.from === originOf(store.folder, dismissalId)
        : each.id === dismissalId,
    );
  for (const { id, from } of named.length > 0 ? gathered(store).filter(isMeant) : [])
    writeJson(join(dismissalsIn(store.home), `${id}.json`), { id, withdrawn: true, from });
}

/** 0.1 kept dismissals with each worktree. They are copied home under new ids, and their own files stay as they are. */
function gathered(store: RunStore): Stored[] {
  const atHome = readAllStored(dismissalsIn(store.home), STORED);
  const missing = store.outposts
    .flatMap((folder) =>
      readAllStored(dismissalsIn(folder), DISMISSAL).map((each) => ({ ...each, from: originOf(folder, each.id) })),
    )
    .filter((each) => !atHome.some(({ from }) => from === each.from));
  ifDiskAllows(() => {
    for (const each of missing) atHome.push(addDismissal(store, each));
  });
  return atHome;
}

function dismissalsIn(folder: string): string {
  return join(folder, 'dismissals');
}

function originOf(folder: string, id: string): string {
  return `${basename(folder)} ${id}`;
}
