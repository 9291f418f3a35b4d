import { readFileSync } from 'node:fs';
import * as v from 'valibot';
import type { Infer } from '../model/schema';
import { fitting, text } from '../model/schema';
import { parseJson } from '../model/unknown';
import { lastHolder, WRITING } from './lock';
import { appendQuietly } from './output';
import type { RunStore } from './store';

const USER_SAVE = v.object({
  path: text,
  /** Identifies what was saved. */
  mark: v.nullable(text),
  at: v.number(),
});
export type UserSave = Infer<typeof USER_SAVE>;

/** The writing job that is under way in this working tree, as far as its record says. */
export function currentWriter(store: RunStore): string | undefined {
  const holder = lastHolder(store, WRITING);
  const record = holder === undefined ? undefined : store.tryRead(holder);
  return record && !record.endedAt ? record.id : undefined;
}

/** Notes a file that the user saved in the editor during a writing job, so that it is not held against the agent. */
export function noteUserSave(store: RunStore, job: string, save: UserSave): void {
  appendQuietly(store.path(job, 'user-saves.jsonl'), `${JSON.stringify(save)}\n`);
}

export function userSavesSince(store: RunStore, job: string, since: number): UserSave[] {
  try {
    const saves = readFileSync(store.path(job, 'user-saves.jsonl'), 'utf8').split('\n').map(parseJson);
    return saves.flatMap((save) => fitting(USER_SAVE, save) ?? []).filter(({ at }) => at >= since);
  } catch {
    return [];
  }
}
