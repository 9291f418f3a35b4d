import { BACKENDS, backendById } from '../../backends';
import type { AgentPlan } from '../../engine/plan/task';
import { CockpitError } from '../../model/errors';
import { ROLES, type Role } from '../../model/roles';
import { localTime } from '../../model/time';
import type { Author } from '../../routing/author';
import { modelAndEffort, type Route, route } from '../../routing/route';
import { limitedUntil } from '../../runs/limits';
import { askedFrom, placeOf } from '../../runs/place';
import type { Context } from './context';
import { pickAgents } from './pick-agents';
import { backendChoice, installedBackends, pickBackend } from './pick-backend';
import { locate, modelOfAlias, requireProgram } from './programs';

/** What a request may say about who does a job, and how. */
export interface AgentOptions {
  backend?: string;
  /** Why `backend` does the job, when the user did not name it. */
  because?: string;
  model?: string;
  effort?: string;
  permissions?: 'strict' | 'auto';
  timeoutSeconds?: number;
  /** One of the user's own keys in `[defaults]`. */
  label?: string;
}

/** The route is `self`: the job goes back to whoever asked, with no brief and no launch. */
export class SelfRoute extends CockpitError {
  constructor(
    reason: string,
    readonly task: string,
  ) {
    super(
      'self',
      `No agent was started, because this job is set for you to do (${reason}). To give it to an agent, name a backend. The job: ${task}`,
    );
  }
}

export interface Wanted extends AgentOptions {
  role: Role;
  author?: Author;
  /** The job in a sentence, for when it is handed back. */
  task: string;
  /** The backends that give the other opinions. */
  besides?: string[];
}

/** Settles who does a job, asking only when neither the request nor the config decides. */
export async function chooseAgent(context: Context, wanted: Wanted): Promise<AgentPlan> {
  // A review asks about its author itself, who may be no agent.
  if (ROLES[wanted.role].kind !== 'review' && routeFor(context, wanted).kind === 'ask') await pickAgents(context);
  const first = routeFor(context, wanted);
  const settled = first.kind === 'ask' ? await pickBackend(context, wanted, first) : first;
  if (settled.kind === 'self') throw new SelfRoute(settled.reason, wanted.task);
  const agent = agentPlan(context, settled, wanted);
  const until = limitedUntil(context.env, agent.backend, agent.model);
  const other = until && !context.dryRun ? await insteadOfLimited(context, agent, until, wanted) : undefined;
  if (!other) return agent;
  return chooseAgent(context, {
    ...wanted,
    backend: other,
    because: 'you picked it',
    model: undefined,
    effort: undefined,
  });
}

/** The backend that the user wants instead, or undefined to launch the limited one all the same. */
async function insteadOfLimited(
  context: Context,
  { backend }: AgentPlan,
  until: NonNullable<ReturnType<typeof limitedUntil>>,
  { role, besides = [] }: Wanted,
): Promise<string | undefined> {
  const { ask, env } = context;
  const question = {
    title: `${backendById(backend).name} is at its usage limit until ${localTime(until)}.`,
    action: 'Launch it anyway',
    change: 'Pick another…',
    topic: 'limited' as const,
  };
  // A reply belongs to its reviewer's session.
  const others = (role === 'reply' ? [] : installedBackends(context)).filter(
    ({ id }) => id !== backend && !besides.includes(id) && !limitedUntil(env, id),
  );
  const answer = others.length > 0 ? await ask.confirmOrChange(question) : (await ask.confirm(question)) && 'yes';
  if (answer === 'yes') return undefined;
  if (answer !== 'change') throw new CockpitError('dismissed', 'Cancelled.');
  return ask.choose(
    { title: 'Who should do it instead?', detail: 'For this run only', topic: question.topic },
    others.map((other) => backendChoice(context, other)),
  );
}

/** For a stage that follows by itself: the agent that the config names, or else why there is none. It never asks. */
export function knownAgent(context: Context, wanted: Omit<Wanted, 'task'>): { agent?: AgentPlan; whyNot?: string } {
  const found = routeFor(context, wanted);
  if (found.kind !== 'run') return { whyNot: found.reason };
  const agent = agentPlan(context, found, wanted);
  const until = limitedUntil(context.env, agent.backend, agent.model);
  return until ? { whyNot: `${agent.backend} is at its usage limit until ${localTime(until)}` } : { agent };
}

export function routeFor(context: Pick<Context, 'env' | 'config' | 'caller'>, wanted: Omit<Wanted, 'task'>): Route {
  const { role, backend, label, author } = wanted;
  return route(
    { role, requested: backend, label, author, caller: context.caller },
    { config: context.config, backends: BACKENDS, isInstalled: (id) => locate(backendById(id), context).found },
  );
}

function agentPlan(context: Context, found: Extract<Route, { kind: 'run' }>, wanted: Omit<Wanted, 'task'>): AgentPlan {
  const backend = backendById(found.backend);
  const { settings } = context.config;
  // A judge and a reply only read, so they never need the looser permissions that a reviewer may have been given.
  const onlyReads = ROLES[wanted.role].keys.length === 0;
  const from = context.askedFrom ?? askedFrom(context);
  const own = backend.settings(placeOf(context, from));
  return {
    backend: backend.id,
    ...modelAndEffort(
      backend,
      context.config,
      { model: wanted.model ?? modelOfAlias(backend, found.model, context), effort: wanted.effort },
      own,
    ),
    program: requireProgram(backend, context),
    permissions: onlyReads ? 'strict' : (wanted.permissions ?? settings.permissions),
    timeoutSeconds: wanted.timeoutSeconds ?? settings.timeoutSeconds,
    routeReason: wanted.because ?? found.reason,
    sameVendor: found.sameVendor,
    from,
  };
}
