// When the open session began. A landing brings closes of its own, and does not end the user's session.

import * as v from 'valibot';
import type { Cockpit } from '../cockpit/base/model';
import { readStored, writeJson } from '../files/json';
import { digest } from '../git/disk';
import { tryGit } from '../git/git';
import type { Project } from '../runs/project';
import { sessionOf } from './session';

const noteOf = ({ root, store }: Project, cockpit: Cockpit) =>
  store.shared('opened', `${digest(sessionOf(root, cockpit).key, 12)}.json`);

/** When the last close was committed, to the whole second. 0 if there is none. */
export async function closedAt({ root, lastLog }: Cockpit): Promise<number> {
  const seconds = lastLog && (await tryGit(root, ['log', '-1', '--diff-filter=A', '--format=%at', '--', lastLog.file]));
  return Number(seconds || 0) * 1000;
}

export async function openedAt(project: Project, cockpit: Cockpit): Promise<number> {
  return readStored(noteOf(project, cockpit), v.number()) ?? closedAt(cockpit);
}

export function noteOpenedAt(project: Project, cockpit: Cockpit, time: number): void {
  writeJson(noteOf(project, cockpit), time);
}
