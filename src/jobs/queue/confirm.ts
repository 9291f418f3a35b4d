// The one confirmation. After it, nothing is asked.

import { backendName } from '../../backends/names';
import { canSandbox } from '../../engine/agent/can-sandbox';
import { launchFor } from '../../engine/agent/launch';
import { crewOf, reviewTasksOf } from '../../engine/plan/attempt';
import type { Limits, PlannedSlice } from '../../engine/plan/queue';
import type { AgentPlan } from '../../engine/plan/task';
import { givenTo } from '../../engine/workspace/use';
import { signsCommits } from '../../git/commits';
import { CockpitError } from '../../model/errors';
import { kindOf } from '../../model/roles';
import { installsAnything, type Site } from '../../model/site';
import { count, oneLine, someOf } from '../../model/text';
import { localTime } from '../../model/time';
import { exchangePath } from '../../runs/exchange';
import { findSandbox, type Sandbox } from '../../sandbox/find';
import { howToInstall } from '../../sandbox/obstacle';
import type { Session } from '../../session/session';
import { dependenciesAmong } from '../../workspace/ignored';
import { cautionOnce } from '../setup/cautions';
import type { Context } from '../setup/context';
import { commandLines, currentProfile, unseenAmong } from '../slice/profile';
import { installLines } from '../slice/project-installs';
import type { Crew } from './crew';
import type { QueueRequest } from './request';
import type { StartPoint } from './start-point';

const NETWORK = {
  bubblewrap: 'no network',
  'sandbox-exec': 'no network beyond this machine',
  none: "this machine's network",
};
const SHARED_ON_A_MAC =
  'A Mac cannot give the gates ports of their own. They can reach your local servers and databases, and two slices can clash on a port. Each workspace is given a PORT to use.';

export interface Proposal {
  id: string;
  branch: string;
  slices: (PlannedSlice & { title: string })[];
  crew: Crew;
  site: Site;
  limits: Limits;
  rounds: number;
  point: StartPoint;
  notes: string[];
}

/** False when the user wants to change the profile first. */
export async function confirmQueue(
  context: Context,
  session: Session,
  proposal: Proposal,
  request: QueueRequest,
): Promise<boolean> {
  const { ask } = context;
  const { slices } = proposal;
  const gates = [...new Set(slices.flatMap(({ attempt }) => attempt.gates.commands))];
  const commands = [...new Set(slices.flatMap(({ attempt }) => attempt.task.brief.bounds?.commands ?? []))];
  const unconfined = unconfinedIn(context, proposal);
  const detail = [
    ...describe(
      session,
      proposal,
      gates,
      commands,
      findSandbox(context.env).kind,
      await furnishing(context, session, proposal),
    ),
    `The queue's branch is ${proposal.branch}.`,
    ...((await signsCommits(context.root)) ? ["The queue's commits are signed when you land them."] : []),
    ...unconfined.map((line) => `Unconfined: ${line}`),
  ].join('\n');
  if (!ask.interactive || context.dryRun) ask.tell?.(detail);
  if (context.dryRun) return true;

  const isOwn = request.trustGates || Boolean(request.gates?.length);
  const unseen = isOwn ? [] : unseenAmong(context, session, [...gates, ...commands]);
  const explicit = unseen.length > 0;
  const needsYes = unconfined.length > 0 && !request.allowUnconfined;
  const answer = await ask.confirmOrChange({
    title: `Build ${count(slices.length, 'slice')} on a separate branch?`,
    detail: ask.interactive ? detail : undefined,
    brief: inBrief(context, session, proposal, gates, [...gates, ...commands], unconfined),
    action: 'Start',
    change: 'Change the profile…',
    explicit,
    topic: ['go-ahead', ...(explicit ? (['gates'] as const) : []), ...(needsYes ? (['no-sandbox'] as const) : [])],
  });
  if (answer === 'change') return false;
  const isAllowed = async () =>
    !needsYes ||
    ask.confirm({
      title: 'Let this run unattended, with no sandbox?',
      detail: unconfined.join('\n'),
      action: 'Run unconfined',
      explicit: true,
      topic: 'unconfined',
    });
  if (answer === 'no' || !(await isAllowed())) throw new CockpitError('dismissed', 'Cancelled.');
  await cautionOnce(
    context,
    slices.flatMap(({ attempt }) => crewOf(attempt).map(({ backend }) => backend)),
  );
  return true;
}

/** Every command that the user has not seen is in it, with its scripts, since Start approves it. */
function inBrief(
  context: Context,
  session: Session,
  proposal: Proposal,
  gates: string[],
  commands: string[],
  unconfined: string[],
): string {
  const { slices, crew, limits, point, site } = proposal;
  const { unapproved } = currentProfile(context, session);
  const unseen = [
    ...unseenAmong(context, session, [...commands, ...previewsOf(proposal)]),
    ...(site.installs ?? []).flatMap(({ command }) => (unapproved.includes(command) ? command : [])),
  ];
  const seen = gates.filter((each) => !unseen.includes(each));
  const ends = endsOf(limits);
  return [
    someOf(
      slices.map(({ title }) => oneLine(title, 40)),
      4,
    ),
    `${backendName(crew.writer.backend)} writes, and ${backendName((crew.reviewer ?? crew.auditor).backend)} reviews.`,
    seen.length > 0 && `Gates: ${seen.join(', ')}`,
    unseen.length > 0 && 'Starting also approves these commands:',
    ...unseen.map((command) => commandLines(session, command)),
    ...(site.installs ?? []).flatMap(({ command, scripts }) =>
      scripts && unseen.includes(command) ? `  The install runs ${oneLine(scripts, 1000)}` : [],
    ),
    site.network && "The gates have this machine's network.",
    ends && `Limits: ${ends}.`,
    point.unseen.length > 0 && `Uncommitted work that the queue will not see: ${someOf(point.unseen, 3)}`,
    unconfined.length > 0 && 'Part of this runs with no sandbox.',
    ...proposal.notes,
  ]
    .filter(Boolean)
    .join('\n');
}

