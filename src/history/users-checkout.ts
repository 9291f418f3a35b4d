import type { JobId } from '../model/actions';
import { CockpitError } from '../model/errors';
import { isOfSameSlice } from '../model/queue';
import type { Project } from '../runs/project';
import { queueOffers, sliceOffers } from '../verdict/show/queue-offers';
import { hasLanded } from './landed';
import { readRun } from './read-run';

/** What a queue has in place of each. */
const INSTEAD: Record<'undo' | 'go-on', JobId[]> = {
  undo: ['leave-out', 'drop', 'discard'],
  'go-on': ['answer', 'continue-parked', 'send-back', 'run-queue'],
};

/** Whatever would write in the user's files, or read them in place of the run's, refuses a run that worked elsewhere. */
export async function requireUsersCheckout(project: Project, id: string, wish: keyof typeof INSTEAD): Promise<void> {
  const { store } = project;
  const record = store.tryRead(id);
  if (!record || (record.role !== 'queue' && record.checkout === undefined)) return;
  if (wish === 'go-on' && hasLanded(store, record)) return;
  const what = `Run ${id} ${record.role === 'queue' ? 'is a queue' : 'worked in a workspace'}`;
  const job = await readRun(project, id.split('.', 1)[0] ?? id);
  const turn = store.tryRead(id.split('.', 2).join('.'));
  const slice = job.slices?.find(({ runId }) => runId && id !== job.id && isOfSameSlice(store.tryRead(runId), turn));
  const landed = job.landed?.find(({ prompt }) => id === job.id || prompt === slice?.prompt);
  const offers = id === job.id ? queueOffers(job) : slice ? sliceOffers(job, slice) : [];
  const instead = offers.find(({ action }) => INSTEAD[wish].includes(action));
  const shown = job.queue && { action: 'show-run' as const, run: job.id };
  throw landed
    ? new CockpitError(
        'refused',
        `${what}. Its work has landed on ${landed.into}. To change that work, use git or queue a new prompt.`,
      )
    : new CockpitError('refused', `${what}, and has changed none of your files.`, { next: instead ?? shown });
}
