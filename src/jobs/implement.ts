import { requireNoWriter } from '../history/writing-lock';
import { CockpitError } from '../model/errors';
import { openSession, type Session } from '../session/session';
import { type Isolation, prepareIsolated } from './queue/isolated';
import type { Context } from './setup/context';
import { freezeImages, type PreparedJob, prepareJob } from './setup/prepare';
import { findSlice } from './slice/slice';
import { auditAfter, type ImplementRequest, settleWriter } from './slice/writer';

export { boundedBrief, type ImplementRequest, settleWriter, testsFor, writeBounds } from './slice/writer';

/** Implement slice, and every other job in which an agent writes. */
export function prepareImplement(
  context: Context,
  request: ImplementRequest & Partial<Isolation>,
): Promise<PreparedJob> {
  if (request.isolated) return prepareIsolated(context, request);
  return prepareJob(context, async (id) => {
    const role = request.role ?? 'implement';
    const session = await openWritableSession(context);
    const slice = await findSlice(
      context,
      session,
      request.slice ?? (session.cockpit && role.startsWith('implement') ? undefined : request.question),
    );
    const asked = { ...request, question: slice.task === request.question ? undefined : request.question };
    const { writing, facts } = await settleWriter(context, session, slice, { ...asked, role });
    const task = {
      ...writing.task,
      brief: { ...writing.task.brief, images: freezeImages(context, id, request.images) },
    };
    const followUp = role.startsWith('implement')
      ? await auditAfter(context, session, slice, task.agent, request.judge)
      : undefined;
    const rounds = request.rounds ?? context.config.settings.rounds;
    return { plan: { ...writing, task, followUp, rounds }, facts: { ...facts, frozenIn: id } };
  });
}

/** Refuses early what `startJob` would refuse in the end, before the user has answered any question. */
export async function openWritableSession(context: Context): Promise<Session> {
  if (!context.git) {
    throw new CockpitError(
      'no-git',
      `${context.root} is not a git repository, so we could not tell what the agent changes. Run "git init" first.`,
    );
  }
  if (!context.dryRun) await requireNoWriter(context);
  return openSession(context);
}