const previewsOf = ({ slices }: Proposal) =>
  slices.slice(0, 1).flatMap(({ attempt }) => attempt.gates.preview?.command ?? []);

function endsOf({ until, maxTokens, waitForLimits }: Limits): string {
  const ends = [
    until && `until ${localTime(until)}`,
    maxTokens !== undefined && `${maxTokens} tokens`,
    waitForLimits && 'the queue waits for any usage limit to lift',
  ];
  return ends.filter(Boolean).join(', ');
}

function describe(
  session: Session,
  proposal: Proposal,
  gates: string[],
  commands: string[],
  sandbox: Sandbox['kind'],
  furnished: string[],
): string[] {
  const { slices, crew, site, limits, rounds, point, notes } = proposal;
  const { writer, reviewer, auditor, judge } = crew;
  const shown = (command: string) => commandLines(session, command);
  return [
    ...slices.map(({ title }, at) => `${at + 1}. ${oneLine(title, 100)}`),
    `Writer: ${nameOf(writer)}`,
    reviewer && `Reviewer: ${nameOf(reviewer)}`,
    auditor.backend !== reviewer?.backend && `Audits, where one is due: ${nameOf(auditor)}`,
    judge && `Judge: ${nameOf(judge)}`,
    `Gates, with ${site.network ? NETWORK.none : NETWORK[sandbox]}:`,
    ...gates.map(shown),
    ...(commands.length > 0 ? ['The writer may also run:', ...commands.map(shown)] : []),
    ...furnished,
    ...previewsOf(proposal).flatMap((command) => [
      'This command starts the app, so that we can take pictures:',
      shown(command),
    ]),
    sandbox === 'sandbox-exec' && SHARED_ON_A_MAC,
    `Rounds: ${rounds}. Slices at once: ${limits.jobs}. Limits: ${endsOf(limits) || 'none'}.`,
    point.files.length > 0 && `These files are committed on the queue's branch first: ${someOf(point.files)}`,
    point.unseen.length > 0 && `Uncommitted work that the queue will not see: ${someOf(point.unseen, 20)}`,
    point.unclosed > 0 &&
      `The queue builds on ${count(point.unclosed, 'commit')} that no session log records. The queue will not log that work. To log it, close the session first.`,
    ...notes,
  ].flatMap((line) => line || []);
}

/** What each workspace gets beside the commit. */
async function furnishing(context: Context, session: Session, { site }: Proposal): Promise<string[]> {
  const { ignored, copied } = await givenTo(context.root);
  const all = [...(site.setup ? [] : dependenciesAmong(context.root, ignored)), ...copied];
  const waiting = (currentProfile(context, session).profile.installs ?? []).flatMap(({ command }) =>
    site.installs?.some((each) => each.command === command) ? [] : command,
  );
  return [
    ...installLines(site, (command) => commandLines(session, command)),
    ...(waiting.length > 0
      ? [`This install is not approved, so no slice can use it to add a package: ${waiting.join(', ')}`]
      : []),
    ...(all.length > 0 ? [`Copied into each workspace: ${someOf(all)}`] : []),
  ];
}

function nameOf({ backend, model, sameVendor }: AgentPlan): string {
  return `${[backendName(backend), model].filter(Boolean).join(', ')}${sameVendor ? ' (the same vendor as the writer)' : ''}`;
}

/** Working out a launch also refuses a backend that will not work in this project, before anything is spent. */
function unconfinedIn(context: Context, { id, slices, site }: Proposal): string[] {
  const agents = (slices[0] ? [slices[0].attempt.task, ...reviewTasksOf(slices[0].attempt)] : []).flatMap((task) => {
    const { confinement, writerSandbox } = launchFor(context, id, task, exchangePath(id));
    const name = backendName(task.agent.backend);
    if (kindOf(task.brief.role) !== 'write')
      return confinement === 'none' ? `${name} reviews with nothing to keep it from writing.` : [];
    if (!writerSandbox)
      return `${name} writes with no sandbox, so the code that it runs has all your permissions.${howToConfine(context, task.agent)}`;
    if (writerSandbox === 'closed') return [];
    const { commands = [], gates = [] } = task.brief.bounds ?? {};
    return task.agent.backend === 'claude' && commands.length > 0
      ? `${name} may run approved commands outside its sandbox: ${someOf([...commands, ...gates])}.`
      : `${name} may run commands outside its sandbox, since its own settings allow that.`;
  });
  const sandbox = findSandbox(context.env);
  const ours = `The ${installsAnything(site) ? 'install, ' : ''}gates and commit hooks run a writer's code as you`;
  return [...new Set(agents), ...(sandbox.kind === 'none' ? [`${ours}, since ${sandbox.why}.`] : [])];
}

function howToConfine({ env }: Context, { backend, permissions }: AgentPlan): string {
  if (permissions === 'auto') return ' The cause is that its permissions are set to "auto".';
  if (backend !== 'claude' || canSandbox(env)) return '';
  const sandbox = findSandbox(env);
  if (sandbox.kind !== 'none') return ` Its sandbox needs socat. ${howToInstall('socat', env)}`;
  if (sandbox.cause === 'not-installed')
    return ` Its sandbox needs bubblewrap and socat. ${howToInstall('bubblewrap socat', env)}`;
  return sandbox.remedy ? ` Its sandbox cannot start, since ${sandbox.why}. ${sandbox.remedy}` : '';
}
