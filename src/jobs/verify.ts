import { parsePromptBody } from '../cockpit/read/prompt-body';
import { recentRecords } from '../history/recent';
import { requireNoWriter } from '../history/writing-lock';
import { CockpitError } from '../model/errors';
import { count } from '../model/text';
import { everyRecord } from '../session/attempts';
import { openSession, type Session } from '../session/session';
import { slicesInHand } from '../session/slice-in-hand';
import { auditState, owedGates } from '../session/state';
import type { Context } from './setup/context';
import type { PreparedJob } from './setup/prepare';
import { prepareJob } from './setup/prepare';
import { type GateOptions, gatePlan, settleProfile } from './slice/profile';
import { commandsIn } from './slice/suggestions';

/** Runs and records the gates on the session's work, whoever wrote it. */
export function prepareVerify(
  context: Context,
  options: GateOptions & { timeoutSeconds?: number },
): Promise<PreparedJob> {
  return prepareJob(context, async () => {
    if (!context.dryRun) await requireNoWriter(context);
    const session = await openSession(context);
    const { gates } = await settleProfile(context, session, promptGates(context, session), options);
    if (gates.length === 0) {
      throw new CockpitError('usage', 'This project has no gate.', { next: { action: 'name-gate' } });
    }
    const plan = gatePlan(context, session, gates);
    return {
      plan: { kind: 'gates', gates: { ...plan, timeoutSeconds: options.timeoutSeconds ?? plan.timeoutSeconds } },
      facts: {
        role: 'verify',
        asked: `Run ${count(gates.length, 'gate')}`,
        underCockpit: session.cockpit ? true : undefined,
        follows: await auditWithFindings(context, session),
      },
    };
  });
}

/** Passing gates must not read as if they had settled an audit's findings. */
async function auditWithFindings(context: Context, session: Session): Promise<string | undefined> {
  const anyFound = recentRecords(context.store).some(({ role, findings }) => role === 'audit' && findings.length > 0);
  return context.git && anyFound ? (await auditState(context, session)).run?.id : undefined;
}

/** What the prompts that this session built say to run, or else the next one, and any gate that has yet to pass. */
export function promptGates(context: Context, session: Session): string[] {
  const named = slicesInHand(context, session).flatMap(({ text }) =>
    commandsIn(parsePromptBody(text).sections.verify?.text ?? ''),
  );
  return [
    ...new Set([
      ...named,
      ...(session.cockpit ? owedGates(everyRecord(context), session) : []).map(({ command }) => command),
    ]),
  ];
}
