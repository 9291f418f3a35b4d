import { readPlan } from '../engine/plan/stored-plan';
import { testGatesOf } from '../engine/workspace/test-runs';
import { freeze } from '../git/freeze';
import { CockpitError, codeOf } from '../model/errors';
import type { Target } from '../model/subject';
import { frozenFolder } from '../runs/frozen-folder';
import { openSession } from '../session/session';
import { askedLine } from '../verdict/show/asked';
import type { Context } from './setup/context';
import { type PreparedJob, prepareJob } from './setup/prepare';
import { type GateOptions, gatePlan, settleProfile } from './slice/profile';
import { promptGates } from './verify';

export interface ProveRequest extends GateOptions {
  /** By default, the uncommitted changes. */
  target?: Target;
  timeoutSeconds?: number;
}

/** "Do my tests notice this change?": the experiments on any change, with the gates that Verify would run and no agent. */
export function prepareProve(context: Context, request: ProveRequest): Promise<PreparedJob> {
  return prepareJob(context, async (id) => {
    const { target = { kind: 'uncommitted' }, timeoutSeconds } = request;
    if (target.kind === 'files' || target.kind === 'question')
      throw new CockpitError(
        'usage',
        'The experiments run the tests with and without a change. Choose a change instead of whole files.',
      );
    if (!context.git)
      throw new CockpitError(
        'no-git',
        `${context.root} is not a git repository, so there is no change to test. Run "git init" first.`,
      );
    const subject = await freeze(context, target, frozenFolder(context, id)).catch(inOurWords);
    const session = await openSession(context);
    const profile = await settleProfile(context, session, promptGates(context, session), request);
    const gates = gatePlan(context, session, profile.gates, profile);
    if (!request.gates?.length && testGatesOf(gates).length === 0)
      throw new CockpitError('usage', 'This project has no gate that runs tests.', { next: { action: 'name-gate' } });
    return {
      plan: {
        kind: 'experiments',
        gates: { ...gates, timeoutSeconds: timeoutSeconds ?? gates.timeoutSeconds },
        network: profile.network,
        mutantSeconds: context.config.settings.mutantSeconds,
      },
      facts: { role: 'prove', asked: askedLine('Try the tests on', subject), subject, frozenIn: id },
    };
  });
}

/** The same change as it is now. */
export function prepareProveAgain(context: Context, runId: string, request: GateOptions = {}): Promise<PreparedJob> {
  const target = context.store.read(runId).subject?.target;
  return prepareProve(context, { ...request, gates: gatesAsIn(context, runId, request), target });
}

/** Gates that the user named or trusted for a run, unless they now ask for others. */
export function gatesAsIn(context: Context, runId: string, request: GateOptions): string[] | undefined {
  const { plan } = readPlan(context, context.store.read(runId).job);
  const { commands = [], approved = {} } = 'gates' in plan ? plan.gates : {};
  const own = commands.every((command) => Object.hasOwn(approved, command)) ? undefined : commands;
  return request.gates?.length || request.trustGates ? request.gates : own;
}

function inOurWords(error: unknown): never {
  if (codeOf(error) !== 'nothing-to-review') throw error;
  const message = 'There is no change here to try the tests on. Choose a branch or a commit that has one.';
  throw new CockpitError('nothing-to-review', message, { cause: error });
}
