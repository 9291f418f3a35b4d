import { BACKENDS } from '../../backends';
import { backendName } from '../../backends/names';
import { withFittedMemory } from '../../brief/memory';
import type { BriefRequest } from '../../brief/request';
import type { Attempt, FollowUp, Tests } from '../../engine/plan/attempt';
import { type AgentPlan, agentFacts } from '../../engine/plan/task';
import { AUDIT_OBJECTIVE } from '../../engine/steps/audit-brief';
import { CockpitError } from '../../model/errors';
import { ROLES, type Role, titleOf } from '../../model/roles';
import { someOf } from '../../model/text';
import type { Author } from '../../routing/author';
import type { OpeningFacts } from '../../runs/store';
import { recallForReader, recallForWriter } from '../../session/memory';
import { auditTemplate, type Session, sessionTarget } from '../../session/session';
import { type Asked, briefBase } from '../setup/brief-base';
import { type AgentOptions, chooseAgent, knownAgent } from '../setup/choose-agent';
import { plannedJudge } from '../setup/choose-judge';
import type { Context } from '../setup/context';
import { promptParts, sliceContext } from '../setup/purpose';
import { type GateOptions, gatePlan, settleProfile } from './profile';
import type { Profile } from './profile-file';
import { architecturePointer, type Slice } from './slice';
import { changedByInstalling, statedField, withTestPaths } from './suggestions';

export interface ImplementRequest extends Asked, AgentOptions, GateOptions {
  /** A prompt's path or name, or the task itself. By default, the cockpit's next prompt. */
  slice?: string;
  /** Any role that writes. */
  role?: Role;
  /** In place of the paths that the prompt states. */
  allow?: string[];
  images?: string[];
  judge?: string;
  /** How many times failures are handed back without asking. */
  rounds?: number;
  /** Whether a test must notice the change. It outranks a prompt's `tests: optional`, which outranks `defaultTests`. */
  tests?: Tests;
  defaultTests?: Tests;
}

/** Settles who writes, under which profile and in which paths. */
export async function settleWriter(
  context: Context,
  session: Session,
  slice: Slice,
  request: Omit<ImplementRequest, 'role'> & { role: Role },
): Promise<{ writing: Attempt; facts: OpeningFacts }> {
  const { role } = request;
  const asked = `${titleOf(role)}: ${slice.title}`;
  const agent = await chooseAgent(context, { ...request, task: asked });
  const { brief, profile } = await boundedBrief(context, session, slice, request, backendName(agent.backend));
  return {
    writing: {
      kind: 'attempt',
      task: { agent, brief, network: profile.network },
      ...writeBounds(context, session, profile, testsFor(slice, request)),
    },
    facts: {
      role,
      asked,
      prompt: slice.prompt,
      underCockpit: session.cockpit ? true : undefined,
      ...agentFacts(agent),
    },
  };
}

export function testsFor({ source }: Slice, { tests, defaultTests }: ImplementRequest): Tests | undefined {
  return tests ?? (statedField(source?.text ?? '', 'tests') === 'optional' ? 'optional' : defaultTests);
}

export function writeBounds(
  context: Context,
  session: Session,
  profile: Profile,
  tests?: Tests,
): Pick<Attempt, 'gates' | 'experiments' | 'companions'> {
  const { gates, commands, companions, network } = profile;
  return {
    gates: gatePlan(context, session, gates, profile),
    experiments: { tests, network, ...experimentSettings(context) },
    companions: [...companions, ...changedByInstalling(commands)].map(session.inTree),
  };
}

export function experimentSettings({ config: { settings } }: Context) {
  return { off: !settings.experiments, mutantSeconds: settings.mutantSeconds };
}

