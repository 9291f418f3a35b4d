import { backendName } from '../backends/names';
import type { StageName } from '../engine/plan/step';
import { STAGE_ORDER } from '../engine/plan/step';
import type { AgentPlan } from '../engine/plan/task';
import type { LoopStage } from '../engine/plan/trees';
import { loopTree } from '../engine/plan/trees';
import { fillTemplate } from '../files/shipped';
import { headOf } from '../git/repository';
import { CockpitError } from '../model/errors';
import { kindOf } from '../model/roles';
import type { Target } from '../model/subject';
import { recallForReader } from '../session/memory';
import { sessionTarget } from '../session/session';
import { boundedBrief, type ImplementRequest, openWritableSession, testsFor, writeBounds } from './implement';
import { authorOf } from './setup/authorship';
import { briefBase } from './setup/brief-base';
import { chooseAgent, SelfRoute } from './setup/choose-agent';
import { plannedJudge } from './setup/choose-judge';
import type { Context } from './setup/context';
import type { PreparedJob } from './setup/prepare';
import { freezeImages, prepareJob } from './setup/prepare';
import { promptParts, sliceContext } from './setup/purpose';
import { STAGE_ROLE, stagesNamed } from './slice/loop-stages';
import { settleProfile } from './slice/profile';
import { findSlice } from './slice/slice';

export { continueLoop, waitingStage } from './continue-loop';
export { STAGES } from './slice/loop-stages';

export interface LoopRequest extends ImplementRequest {
  /** Stages that are waived, or already done. */
  skip?: string[];
}

/** The full loop. Every route is settled here, before the first launch; a named backend pins every stage. */
export function prepareLoop(context: Context, request: LoopRequest): Promise<PreparedJob> {
  return prepareJob(context, async (id) => {
    const skip = stagesNamed(request.skip);
    const names = STAGE_ORDER.filter((name) => !skip.includes(name));
    if (names.length === 0) throw new CockpitError('usage', 'Every stage is skipped, so there is nothing to run.');
    const session = await openWritableSession(context);
    const slice = await findSlice(context, session, request.slice ?? (session.cockpit ? undefined : request.question));
    const asked = `Full loop: ${slice.title}`;
    const agents = await stageAgents(context, names, request, asked);

    const writer = agents.implement ? backendName(agents.implement.backend) : 'You';
    const question = slice.task === request.question ? undefined : request.question;
    const { brief: writersBrief, profile } = names.includes('implement')
      ? await boundedBrief(context, session, slice, { ...request, question, role: 'implement' }, writer)
      : { brief: undefined, profile: await settleProfile(context, session, slice.gates, request) };
    const images = freezeImages(context, id, request.images);
    const judge = plannedJudge(context, request.judge, agents.implement?.backend);
    const stages: LoopStage[] = [];
    for (const name of names) {
      const role = STAGE_ROLE[name];
      const objective =
        name === 'practices'
          ? fillTemplate('brief/practices.md').trim()
          : 'Come back with a verdict on whether this work is fit to ship.';
      const brief = (name === 'implement' && writersBrief) || {
        ...(await briefBase(context, role, objective, {})),
        ...(name === 'validate' && promptParts(slice.source)),
        memory: recallForReader(context, session, slice.prompt),
        where: [sliceContext(slice)],
        images: name === 'visual' ? images : [],
      };
      const own = kindOf(role) === 'review' ? { judge } : { network: profile.network };
      stages.push({ name, agent: agents[name], brief, ...own });
    }
    const { commit } = await headOf(context.root);
    const target: Target =
      session.cockpit || !commit ? await sessionTarget(context, session) : { kind: 'since', rev: commit };
    return {
      plan: loopTree({ stages, target, write: writeBounds(context, session, profile, testsFor(slice, request)) }),
      facts: { role: 'loop', asked, prompt: slice.prompt, frozenIn: id },
    };
  });
}

/** A stage that is routed to self has no agent. */
async function stageAgents(context: Context, names: StageName[], request: LoopRequest, task: string) {
  const agents: Partial<Record<StageName, AgentPlan>> = {};
  for (const name of names) {
    const author = agents.implement
      ? { family: agents.implement.backend, reason: 'the implement stage' }
      : authorOf(context);
    const asValidate = name === 'visual' && context.config.defaults['code-review-visual'] === undefined;
    const backend = request.backend ?? (asValidate ? (agents.validate?.backend ?? 'self') : undefined);
    agents[name] = await chooseAgent(context, { ...request, backend, role: STAGE_ROLE[name], author, task }).catch(
      unlessSelf,
    );
  }
  if (request.model && new Set(Object.values(agents).flatMap((agent) => agent?.backend ?? [])).size > 1) {
    throw new CockpitError(
      'usage',
      'The stages run on different backends, so one model cannot be set for all of them.',
      {
        next: { action: 'pin-backend' },
      },
    );
  }
  return agents;
}

function unlessSelf(error: unknown): undefined {
  if (error instanceof SelfRoute) return undefined;
  throw error;
}
