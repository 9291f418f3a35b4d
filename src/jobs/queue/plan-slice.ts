// A slice's attempt: the one that `implement` builds, with the questions left to the queue's one confirmation.

import type { BriefRequest } from '../../brief/request';
import type { PlannedSlice } from '../../engine/plan/queue';
import type { Ask } from '../../model/ask';
import { CockpitError } from '../../model/errors';
import type { Session } from '../../session/session';
import type { Context } from '../setup/context';
import type { Slice } from '../slice/slice';
import { anyLockfile } from '../slice/suggestions';
import { auditAfter, settleWriter } from '../slice/writer';
import type { Crew } from './crew';
import type { QueueRequest } from './request';

const REVIEW_OBJECTIVE = 'Come back with a verdict on whether this change is fit to ship, and the faults behind it.';

export async function planSlice(
  given: Context,
  session: Session,
  slice: Slice,
  { writer, reviewer, auditor, judge }: Crew,
  request: QueueRequest & { rounds: number },
): Promise<PlannedSlice> {
  const silent: Ask = Object.assign(Object.create(given.ask), { tell: undefined });
  // As in a dry run, nothing is asked or approved here.
  const context = { ...given, ask: silent, dryRun: true };
  const settled = { ...request, ...writer, role: 'implement' as const };
  const { writing, facts } = await settleWriter(context, session, slice, settled);
  if (writing.gates.commands.length === 0)
    throw new CockpitError('usage', `"${slice.title}" has no gate, so nothing could show that it works.`, {
      next: { action: 'name-gate' },
    });
  const audit = await auditAfter(context, session, slice, writer, request.judge, false);
  const review: BriefRequest = { ...audit.brief, role: 'code-review', objective: REVIEW_OBJECTIVE };
  const otherwise = reviewer && { agent: reviewer, brief: review };
  const followUp = { ...audit, reviewers: [auditor], whyNot: undefined, judge, otherwise, withGates: false };
  // It is we who write the lockfiles, when the writer changes a manifest.
  const companions = [...writing.companions, ...anyLockfile()];
  return {
    prompt: slice.prompt ?? slice.title,
    asked: facts.asked,
    inCockpit: slice.prompt !== undefined,
    attempt: { ...writing, companions, task: { ...writing.task, agent: writer }, followUp, rounds: request.rounds },
  };
}
