// What a writer may do to the user's repository that no snapshot holds: edit a hook, commit, switch branch or stash.

import { existsSync, rmSync } from 'node:fs';
import * as v from 'valibot';
import { readStored, writeJson } from '../../files/json';
import { hookMarks } from '../../git/hook-files';
import { historyMoved, snapshotsOf } from '../../history/snapshots';
import { turnsUpTo } from '../../history/turns';
import { dictionary, optionalText, text } from '../../model/schema';
import type { StepScope } from '../steps/scope';

/** It stays in the run's folder until the turn is judged, so the next turn answers for one that never was. */
const UNJUDGED = 'unjudged.json';
const START = v.object({ hooks: dictionary(v.nullable(text)), moved: optionalText });

export interface GitWatch {
  changedHooks(): Promise<string[]>;
  /** How history moved in an earlier turn that was never judged. */
  movedEarlier?: string;
  judged(): void;
}

export async function watchGit({ root, store, workspace }: StepScope, id: string, earlier?: string): Promise<GitWatch> {
  // A workspace's hooks and history are put back after every turn.
  if (workspace) return { changedHooks: async () => [], judged() {} };
  const marks = async () =>
    Object.fromEntries([...(await hookMarks(root))].map(([path, mark]) => [path, mark ?? null]));
  const unjudged = turnsUpTo(store, earlier).find((turn) => existsSync(store.path(turn, 'snapshots.json')));
  const left = unjudged === undefined ? undefined : readStored(store.path(unjudged, UNJUDGED), START);
  const { before, turnStart = before, after } = (left && unjudged && snapshotsOf(store, unjudged)) || {};
  const start = {
    hooks: left?.hooks ?? (await marks()),
    moved: left?.moved ?? (turnStart && after && historyMoved(turnStart, after)),
  };
  writeJson(store.path(id, UNJUDGED), start);
  return {
    movedEarlier: start.moved,
    async changedHooks() {
      const now = await marks();
      return Object.keys({ ...start.hooks, ...now }).filter((path) => start.hooks[path] !== now[path]);
    },
    judged: () => rmSync(store.path(id, UNJUDGED), { force: true }),
  };
}
