// One slice in a checkout of its own: a queue of one, under the rules of `implement`.

import { type QueuedSlice, WAITING } from '../../model/queue';
import { titleOf } from '../../model/roles';
import { openSession } from '../../session/session';
import { briefBase } from '../setup/brief-base';
import type { Context } from '../setup/context';
import { type PreparedJob, prepareJob } from '../setup/prepare';
import { findSlice } from '../slice/slice';
import type { ImplementRequest } from '../slice/writer';
import { settleCrew } from './crew';
import { branchFor, confirmedPlan, queueFacts } from './propose';
import type { AwayOptions } from './request';
import { startPoint } from './start-point';

export interface Isolation extends AwayOptions {
  isolated: boolean;
}

export function prepareIsolated(context: Context, given: ImplementRequest & AwayOptions): Promise<PreparedJob> {
  return prepareJob(context, async (id) => {
    const whole = await openSession(context);
    const slice = await findSlice(context, whole, given.slice ?? (whole.cockpit ? undefined : given.question));
    // A typed task closes no prompt, so it takes nothing of the cockpit's along.
    const session = slice.prompt ? whole : { ...whole, cockpit: undefined };
    const point = await startPoint(context, session);
    const asked = `${titleOf('implement')}: ${slice.title}`;
    const crew = { ...(await settleCrew(context, given, asked)), reviewer: undefined };
    await briefBase({ ...context, cwd: session.folder }, 'implement', '', {});
    const question = slice.task === given.question ? undefined : given.question;
    const request = { ...given, question, rounds: given.rounds ?? context.config.settings.rounds };
    const branch = branchFor(id);
    const plan = await confirmedPlan(context, whole, {
      id,
      branch,
      slices: [slice],
      crew,
      point,
      request,
      mayBeRed: true,
    });
    const waiting: QueuedSlice = {
      prompt: slice.prompt ?? slice.title,
      title: slice.title,
      needs: [],
      stage: 'waiting',
      result: 'not-started',
      reason: WAITING,
    };
    const queue = { ...(await queueFacts(context, session, point)), isolated: true };
    return { plan, facts: { role: 'queue', asked, branch, slices: [waiting], queue } };
  });
}
