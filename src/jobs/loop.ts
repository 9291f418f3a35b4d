import { rmSync } from 'node:fs';
import { backendName } from '../backends/names';
import { fillTemplate } from '../files/shipped';
import { writeAtomic } from '../files/write';
import { headOf } from '../git/repository';
import { CockpitError } from '../model/errors';
import type { Role } from '../model/roles';
import { kindOf } from '../model/roles';
import type { RunRecord } from '../model/run';
import type { Target } from '../model/subject';
import { markOf } from '../runs/processes';
import { CHECK, notRun, passed } from '../verdict/checks/names';
import { parseReport } from '../verdict/report/parse';
import { settle } from './history/recover';
import { boundedBrief, type ImplementRequest, openWritableSession, sliceContext, writeBounds } from './implement';
import type { AgentPlan, Draft, LoopPlan, LoopStage, StageName } from './plan';
import { authorOf } from './setup/authorship';
import { briefBase } from './setup/brief-base';
import { chooseAgent, SelfRoute } from './setup/choose-agent';
import { type Context, requireFreeToLaunch } from './setup/context';
import { draftJob, freezeImages } from './setup/draft';
import { lockForWriting, newRecord, spawnRunner } from './setup/start';
import { sessionTarget } from './slice/session';
import { findSlice } from './slice/slice';

export const STAGES = ['practices', 'implement', 'validate', 'coherence'] as const;

const STAGE_ROLE: Record<StageName, Role> = {
  practices: 'research',
  implement: 'implement',
  validate: 'code-review',
  visual: 'code-review-visual',
  coherence: 'coherence',
};

export interface LoopRequest extends ImplementRequest {
  /** Stages that are waived, or already done. */
  skip?: string[];
}

/** The full loop. Every route is settled here, before the first launch; a named backend pins every stage. */
export function prepareLoop(context: Context, request: LoopRequest): Promise<Draft<LoopPlan>> {
  return draftJob(context, async (id) => {
    const skip = stageNames(request.skip);
    const session = await openWritableSession(context);
    const slice = await findSlice(context, session, request.slice ?? (session.cockpit ? undefined : request.question));
    const asked = `Full loop: ${slice.title}`;
    const names = (['practices', 'implement', 'validate', 'visual', 'coherence'] as const).filter(
      (name) => !skip.includes(name === 'visual' ? 'validate' : name),
    );
    if (names.length === 0) throw new CockpitError('usage', 'Every stage is skipped, so there is nothing to run.');

    const agents: Partial<Record<StageName, AgentPlan>> = {};
    for (const name of names) {
      const author = agents.implement
        ? { family: agents.implement.backend, reason: 'the implement stage' }
        : authorOf(context);
      const sameAsValidate = name === 'visual' && context.config.defaults['code-review-visual'] === undefined;
      const backend = sameAsValidate ? (agents.validate?.backend ?? 'self') : request.backend;
      agents[name] = await chooseAgent(context, {
        ...request,
        backend,
        role: STAGE_ROLE[name],
        author,
        task: asked,
      }).catch(unlessSelf);
    }
    const writer = agents.implement ? backendName(agents.implement.backend) : 'You';
    const { brief, profile } = await boundedBrief(context, session, slice, { ...request, role: 'implement' }, writer);
    const images = freezeImages(context, id, request.images);
    const stages: LoopStage[] = [];
    for (const name of names) {
      const role = STAGE_ROLE[name];
      const objective =
        name === 'practices'
          ? fillTemplate('brief/practices.md').trim()
          : 'Come back with a verdict on whether this work is fit to ship.';
      const own =
        name === 'implement'
          ? brief
          : { ...(await briefBase(context, role, objective, {})), where: [sliceContext(slice)] };
      stages.push({
        name,
        agent: agents[name],
        brief: name === 'visual' ? { ...own, images } : own,
        network: profile.network,
      });
    }
    const { commit } = await headOf(context.root);
    const target: Target =
      session.cockpit || !commit ? await sessionTarget(context, session) : { kind: 'since', rev: commit };
    return {
      plan: { kind: 'loop', stages, target, write: writeBounds(context, session, profile) },
      facts: { role: 'loop', asked, prompt: slice.prompt, frozenIn: id },
    };
  });
}

