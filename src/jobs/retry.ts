import { BACKENDS, backendById } from '../backends';
import { OPENED_CHANGE } from '../engine/attempt';
import type { PreparedJob } from '../engine/plan';
import { agentFacts, type Task, tasksOf } from '../engine/plan';
import { readPlan } from '../engine/stored-plan';
import { settle } from '../history/recover';
import { CockpitError } from '../model/errors';
import type { RunRecord } from '../model/run';
import { backendNamed } from '../routing/route';
import { copyInto, frozenFolder } from '../runs/frozen-folder';
import { parentOf } from '../runs/store';
import { MOST_FAILED_STARTS } from '../verdict/outcome-reason';
import { resumeObstacle } from '../verdict/resumable';
import { type AgentOptions, chooseAgent } from './setup/choose-agent';
import type { Context } from './setup/context';
import { prepareJob } from './setup/prepare';

/**
 * Sends a run's brief again, on the same snapshot: to its own session, with every flag repeated, or afresh to the
 * backend that `options` name. Only the user ever moves a job to another backend.
 */
export function prepareRetry(context: Context, earlierId: string, options: AgentOptions): Promise<PreparedJob> {
  return prepareJob(context, async (id) => {
    const { store } = context;
    const earlier = await settle(context, earlierId);
    const { plan } = readPlan(store, earlier.job);
    const task = tasksOf(plan).find(({ agent }) => agent.backend === earlier.backend);
    if (!earlier.endedAt)
      throw new CockpitError('busy', `Run ${earlierId} is still going. Follow it, or cancel it first.`);
    const own =
      earlier.job === earlier.id ||
      (plan.kind === 'read' && earlier.job === parentOf(earlier.id) && earlier.role !== 'judge');
    if (!task || !own || (plan.kind !== 'read' && plan.kind !== 'write') || earlier.role === 'reply') {
      const instead =
        plan.kind === 'loop'
          ? `Continue its loop with "cockpit loop --continue ${earlier.job}"`
          : 'Start that job again';
      throw new CockpitError('refused', `Run ${earlierId} has no brief of its own to send again. ${instead}.`);
    }

    if (options.backend === undefined && earlier.outcome === 'reported' && isFinal(earlier)) {
      const again = plan.kind === 'read' ? `review again with "cockpit runs again ${earlierId}"` : 'start a new job';
      throw new CockpitError(
        'refused',
        `Run ${earlierId} finished, so there is nothing to resume. Send its brief afresh with --backend ID, or ${again}.`,
      );
    }

    const next = await nextTask(context, earlier, task, options);
    if (earlier.frozenIn) copyInto(frozenFolder(context, earlier.frozenIn), frozenFolder(context, id));
    if (next.resume) copyInto(store.path(earlierId, OPENED_CHANGE), store.path(id, OPENED_CHANGE));
    const { role, asked, subject, author, prompt } = earlier;
    const failedStarts = next.agent.backend === earlier.backend ? earlier.failedStarts : undefined;
    return {
      plan:
        plan.kind === 'read'
          ? { ...plan, tasks: [next] }
          : { ...plan, task: next, continues: earlierId, followUp: withoutSelfAudit(plan.followUp, next) },
      facts: {
        role,
        asked,
        subject,
        author,
        prompt,
        failedStarts,
        follows: earlier.follows,
        frozenIn: id,
        ...agentFacts(next.agent),
      },
    };
  });
}

const isFinal = ({ verdict }: RunRecord) => Boolean(verdict?.decision) && verdict?.decision !== 'BLOCKED';

async function nextTask(context: Context, earlier: RunRecord, task: Task, options: AgentOptions): Promise<Task> {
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
      `${backend} has failed to start twice. Run "cockpit doctor" to see why, then start the job afresh.`,
    );
  }
  const agent = await chooseAgent(context, {
    ...wanted,
    backend: options.backend ?? backend,
    model: options.model ?? named?.model ?? (same ? model : undefined),
    effort: options.effort ?? (same ? effort : undefined),
    permissions: options.permissions ?? permissions,
    timeoutSeconds: options.timeoutSeconds ?? Math.max(timeoutSeconds, context.config.settings.timeoutSeconds),
  });
  if (options.backend !== undefined) return { ...task, agent, resume: undefined };
  return {
    ...task,
    agent: { ...agent, routeReason: `it resumes run ${earlier.id}` },
    resume: { sessionId: sessionToResume(earlier), cutShort: true },
  };
}

export function sessionToResume(record: RunRecord): string {
  const { id, backend, sessionId } = record;
  const { name } = backendById(backend ?? '');
  const obstacle = resumeObstacle(record);
  if (sessionId !== undefined && obstacle === undefined) return sessionId;
  throw new CockpitError(
    'refused',
    `${name} cannot resume this run. ${obstacle} Send the brief afresh with "cockpit runs resume ${id} --backend ${backend}".`,
  );
}

/** The audit was routed away from the first writer. If its reviewer now does the writing, the user decides again. */
function withoutSelfAudit<Review extends { agent?: Task['agent']; whyNot?: string }>(
  review: Review | undefined,
  writer: Task,
): Review | undefined {
  const clash = review?.agent?.backend === writer.agent.backend && !review.agent.sameVendor;
  return review && clash
    ? { ...review, agent: undefined, whyNot: `${writer.agent.backend}, the usual reviewer, wrote this work` }
    : review;
}
