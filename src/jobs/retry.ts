import { BACKENDS, backendById } from '../backends';
import { readableBy } from '../engine/agent/denied';
import { withTurn } from '../engine/plan/attempt';
import type { Step } from '../engine/plan/step';
import { readPlan } from '../engine/plan/stored-plan';
import { agentFacts, type Task } from '../engine/plan/task';
import { mapSteps, ownSteps, tasksIn } from '../engine/plan/walk';
import { settle } from '../history/recover';
import { CockpitError } from '../model/errors';
import type { RunRecord } from '../model/record';
import { isComment } from '../model/relation';
import { backendNamed } from '../routing/route';
import { copyInto, frozenFolder } from '../runs/frozen-folder';
import type { Project } from '../runs/project';
import { parentOf, type RunStore } from '../runs/store';
import { openSession } from '../session/session';
import { MOST_FAILED_STARTS } from '../verdict/outcome-reason';
import { gaveNoOpinion, resumeObstacle } from '../verdict/resumable';
import { type AgentOptions, chooseAgent } from './setup/choose-agent';
import type { Context } from './setup/context';
import type { PreparedJob } from './setup/prepare';
import { prepareJob } from './setup/prepare';
import { inOpenSession } from './slice/later-turn';

/**
 * Sends a run's brief again, on the same snapshot: to its own session, with every flag repeated, or afresh to the
 * backend that `options` name. Only the user ever moves a job to another backend.
 */
export function prepareRetry(context: Context, runId: string, options: AgentOptions): Promise<PreparedJob> {
  return prepareJob(context, async (id) => {
    const { store } = context;
    const earlier = await attemptToRepeat(context, runId);
    const earlierId = earlier.id;
    const { plan } = readPlan(context, earlier.job);
    const job = await settle(context, earlier.job);
    if (!earlier.endedAt || !job.endedAt)
      throw new CockpitError(
        'busy',
        `Run ${earlier.endedAt ? job.id : earlierId} is still going. Follow it, or cancel it first.`,
      );
    const step = ownSteps(plan).find((each) => tasksIn(each).length > 0);
    const task = step && tasksIn(step).find(({ agent }) => agent.backend === earlier.backend);
    const isOpinion = earlier.relation === 'opinion' && earlier.job === parentOf(earlier.id);
    if (plan.kind === 'queue' || !step || !task || !(earlier.job === earlier.id || isOpinion) || isComment(earlier)) {
      const problem = `Run ${earlierId} has no brief of its own to send again.`;
      throw job.role === 'loop'
        ? new CockpitError('refused', problem, { next: { action: 'continue-loop', run: earlier.job } })
        : new CockpitError('refused', `${problem} Start that job again.`);
    }
    if (options.backend === undefined && earlier.outcome === 'reported' && isFinal(earlier)) {
      throw new CockpitError('refused', `Run ${earlierId} finished, so there is nothing to resume.`, {
        next: { action: step.kind === 'read' ? 'review-again' : 'continue-slice', run: earlierId },
      });
    }

    const opinions = isOpinion ? store.related(job, 'opinion') : [];
    const others = opinions.filter((other) => other.id !== earlierId);
    const besides = others.flatMap(({ backend }) => backend ?? []);
    const next = await nextTask(context, earlier, task, { ...options, besides });
    if (besides.includes(next.agent.backend))
      throw new CockpitError('usage', `${next.agent.backend} is one of the other reviewers. Pick a different backend.`);
    if (earlier.frozenIn) copyInto(frozenFolder(context, earlier.frozenIn), frozenFolder(context, id));
    const { role, asked, author, prompt, underCockpit, follows } = job;
    const subject = earlier.subject && readableBy(context, [next.agent], earlier.subject, frozenFolder(context, id));
    const failedStarts = next.agent.backend === earlier.backend ? earlier.failedStarts : undefined;
    const keptFrom = ({ agent }: Task) => others.find(({ backend }) => backend === agent.backend)?.id;
    const session = step.kind === 'attempt' && (await openSession(context));
    const again = (each: Step): Step => {
      if (each.kind === 'attempt' && session) return withTurn(inOpenSession(each, session), next, earlierId);
      if (each.kind !== 'read' || !each.tasks.includes(task)) return each;
      const tasks = each.tasks.flatMap((one) =>
        one === task ? next : keptFrom(one) ? { ...one, keptFrom: keptFrom(one) } : [],
      );
      return { ...each, tasks, completes: others.length > 0 ? job.id : undefined };
    };
    return {
      plan: mapSteps(plan, again),
      facts: {
        role,
        asked,
        subject,
        author,
        prompt,
        underCockpit,
        continues: step.kind === 'attempt' ? earlierId : undefined,
        follows,
        frozenIn: id,
        ...(others.length === 0 && { failedStarts, ...agentFacts(next.agent) }),
      },
    };
  });
}