/** Goes on from the stage at which a loop stopped. `result` is what the user or caller hands back for a self stage. */
export async function continueLoop(
  context: Context,
  id: string,
  { result, skip }: { result?: string; skip?: string[] },
): Promise<void> {
  const { store } = context;
  requireFreeToLaunch(context.env);
  const loop = await settle(context, id);
  if (loop.role !== 'loop')
    throw new CockpitError('refused', `Run ${id} is not a full loop. "cockpit runs" lists the runs.`);
  if (!loop.endedAt)
    throw new CockpitError('busy', `Loop ${id} is still going. Follow it with "cockpit runs follow ${id}".`);
  const waived = stageNames(skip);
  const waiting = waitingStage(context, id);
  const handed = waiting && !waived.some((name) => name === waiting.stage) ? handedBack(waiting, result) : undefined;
  if (!waiting && result !== undefined)
    throw new CockpitError('usage', `No stage of loop ${id} is waiting for a result. Continue it without one.`);

  const runner = await spawnRunner(context, id);
  try {
    rmSync(store.path(id, 'cancel'), { force: true });
    store.update(id, { endedAt: undefined, outcome: 'running', failure: undefined, runner: markOf(runner.pid) });
    await lockForWriting(context, id);
    if (waiting) store.update(waiting.id, handed ?? { outcome: 'cancelled' });
    if (waiting && result) writeAtomic(store.path(waiting.id, 'report.md'), result, 0o600);
    for (const stage of waived.flatMap((name): StageName[] => (name === 'validate' ? [name, 'visual'] : [name]))) {
      const endedAt = new Date().toISOString();
      const checks = [notRun(CHECK.handedBack, `the ${stage} stage was waived`)];
      store.write(
        newRecord({
          id: store.reserve(id),
          job: id,
          runner: loop.runner,
          role: STAGE_ROLE[stage],
          asked: 'Waived',
          stage,
          outcome: 'reported',
          endedAt,
          checks,
        }),
      );
    }
    runner.go();
  } catch (error) {
    runner.dismiss();
    store.write(loop);
    throw error;
  }
}

export function waitingStage({ store }: Pick<Context, 'store'>, loopId: string): RunRecord | undefined {
  return store
    .childIds(loopId)
    .flatMap((id) => store.tryRead(id) ?? [])
    .find(({ outcome }) => outcome === 'waiting');
}

function handedBack(stage: RunRecord, result = ''): Partial<RunRecord> {
  const { verdict, unverified, checklist, topFive, deferred } = parseReport(result);
  const reviews = kindOf(stage.role) === 'review';
  if (!result.trim() || (reviews && !verdict?.decision)) {
    const form = reviews ? ', starting with "VERDICT: GO" or "VERDICT: NO-GO"' : '';
    throw new CockpitError(
      'ask',
      `The ${stage.stage} stage is waiting for your result. Give it with --result TEXT${form}, or waive it with --skip ${stage.stage}.`,
    );
  }
  return {
    outcome: verdict?.decision === 'BLOCKED' ? 'failed' : 'reported',
    failure: verdict?.decision === 'BLOCKED' ? { message: verdict.line } : undefined,
    verdict: verdict ?? { line: 'Done by you', decision: 'DONE' },
    sections: { answer: result, unverified, checklist, topFive, deferred },
    checks: [passed(CHECK.handedBack, 'handed back by you')],
  };
}

function stageNames(names: string[] = []): (typeof STAGES)[number][] {
  return names.map((name) => {
    const stage = STAGES.find((each) => each === name);
    if (stage) return stage;
    throw new CockpitError('usage', `"${name}" is not a stage. The stages are ${STAGES.join(', ')}.`);
  });
}

function unlessSelf(error: unknown): undefined {
  if (error instanceof SelfRoute) return undefined;
  throw error;
}
