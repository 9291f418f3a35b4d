// Which findings a proof is at work on.

import { readStored, writeJson } from '../files/json';
import type { RunRecord } from '../model/record';
import type { RunFinding } from '../model/run';
import { texts } from '../model/schema';
import type { RunStore } from '../runs/store';

const noteOf = (store: RunStore, job: string) => store.path(job, 'findings.json');

export function noteProving(store: RunStore, job: string, findingIds: string[]): void {
  writeJson(noteOf(store, job), findingIds);
}

/** By finding, the job that has yet to prove it. `children` are the review's, with their outcomes up to date. */
export function provingIn(
  store: RunStore,
  children: Pick<RunRecord, 'id' | 'role' | 'endedAt'>[],
  findings: RunFinding[],
): Map<string, string> {
  const jobs = children.filter(({ role, endedAt }) => role === 'proofs' && !endedAt);
  return new Map(
    jobs.flatMap(({ id: job }) => {
      const wanted = readStored(noteOf(store, job), texts) ?? [];
      const isDone = ({ proofDetails }: RunFinding) => proofDetails?.proofRun.startsWith(`${job}.`);
      return findings.filter((each) => wanted.includes(each.id) && !isDone(each)).map(({ id }) => [id, job] as const);
    }),
  );
}