/** Of several opinions, it is the first that is missing. */
async function attemptToRepeat(context: Context, id: string): Promise<RunRecord> {
  const run = await settle(context, asCompleted(context.store, id));
  const opinions = run.endedAt ? context.store.related(run, 'opinion') : [];
  const missing = opinions.find(gaveNoOpinion);
  if (missing) return settle(context, missing.id);
  if (opinions.length === 0) return run;
  throw new CockpitError('refused', `Every reviewer has answered in run ${run.id}, so there is nothing to resume.`, {
    next: { action: 'review-again', run: run.id },
  });
}

/** A joint review, or one of its reviewers, in the newest run that went on with it. An older one lacks what was gained since. */
function asCompleted(store: RunStore, id: string): string {
  const isGroup = parentOf(id) === undefined;
  const named = store.tryRead(id);
  if (!named || named.job !== (parentOf(id) ?? id) || (!isGroup && named.relation !== 'opinion')) return id;
  let current = id;
  for (const later of store
    .ids()
    .filter((each) => each > id)
    .reverse()) {
    const record = store.tryRead(later);
    const opinions = record ? store.related(record, 'opinion') : [];
    const group = parentOf(current) ?? current;
    if (!opinions.some(({ keptFrom }) => keptFrom && parentOf(keptFrom) === group)) continue;
    const heir = opinions.find(({ keptFrom }) => keptFrom === current) ?? opinions.find(({ keptFrom }) => !keptFrom);
    current = isGroup ? later : (heir?.id ?? current);
  }
  return current;
}

const isFinal = ({ verdict }: RunRecord) => Boolean(verdict?.decision) && verdict?.decision !== 'BLOCKED';

export async function nextTask(
  context: Context,
  earlier: RunRecord,
  task: Task,
  options: AgentOptions & { besides?: string[] },
): Promise<Task> {
  const { backend, model, effort, permissions, timeoutSeconds } = task.agent;
  const wanted = {
    role: task.brief.role,
    task: earlier.asked,
    author: earlier.author ? { family: earlier.author, reason: 'as before' } : undefined,
  };
  const named = backendNamed(options.backend ?? backend, BACKENDS);
  const same = named?.backend === backend;
  if (same && (earlier.failedStarts ?? 0) >= MOST_FAILED_STARTS) {
    throw new CockpitError(
      'refused',
      `${backend} has failed to start twice. Fix the cause, then start the job again.`,
      { next: { action: 'doctor' } },
    );
  }
  const agent = await chooseAgent(context, {
    ...wanted,
    besides: options.besides,
    because: options.because,
    backend: options.backend ?? backend,
    model: options.model ?? (same && !named.model ? model : undefined),
    effort: options.effort ?? (same ? effort : undefined),
    permissions: options.permissions ?? permissions,
    timeoutSeconds: options.timeoutSeconds ?? Math.max(timeoutSeconds, context.config.settings.timeoutSeconds),
  });
  const afresh = { ...task, agent, resume: undefined, keptFrom: undefined };
  if (options.backend !== undefined || agent.backend !== backend) return afresh;
  const sessionId = sessionToResume(context, earlier);
  if (sessionId === undefined)
    return {
      ...afresh,
      agent: { ...agent, routeReason: `it was the agent of run ${earlier.id}, and ${AFTER_A_MOVE}` },
    };
  return {
    ...afresh,
    agent: { ...agent, routeReason: `it resumes run ${earlier.id}` },
    resume: { sessionId, cutShort: true, run: earlier.id },
  };
}

const AFTER_A_MOVE = "starts a new conversation because the project's folder has moved";

/** Undefined when the project has moved, and the session would go on working in the old folder. */
export function sessionToResume(project: Project, record: RunRecord): string | undefined {
  const { id, job, backend, sessionId, checkout } = record;
  const { name, resumesElsewhere } = backendById(backend ?? '');
  const obstacle = resumeObstacle(record);
  if (sessionId !== undefined && obstacle === undefined)
    return resumesElsewhere || checkout || !readPlan(project, job).movedFrom ? sessionId : undefined;
  throw new CockpitError('refused', `${name} cannot resume this run. ${obstacle}`, {
    next: { action: 'send-afresh', run: id, name: backend ?? undefined },
  });
}
