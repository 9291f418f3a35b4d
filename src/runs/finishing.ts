import { stackOf } from '../files/stack';
import { CockpitError, messageOf, nextStepOf } from '../model/errors';
import type { RunRecord } from '../model/record';
import type { RunStore } from './store';

/** Whatever `work` does, the run's record ends. A result that it has stored already stands. */
export async function finishing(store: RunStore, id: string, work: () => Promise<void>): Promise<RunRecord> {
  let failure: RunRecord['failure'] = { message: 'The run ended without a result.' };
  try {
    await work();
  } catch (error) {
    failure = { message: messageOf(error), next: nextStepOf(error) };
    if (!(error instanceof CockpitError)) console.error(stackOf(error));
  }
  const unfinished = store.read(id).outcome === 'running';
  return store.update(id, { endedAt: new Date().toISOString(), ...(unfinished && { outcome: 'failed', failure }) });
}
