import { join } from 'node:path';
import { findCommit } from '../../git/revisions';
import { CockpitError } from '../../model/errors';
import { count } from '../../model/text';
import { standingOf } from '../../queue/standing';
import { openSession } from '../../session/session';
import type { Context } from '../setup/context';
import { type PreparedJob, prepareJob } from '../setup/prepare';
import { openingAt, startPoint } from './start-point';
import { openQueue, requireEnded, sittingFor } from './stored';

/**
 * For a branch that no longer fits the user's. It is built again on their commit: each slice that has not landed joins
 * it as before, and goes back to its writer if it conflicts or is red.
 */
export function prepareLandingRound(context: Context, queueId: string): Promise<PreparedJob> {
  return prepareJob(context, async (fresh) => {
    const record = await openQueue(context, queueId);
    requireEnded(record);
    const { branch, queue } = record;
    const rejoin = (await standingOf(context, record)).unlanded.map(({ prompt }) => prompt);
    if (rejoin.length === 0)
      throw new CockpitError('refused', 'No slice is waiting to land, so there is nothing for a writer to fix.');
    const whole = await openSession({ root: context.root, cwd: join(context.root, queue.cockpit?.project ?? '') });
    const point = await startPoint(context, queue.cockpit ? whole : { ...whole, cockpit: undefined });
    const from = await findCommit(context.root, `refs/heads/${branch}`);
    const sitting = sittingFor(context, record);
    const { opening, limits, slices } = sitting.plan;
    const start = context.dryRun ? { ...point.opening, start: point.parent } : await openingAt(context, fresh, point);
    // A writer is not paid to mend what is red on the user's own commit.
    const check = opening.check && { ...opening.check, commit: start.start };
    const plan = {
      ...sitting.plan,
      opening: { ...start, from, check, rejoin },
      limits: { ...limits, jobs: 1 },
      slices: slices.map((slice) => ({ ...slice, attempt: { ...slice.attempt, rounds: slice.attempt.rounds || 1 } })),
      take: rejoin,
    };
    return {
      ...sitting,
      plan,
      warning: `${count(rejoin.length, 'slice')} will be added to ${branch} again, on top of your latest commit.`,
    };
  });
}
