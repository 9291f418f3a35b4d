// Who writes and who reviews. It is settled once, for every slice.

import { BACKENDS } from '../../backends';
import { backendName } from '../../backends/names';
import type { AgentPlan } from '../../engine/plan/task';
import { CockpitError } from '../../model/errors';
import type { Role } from '../../model/roles';
import { chooseAgent, routeFor } from '../setup/choose-agent';
import { plannedJudge } from '../setup/choose-judge';
import type { Context } from '../setup/context';
import { backendChoice, installedBackends } from '../setup/pick-backend';
import type { QueueRequest } from './request';

export interface Crew {
  writer: AgentPlan;
  /** Absent for a slice that is reviewed only when an audit is due. */
  reviewer?: AgentPlan;
  auditor: AgentPlan;
  judge?: AgentPlan;
}

/** Their streams hold no count of tokens. */
const UNCOUNTED = ['cursor', 'copilot'];

export async function settleCrew(context: Context, request: QueueRequest, task: string): Promise<Crew> {
  // A dry run is asked nothing about a usage limit, which is what a queue that will wait for it needs.
  const patient = { ...context, dryRun: true };
  const writer = await chooseAgent(request.waitForLimits ? patient : context, {
    ...request,
    role: 'implement',
    task,
  });
  const author = { family: writer.backend, reason: "it is the queue's writer" };
  const { timeoutSeconds } = request;
  const inRole = (role: Role, backend?: string) =>
    chooseAgent(patient, { role, backend, author, timeoutSeconds, task });
  const isRouted = (role: Role) => request.reviewer === undefined && routeFor(context, { role, author }).kind === 'run';

  const picked = isRouted('code-review') ? undefined : await pickReviewer(context, writer.backend, request.reviewer);
  const found = await inRole('code-review', picked?.backend);
  const reviewer = { ...found, routeReason: picked?.reason ?? found.routeReason };
  const auditor = isRouted('audit') ? await inRole('audit') : reviewer;
  const crew = { writer, reviewer, auditor, judge: plannedJudge(context, request.judge, writer.backend) };
  const uncounted = agentsIn(crew).find(({ backend }) => UNCOUNTED.includes(backend));
  if (uncounted && request.maxTokens !== undefined)
    throw new CockpitError(
      'usage',
      `${backendName(uncounted.backend)} reports no tokens, so we cannot enforce a token limit. Limit the time or the number of slices instead.`,
    );
  return crew;
}

function agentsIn({ writer, reviewer, auditor, judge }: Crew): AgentPlan[] {
  return [writer, reviewer, auditor, judge].filter((agent) => agent !== undefined);
}

/** With one other vendor, or none, there is nothing to choose, unless the config names one that cannot be used. */
async function pickReviewer(context: Context, writer: string, named?: string) {
  if (named !== undefined) return { backend: named, reason: 'you named it' };
  const route = routeFor(context, { role: 'code-review' });
  const isBroken = route.kind === 'ask' && route.why === 'unusable';
  const installed = installedBackends(context);
  const others = installed.filter(({ id }) => id !== writer);
  if (!isBroken && others.length <= 1) {
    const [other] = others;
    return other
      ? { backend: other.id, reason: 'it is the only other vendor here' }
      : { backend: writer, reason: 'no other vendor is installed' };
  }
  const backend = await context.ask.choose(
    {
      title: 'Who should review each slice?',
      detail: isBroken ? `${route.reason}.` : undefined,
      topic: 'reviewer',
    },
    [...others, ...BACKENDS.filter(({ id }) => id === writer)].map((each) =>
      backendChoice(context, each, each.id === writer ? 'the writer: same vendor, new conversation' : ''),
    ),
  );
  return { backend, reason: 'you picked it' };
}