/** The writer's brief, once the user has approved the commands and confirmed the paths. */
export async function boundedBrief(
  context: Context,
  session: Session,
  slice: Slice,
  request: Omit<ImplementRequest, 'role'> & { role: Role },
  writer: string,
): Promise<{ brief: BriefRequest; profile: Profile }> {
  const { role } = request;
  // Prose has no tests to pass, unless the user names some.
  const ungated = !role.startsWith('implement') && !request.gates?.length;
  const profile = ungated
    ? { gates: [], commands: [], companions: [], network: false }
    : await settleProfile(context, session, slice.gates, request);
  const offline = ungated || profile.network ? undefined : BACKENDS.find(({ name }) => name === writer)?.offline;
  const limit = offline && `${offline} You can turn the network on in the project profile.`;
  if (limit && !context.ask.interactive) context.ask.tell?.(limit);
  const allow = await confirmPaths(
    context,
    `${writer}: ${slice.title}`,
    { allow: request.allow?.length ? request.allow : (slice.allow ?? []), hints: slice.paths },
    profile,
    limit,
  );
  const objective = `Come back with this ${ROLES[role].card === 'implement' ? 'built' : 'written'} in the project, and a report of what you did:`;
  const base = await briefBase({ ...context, cwd: session.folder }, role, objective, {
    ...request,
    question: [slice.task, request.question].filter(Boolean).join('\n\n'),
  });
  const brief = {
    ...base,
    ...promptParts(slice.source),
    memory: await recallForWriter(context, session, slice.prompt),
    where: [...slice.where, ...architecturePointer(session)],
    tried: [...base.tried, ...slice.tried],
    wouldChange: [...base.wouldChange, ...slice.verify],
    bounds: { allow, hints: slice.paths, gates: profile.gates, commands: profile.commands },
  };
  return { brief: withFittedMemory(brief), profile };
}

async function confirmPaths(
  { ask, dryRun }: Context,
  title: string,
  { allow: stated, hints }: { allow: string[]; hints: string[] },
  { gates }: Profile,
  limit?: string,
): Promise<string[]> {
  const topic = 'writer' as const;
  for (let allow = stated; ; ) {
    const detail = [
      `The writer may change: ${allow.join(', ') || 'any file in the project'}`,
      ...(allow.length === 0 && hints.length > 0 ? [`The task mentions: ${someOf(hints, 8)}`] : []),
      `Gates: ${gates.join(', ') || 'none'}`,
      ...(limit ? [limit] : []),
    ].join('\n');
    const answer = dryRun ? 'yes' : await ask.confirmOrChange({ title, detail, action: 'Start', topic });
    if (answer === 'yes') return allow;
    if (answer === 'no') throw new CockpitError('dismissed', 'Cancelled.');
    const question = { title: 'Which paths may the writer change? Globs work, and an empty list allows all', topic };
    allow = await ask.list(question, allow.length > 0 ? allow : withTestPaths(hints));
  }
}

export async function auditAfter(
  context: Context,
  session: Session,
  slice: Slice,
  writer: AgentPlan,
  judge?: string,
  /** False for work in a checkout of our own, whose start is known only once that exists. */
  inSession = true,
): Promise<FollowUp> {
  const { settings } = context.config;
  const author: Author = { family: writer.backend, reason: 'this run' };
  const { agent, whyNot } =
    settings.audit === 'ask'
      ? { agent: undefined, whyNot: 'config.toml says to ask first' }
      : knownAgent(context, { role: 'audit', author });
  const base = await briefBase({ ...context, cwd: session.folder }, 'audit', AUDIT_OBJECTIVE, {});
  return {
    reviewers: agent ? [agent] : [],
    whyNot,
    judge: plannedJudge(context, judge, writer.backend),
    // A queue tells each turn what stands by then.
    brief: {
      ...base,
      ...promptParts(slice.source),
      memory: inSession ? recallForReader(context, session, slice.prompt) : undefined,
      where: [sliceContext(slice), ...architecturePointer(session)],
    },
    target: inSession && session.cockpit ? await sessionTarget(context, session) : undefined,
    template: auditTemplate(session),
    withGates: settings.auditWithGates,
  };
}
