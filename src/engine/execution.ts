import { CockpitError, messageOf } from '../model/errors';
import type { ProcessMark, RunRecord } from '../model/run';
import type { LiveLog } from '../runs/live-log';
import type { Project } from '../runs/project';
import type { OpeningFacts } from '../runs/store';
import { newRecord } from '../runs/store';

/** What the stages of one job share, inside its runner. */
export interface Execution extends Project {
  id: string;
  runner: ProcessMark;
  log: LiveLog;
  /** Aborted with the reason 'cancelled' or 'interrupted'. */
  signal: AbortSignal;
}

/** Runs a stage as a child run. Its failure is its own record's, and never the parent's. */
export async function childStage(
  job: Execution,
  parent: string,
  facts: OpeningFacts,
  stage: (id: string) => Promise<void>,
): Promise<RunRecord> {
  const id = job.store.reserve(parent);
  job.store.write(newRecord({ ...facts, id, job: job.id, runner: job.runner }));
  return finishing(job, id, () => stage(id));
}

/** Whatever the stage does, its record ends. */
export async function finishing(
  job: Pick<Execution, 'store'>,
  id: string,
  stage: () => Promise<void>,
): Promise<RunRecord> {
  let failure = 'It ended without a result.';
  try {
    await stage();
  } catch (error) {
    failure = messageOf(error);
    if (!(error instanceof CockpitError)) console.error(error);
  }
  const unfinished = job.store.read(id).outcome === 'running';
  return job.store.update(id, {
    endedAt: new Date().toISOString(),
    ...(unfinished && { outcome: 'failed', failure: { message: failure } }),
  });
}

/** The outcome of a run that we stopped ourselves. */
export function abortFacts({ signal }: Pick<Execution, 'signal'>): Pick<RunRecord, 'outcome' | 'failure'> {
  return signal.reason === 'cancelled'
    ? { outcome: 'cancelled', failure: { message: 'You cancelled it.' } }
    : { outcome: 'interrupted', failure: { message: 'Its runner was told to stop.' } };
}
