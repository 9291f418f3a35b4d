import type { JobId } from '../../model/actions';
import { kindOf } from '../../model/roles';
import type { Run } from '../../model/run';
import { isSlice } from '../../verdict/recommend';
import { nextActions } from '../../verdict/show/next-actions';
import { queueOffers, slicesOffering } from '../../verdict/show/queue-offers';
import { setKey } from '../shell/context-keys';
import { everyRun } from '../shell/run-index';

const offers = (action: JobId) => (run: Run) => nextActions(run).includes(action);
const onSlice = (action: JobId) => (run: Run) => slicesOffering(run, action).length > 0;

/** The context keys by which the manifest keeps a command out of the palette until some run could take it. */
export const RUN_KEYS: Record<string, (run: Run) => boolean> = {
  hasRuns: () => true,
  hasReviews: ({ role, outcome }) => kindOf(role) === 'review' && outcome === 'reported',
  hasSlices: isSlice,
  canFix: offers('have-it-fixed'),
  canReopen: ({ findings }) => findings.some(({ state }) => state !== 'open'),
  canCancel: offers('cancel-run'),
  canResume: offers('resume'),
  canRetry: offers('send-afresh'),
  canJudge: offers('judge'),
  canProve: offers('prove'),
  canApply: offers('apply'),
  canUndo: offers('undo'),
  canAllow: offers('allow'),
  canContinueLoop: offers('continue-loop'),
  hasQueue: ({ queue }) => Boolean(queue?.begun && !queue.discarded),
  canLand: (run) => queueOffers(run).some(({ action }) => action === 'land-queue'),
  hasParked: onSlice('drop'),
  hasShipped: onSlice('leave-out'),
};

export function announceRuns(runs: Run[]): void {
  const all = everyRun(runs);
  for (const [key, fits] of Object.entries(RUN_KEYS)) setKey(key, all.some(fits));
}
