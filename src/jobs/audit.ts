import { parsePromptBody } from '../cockpit/read/prompt-body';
import { withAsks } from '../engine/steps/asks-brief';
import { auditBrief } from '../engine/steps/audit-brief';
import { asksOf } from '../evidence/experiments/asks';
import { auditTemplate, openSession, sessionTarget } from '../session/session';
import { slicesInHand } from '../session/slice-in-hand';
import { checksToAskAbout, lastGateRun } from '../session/state';
import { prepareReview, type ReviewRequest } from './review';
import type { Context } from './setup/context';
import type { PreparedJob } from './setup/prepare';
import { sliceContext } from './setup/purpose';
import { approvedGates, type GateOptions, gatePlan, settleProfile } from './slice/profile';
import { architecturePointer } from './slice/slice';
import { promptGates } from './verify';

export type AuditRequest = Omit<ReviewRequest, 'target' | 'role' | 'extend'> & GateOptions;

/** A read-only audit of the session's work. Approved gates run first, unless they have passed on this very tree. */
export async function prepareAudit(context: Context, request: AuditRequest): Promise<PreparedJob> {
  const session = await openSession(context);
  const [slice] = slicesInHand(context, session);
  const goal = slice && parsePromptBody(slice.text).sections.goal?.text;
  const where = slice ? [sliceContext({ task: goal || slice.title, prompt: session.inTree(slice.file) })] : [];
  const named = request.gates?.length || request.trustGates;
  const [target, last] = await Promise.all([sessionTarget(context, session), lastGateRun(context, session)]);
  const commands = named
    ? (await settleProfile(context, session, promptGates(context, session), request)).gates
    : approvedGates(context, session, promptGates(context, session));
  const passed = last?.standing === 'passed' ? last.gates.map(({ command }) => command) : [];
  const due = commands.some((command) => named || !passed.includes(command));
  const asks = asksOf(await checksToAskAbout(context, session));
  return prepareReview(context, {
    ...request,
    role: 'audit',
    target,
    gatePlan: due
      ? { ...gatePlan(context, session, commands), together: context.config.settings.auditWithGates }
      : undefined,
    extend: (brief, frozen) =>
      withAsks(
        auditBrief({ ...brief, where: [...where, ...architecturePointer(session)] }, frozen, auditTemplate(session)),
        asks,
      ),
  });
}
