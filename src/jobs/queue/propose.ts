// What a queue and an isolated slice have in common: from slices to a confirmed plan.

import type { PlannedSlice, QueuePlan } from '../../engine/plan/queue';
import { headOf } from '../../git/repository';
import type { QueueFacts } from '../../model/queue';
import { styleOf, subjectFor } from '../../session/commit-message';
import type { Session } from '../../session/session';
import type { Context } from '../setup/context';
import { editProfile, gatePlan, settleProfile } from '../slice/profile';
import type { Slice } from '../slice/slice';
import { confirmQueue } from './confirm';
import type { Crew } from './crew';
import { planSlice } from './plan-slice';
import type { QueueRequest } from './request';
import { confirmedSite, siteFor } from './site';
import { openingAt, type StartPoint } from './start-point';

export interface Wish {
  id: string;
  branch: string;
  slices: Slice[];
  crew: Crew;
  point: StartPoint;
  request: QueueRequest & { rounds: number };
  /** The slices of an earlier sitting, and those of them that are to join the branch again. */
  earlier?: PlannedSlice[];
  rejoin?: string[];
  notes?: string[];
  /** The base is not checked: one slice by itself may be there to mend it. */
  mayBeRed?: boolean;
}

export async function confirmedPlan(context: Context, session: Session, wish: Wish): Promise<QueuePlan> {
  const { id, branch, crew, point, request, earlier = [], rejoin } = wish;
  for (;;) {
    // The prompts' own gates are left out of the check on the base: they may name what is yet to be built.
    const profile = await settleProfile({ ...context, dryRun: true }, session, [], request);
    const offered = siteFor(context, session, profile, request);
    const jobs = offered.network ? 1 : (request.jobs ?? 1);
    const { max, until, maxTokens, waitForLimits, rounds } = request;
    const limits = { jobs, max, until: until?.toISOString(), maxTokens, waitForLimits };
    const slices = [];
    for (const slice of wish.slices)
      slices.push({ ...(await planSlice(context, session, slice, crew, request)), title: slice.title });
    const alone =
      "The queue builds one slice at a time, since gates that share this machine's network would share its ports.";
    const notes = [...(wish.notes ?? []), ...(jobs < (request.jobs ?? 1) ? [alone] : [])];
    const proposal = { id, branch, slices, crew, site: offered, limits, rounds, point, notes };
    if (!(await confirmQueue(context, session, proposal, request))) {
      await editProfile(context, session);
      continue;
    }
    const opening = context.dryRun ? { ...point.opening, start: point.parent } : await openingAt(context, id, point);
    const site = confirmedSite(offered, [
      ...new Set([...profile.gates, ...slices.flatMap(({ attempt }) => attempt.gates.commands)]),
    ]);
    const gates = gatePlan(context, session, profile.gates);
    const style = await styleOf(context.root, opening.base);
    const titles = slices.map(({ title }) => subjectFor(style, { title, files: [] }));
    const trial = { kind: 'trial' as const, site, commit: opening.start, gates, writer: crew.writer, titles };
    const fresh = slices.map(({ title: _, ...planned }) => planned);
    const names = fresh.map(({ prompt }) => prompt);
    return {
      kind: 'queue',
      opening: { ...opening, check: wish.mayBeRed ? undefined : trial, rejoin },
      site,
      limits,
      slices: [...fresh, ...earlier.filter(({ prompt }) => !names.includes(prompt))],
      take: [...(rejoin ?? []), ...names],
    };
  }
}

/** With a slash, git would refuse it beside a branch of the user's that is called `cockpit`. */
export function branchFor(id: string): string {
  return `cockpit-queue-${id}`;
}

export async function queueFacts(
  { root }: Context,
  { cockpit, inTree }: Session,
  { opening }: StartPoint,
): Promise<QueueFacts> {
  const { branch } = await headOf(root);
  return {
    base: opening.base,
    from: branch,
    cockpit: cockpit && { project: inTree('.'), folder: cockpit.folder },
    promptCommits: [],
  };
}
