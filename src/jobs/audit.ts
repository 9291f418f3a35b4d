import { auditBrief } from './audit-brief';
import { sliceContext } from './implement';
import type { Draft, ReadPlan } from './plan';
import { prepareReview, type ReviewRequest } from './review';
import { lastGateRun } from './session-state';
import type { Context } from './setup/context';
import { approvedGates, type GateOptions, gatePlan, settleProfile } from './slice/profile';
import { auditTemplate, openSession, sessionTarget } from './slice/session';
import { promptGates } from './verify';

export type AuditRequest = Omit<ReviewRequest, 'target' | 'role' | 'extend'> & GateOptions;

/** A read-only audit of the session's work. Approved gates run first, unless they have passed on this very tree. */
export async function prepareAudit(context: Context, request: AuditRequest): Promise<Draft<ReadPlan>> {
  const session = await openSession(context);
  const slice = session.cockpit?.nextSlice;
  const where = slice ? [sliceContext({ task: slice.goal || slice.title, prompt: session.inTree(slice.file) })] : [];
  const named = request.gates?.length || request.trustGates;
  const [target, last] = await Promise.all([sessionTarget(context, session), lastGateRun(context, session)]);
  const commands = named
    ? (await settleProfile(context, session, promptGates(session), request)).gates
    : approvedGates(context, session, promptGates(session));
  const draft = await prepareReview(context, {
    ...request,
    role: 'audit',
    target,
    extend: (brief, frozen) => auditBrief({ ...brief, where }, frozen, auditTemplate(session)),
  });
  const passed = last?.standing === 'passed' ? last.gates.map(({ command }) => command) : [];
  if (commands.every((command) => !named && passed.includes(command))) return draft;
  const gates = { ...gatePlan(context, session, commands), together: context.config.settings.auditWithGates };
  return { ...draft, plan: { ...draft.plan, gates } };
}
