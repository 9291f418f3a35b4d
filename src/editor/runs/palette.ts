import * as vscode from 'vscode';
import { kindOf } from '../../model/roles';
import type { Run } from '../../model/run';
import { isSlice } from '../../verdict/recommend';
import { type NextAction, nextActions } from '../../verdict/show/next-actions';
import { queueOffers, sliceOffers } from '../../verdict/show/queue-offers';
import { everyRun } from '../shell/run-index';

const offers = (action: NextAction) => (run: Run) => nextActions(run).includes(action);

/** The context keys by which the manifest keeps a command out of the palette until some run could take it. */
export const RUN_KEYS: Record<string, (run: Run) => boolean> = {
  hasRuns: () => true,
  hasReviews: ({ role, outcome }) => kindOf(role) === 'review' && outcome === 'reported',
  hasSlices: isSlice,
  canFix: offers('fix'),
  canReopen: ({ findings }) => findings.some(({ state }) => state !== 'open'),
  canCancel: offers('cancel'),
  canResume: offers('resume'),
  canRetry: offers('retry'),
  canJudge: offers('judge'),
  canProve: offers('prove'),
  canApply: offers('apply'),
  canUndo: offers('undo'),
  canAllow: offers('allow'),
  canContinueLoop: offers('continue'),
  hasQueue: ({ queue }) => Boolean(queue?.begun && !queue.discarded),
  canLand: (run) => queueOffers(run).some(({ action }) => action === 'land'),
  hasParked: (run) =>
    Boolean(run.slices?.some((slice) => sliceOffers(run, slice).some(({ action }) => action === 'drop'))),
};

export function announceRuns(runs: Run[]): void {
  const all = everyRun(runs);
  for (const [key, fits] of Object.entries(RUN_KEYS))
    void vscode.commands.executeCommand('setContext', `harnessCockpit.${key}`, all.some(fits));
}
