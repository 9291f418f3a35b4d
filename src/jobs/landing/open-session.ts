// Runs belong to a session by `last_session_id`, which a landing moves. The user's own open work must keep its evidence.

import { rmSync } from 'node:fs';
import * as v from 'valibot';
import { sessionWork } from '../../cockpit/work';
import { readStored, writeJson } from '../../files/json';
import { findingsOf } from '../../history/findings';
import { text, texts } from '../../model/schema';
import { type CockpitPlace, inspectAt } from '../../queue/place';
import type { Project } from '../../runs/project';
import { everyRecord } from '../../session/attempts';
import { deferralPath } from '../../session/deferrals';
import { noteOpenedAt, openedAt } from '../../session/opened';
import { sessionReviews } from '../../session/reviews';
import { sessionOf } from '../../session/session';

const OPEN_SESSION = v.object({ key: text, runs: texts, opened: v.optional(v.number()) });

const noteOf = ({ store }: Project, queue: string) => store.path(queue, 'open-session.json');

/** Before the branch moves. It is stored, so that the landing after a killed one can finish the job. */
export async function noteOpenSession(project: Project, queue: string, place: CockpitPlace): Promise<void> {
  rmSync(noteOf(project, queue), { force: true });
  const { cockpit } = await inspectAt(project.root, place);
  const work = await sessionWork(cockpit);
  if (work.files.length === 0) return;
  const session = sessionOf(project.root, cockpit);
  const records = everyRecord(project);
  const reviews = await sessionReviews(project, records, session, work);
  const own = records.filter((record) => record.session === session.key);
  const runs = [...own, ...reviews.map(({ run }) => run)].map(({ id }) => id);
  writeJson(noteOf(project, queue), { key: session.key, runs, opened: await openedAt(project, cockpit) });
}

/** `logs` are those of the queue's slices. Once the user has closed a session after them, nothing is open any more. */
export async function carryOpenSession(project: Project, queue: string, place: CockpitPlace, logs: string[]) {
  const { root, store } = project;
  const open = readStored(noteOf(project, queue), OPEN_SESSION);
  if (!open) return;
  const { cockpit } = await inspectAt(root, place);
  const { key } = sessionOf(root, cockpit);
  const isOpen = logs.includes(cockpit.lastLog?.file ?? '');
  if (isOpen && open.opened !== undefined) noteOpenedAt(project, cockpit, open.opened);
  for (const record of isOpen ? everyRecord(project) : []) {
    if (open.runs.includes(record.id)) store.update(record.id, { session: key });
    for (const { id, state } of findingsOf(store, record)) {
      const path = deferralPath(project, record.id, id);
      if (state === 'deferred' && readStored(path, text) === open.key) writeJson(path, key);
    }
  }
  rmSync(noteOf(project, queue));
}
