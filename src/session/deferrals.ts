import { code } from '../brief/markdown';
import { FOLLOW_UP, LONGEST_TITLE } from '../cockpit/read/memory';
import { readStored } from '../files/json';
import { findingsOf } from '../history/findings';
import { recentRecords } from '../history/recent';
import type { Finding } from '../model/finding';
import { placeOf } from '../model/finding';
import { quote } from '../model/memory';
import type { RunFinding } from '../model/run';
import { text } from '../model/schema';
import type { Project } from '../runs/project';
import type { Session } from './session';

/** The findings that the user deferred in this session, and has not taken up again. */
export function deferredIn(project: Project, { key }: Session): RunFinding[] {
  return recentRecords(project.store, Number.POSITIVE_INFINITY)
    .toReversed()
    .flatMap((record) =>
      findingsOf(project.store, record).filter(
        ({ id, state }) => state === 'deferred' && readStored(deferralPath(project, record.id, id), text) === key,
      ),
    );
}

export function backlogItem(finding: Finding): string {
  const place = finding.file ? `, ${code(placeOf(finding))}` : '';
  return `${quote(finding.title, LONGEST_TITLE)} (${finding.severity}${place})`;
}

export function deferralPath({ store }: Project, runId: string, findingId: string): string {
  return store.path(runId, 'notes', `deferred-${findingId}.json`);
}

/** A finding as a close lists it among the follow-ups. */
export function findingRow(finding: Finding): string {
  return `${FOLLOW_UP.finding}: ${backlogItem(finding)}`;
}
