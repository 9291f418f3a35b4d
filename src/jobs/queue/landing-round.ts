import { join } from 'node:path';
import { queueTree, withRounds } from '../../engine/plan/trees';
import { findCommit } from '../../git/revisions';
import { CockpitError } from '../../model/errors';
import { count } from '../../model/text';
import { openSession } from '../../session/session';
import type { Context } from '../setup/context';
import { type PreparedJob, prepareJob } from '../setup/prepare';
import { sittingsOf } from '../setup/resume-queue';
import { unlandedIn } from './earlier';
import { openingAt, startPoint } from './start-point';
import { limitsNow, openQueue, requireEnded, storedPlan } from './stored';

/**
 * For a branch that no longer fits the user's. It is built again on their commit: each slice that has not landed joins
 * it as before, and goes back to its writer if it conflicts or is red.
 */
export function prepareLandingRound(context: Context, queueId: string): Promise<PreparedJob> {
  return prepareJob(context, async (fresh) => {
    const record = await openQueue(context, queueId);
    requireEnded(record);
    const { id, asked, branch, slices, queue } = record;
    const rejoin = (await unlandedIn(context, record)).map(({ prompt }) => prompt);
    if (rejoin.length === 0) throw new CockpitError('refused', 'No slice is waiting to land, so none needs a round.');
    const whole = await openSession({ root: context.root, cwd: join(context.root, queue.cockpit?.project ?? '') });
    const point = await startPoint(context, queue.cockpit ? whole : { ...whole, cockpit: undefined });
    const from = await findCommit(context.root, `refs/heads/${branch}`);
    const { opening, building } = storedPlan(context, id);
    const start = context.dryRun ? { ...point.opening, start: point.parent } : await openingAt(context, fresh, point);
    // A writer is not paid to mend what is red on the user's own commit.
    const check = opening.check?.kind === 'in-checkout' ? { ...opening.check, commit: start.start } : undefined;
    const planned = building.slices.map((slice) => ({
      ...slice,
      step: slice.step.kind === 'rounds' ? slice.step : withRounds(slice.step, 1),
    }));
    return {
      plan: queueTree(
        { kind: 'open-branch', ...start, from, check, rejoin },
        { ...building, slices: planned, limits: { ...limitsNow(building), jobs: 1 }, take: rejoin },
      ),
      facts: { role: 'queue', asked, branch, slices, queue },
      resumes: { id, sittings: sittingsOf(context.store, id) },
      warning: `${count(rejoin.length, 'slice')} will join ${branch} again, on top of your commit.`,
    };
  });
}
