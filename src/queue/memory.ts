import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { itemsIn } from '../cockpit/read/memory';
import { stillLanded } from '../history/landed';
import { turnsUpTo } from '../history/turns';
import type { Memory } from '../model/memory';
import { answersOf } from '../session/account';
import { findingsNow, recall } from '../session/memory';
import { sessionOf } from '../session/session';
import type { Bench } from './bench';
import { cockpitIn } from './close';
import { queueRecord } from './ledger';
import { notesOf } from './notes';

/** What stands as a slice's turn starts: the user's own pages, and all that the queue has added and not yet landed. */
export async function memoryNow({ sitting, planned }: Bench): Promise<Memory | undefined> {
  const { scope } = sitting;
  const record = queueRecord(scope);
  const shelf = record.queue.cockpit;
  if (!shelf) return undefined;
  const landed = new Set((await stillLanded(scope, record)).map(({ prompt }) => prompt));
  const others = record.slices
    .filter(({ prompt, dropped }) => prompt !== planned.prompt && !dropped && !landed.has(prompt))
    .sort((a, b) => (a.endedAt ?? '').localeCompare(b.endedAt ?? ''));
  const shipped = others.filter(({ result }) => result === 'shipped');
  const accounts = shipped.map(({ prompt }) => notesOf(scope, prompt).earned?.account ?? {});
  const kept = (name: 'lasting' | 'answers' | 'followUps') => accounts.flatMap((each) => itemsIn(each[name] ?? ''));
  // An answer stands from when it is given, whatever becomes of its slice.
  const turns = others.flatMap((each) => (shipped.includes(each) ? [] : turnsUpTo(scope.store, each.runId).reverse()));
  const { open, titles } = await findingsNow(scope);
  const unclosed = {
    lasting: kept('lasting'),
    answers: [...kept('answers'), ...answersOf(scope.store, turns)],
    followUps: [...open, ...kept('followUps')],
    findings: titles,
    built: shipped.map(({ prompt }) => prompt),
  };
  // The user may have checked out a branch that has no cockpit.
  if (!existsSync(join(scope.root, shelf.project, shelf.folder))) return planned.attempt.task.brief.memory;
  return recall(sessionOf(scope.root, await cockpitIn(scope.root, shelf)), unclosed, planned.prompt);
}
