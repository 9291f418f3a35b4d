import { join } from 'node:path';
import { canSandbox } from '../../engine/agent/can-sandbox';
import { scriptText } from '../../engine/plan/gate-scripts';
import type { GatePlan } from '../../engine/plan/task';
import { readText } from '../../files/read';
import { CockpitError } from '../../model/errors';
import { scriptsOf } from '../../model/scripts';
import type { Install, Installing } from '../../model/site';
import { NODE_MANAGERS } from '../../model/site';
import { stringOf } from '../../model/unknown';
import type { Session } from '../../session/session';
import type { Context } from '../setup/context';
import type { Profile, StoredProfile } from './profile-file';
import { readProfile, saveProfile } from './profile-file';
import { kindsOf, LINES_HINT, linesOf, profileFrom } from './profile-lines';
import { everydayCommands, projectGates } from './project-gates';
import { installLines, projectInstalls } from './project-installs';
import { projectCompanions } from './suggestions';

export interface GateOptions {
  /** The user's own commands, in place of all that is suggested. */
  gates?: string[];
  /** Approves the suggested commands for this one run. */
  trustGates?: boolean;
}

const topic = 'profile' as const;

/** The profile for one run. The user is asked only when it holds a command, or a script, that they have not seen. */
export async function settleProfile(
  context: Context,
  session: Session,
  suggested: string[],
  options: GateOptions,
): Promise<Profile> {
  const stored = readProfile(context.store, session);
  const offered = propose(session, stored, suggested);
  // An unseen way to start the app is no reason to ask. A queue's own confirmation shows it to a person who is asked.
  const isSeen =
    options.trustGates ||
    (context.dryRun && context.ask.interactive) ||
    isApproved(session, stored, offered.preview ?? '');
  const proposal = { ...offered, preview: isSeen ? offered.preview : undefined };
  // An install that the user has not seen is no reason to ask: a copy of their packages serves until they have.
  const installs = proposal.installs?.filter((each) => options.trustGates || isInstallApproved(stored, proposal, each));
  if (options.gates?.length)
    return {
      ...proposal,
      installs,
      gates: options.gates,
      commands: proposal.commands.filter((each) => isApproved(session, stored, each)),
    };
  const unseen = [...proposal.gates, ...proposal.commands].filter((command) => !isApproved(session, stored, command));
  if (unseen.length === 0 || options.trustGates || context.dryRun) return { ...proposal, installs };
  return approve(context, session, propose(session, stored, suggested, true), suggested);
}

/** Opens the profile for changes, whether or not anything in it is new. */
export function editProfile(context: Context, session: Session): Promise<Profile> {
  return approve(context, session, propose(session, readProfile(context.store, session), [], true), []);
}

/** The profile as a run would take it, and the commands in it that the user has yet to see. */
export function currentProfile({ store }: Context, session: Session): { profile: Profile; unapproved: string[] } {
  const stored = readProfile(store, session);
  const profile = propose(session, stored, []);
  return {
    profile,
    unapproved: [
      ...commandsOf(profile).filter((each) => !isApproved(session, stored, each)),
      ...(profile.installs ?? []).flatMap((each) => (isInstallApproved(stored, profile, each) ? [] : each.command)),
    ],
  };
}

export interface Amendment
  extends GateOptions,
    Partial<Pick<Profile, 'commands' | 'companions' | 'network' | 'setup' | 'kinds' | 'preview'>> {
  remove?: string[];
}

/** Changes the profile as the user has spelled out. That approves the commands that they name, and no other. */
export function amendProfile(context: Context, session: Session, amendment: Amendment): void {
  const { gates = [], commands = [], companions = [], remove = [], network, trustGates } = amendment;
  const stored = readProfile(context.store, session);
  const proposal = propose(session, stored, [], true);
  const installs = proposal.installs ?? [];
  const installing = installs.map(({ command }) => command);
  const present = [
    ...proposal.gates,
    ...proposal.commands,
    ...proposal.companions,
    proposal.setup ?? installing,
    proposal.preview ?? [],
    ...Object.values(proposal.kinds ?? {}),
  ].flat();
  const absent = remove.find((each) => !present.includes(each));
  if (absent)
    throw new CockpitError(
      'usage',
      `"${absent}" is not in the profile, which holds: ${present.join(', ') || 'nothing'}.`,
    );
  const kept = (items: string[]) => [...new Set(items)].filter((each) => !remove.includes(each));
  const chosen = gates.length > 0 || trustGates;
  const suggested = trustGates || gates.length === 0 ? proposal.gates : [];
  const offered = kept([...suggested, ...gates]);
  const profile = {
    gates: chosen ? offered : kept(stored?.gates ?? []),
    commands: kept([...proposal.commands, ...commands]),
    companions: kept([...proposal.companions, ...companions]),
    network: network ?? proposal.network,
    preview: amendment.preview ?? kept([(trustGates ? proposal.preview : stored?.preview) ?? []].flat())[0],
    kinds: kindsOf((kind) => kept([...(proposal.kinds?.[kind] ?? []), ...(amendment.kinds?.[kind] ?? [])])),
    setup: amendment.setup ?? (remove.includes(proposal.setup ?? '') ? undefined : proposal.setup),
  };
  saveProfile(context.store, session, {
    ...profile,
    declined: [
      ...new Set([
        ...(stored?.declined ?? []),
        ...proposal.gates,
        ...remove.filter((each) => installing.includes(each) || each === proposal.preview),
      ]),
    ].filter((each) => !offered.includes(each)),
    approved: approvalsOf(
      session,
      [
        ...(chosen ? offered : []),
        ...commands,
        ...((amendment.preview || trustGates) && profile.preview ? [profile.preview] : []),
      ],
      trustGates ? installs : [],
    ),
    offeredAll: chosen || !stored || stored.offeredAll,
  });
}

function approvalsOf({ folder }: Session, commands: string[], installs: Install[]): Record<string, string> {
  return Object.fromEntries([
    ...commands.map((each) => [each, scriptText(folder, each)]),
    ...installs.map(({ command, scripts = '' }) => [asInstall(command), scripts]),
  ]);
}

/** The gates that can run without asking, or none when any of them is unseen. */
export function approvedGates(context: Pick<Context, 'store'>, session: Session, suggested: string[]): string[] {
  const stored = readProfile(context.store, session);
  const { gates } = propose(session, stored, suggested);
  return gates.every((command) => isApproved(session, stored, command)) ? gates : [];
}

export function gatePlan(
  context: Context,
  session: Session,
  commands: string[],
  install?: Installing & Pick<Profile, 'preview'>,
): GatePlan {
  const { folder, except, key } = session;
  const stored = readProfile(context.store, session);
  const approved = commands.filter((command) => isApproved(session, stored, command));
  return {
    commands,
    approved: Object.fromEntries(approved.map((command) => [command, scriptText(folder, command)])),
    cwd: folder,
    except,
    session: key,
    timeoutSeconds: context.config.settings.gateTimeoutSeconds,
    install: install && { setup: install.setup, installs: install.installs },
    kinds: stored?.kinds,
    preview: install?.preview ? { command: install.preview, scripts: scriptText(folder, install.preview) } : undefined,
  };
}

/** "npm test" and "npm run test" are one gate, under the spelling that came first. */
const keyOf = (command: string) => command.replace(/^(npm|pnpm|yarn) run /, '$1 ');

/** A profile of 0.1 goes on running unasked. Gates that only we find now wait until the user is `shown` it anyway. */
function propose(session: Session, stored: StoredProfile | undefined, suggested: string[], shown = false): Profile {
  const { folder } = session;
  const found = stored?.gates.length && !stored.offeredAll && !shown ? [] : projectGates(folder);
  const declined = new Set(stored?.declined.map(keyOf));
  const wanted = [...found, ...suggested].filter((command) => !declined.has(keyOf(command)));
  const all = [...(stored?.gates ?? []), ...wanted];
  const gates = all.filter((command, at) => all.findIndex((each) => keyOf(each) === keyOf(command)) === at);
  const { commands = [], companions = projectCompanions(folder), network = false, setup, kinds } = stored ?? {};
  const installs = projectInstalls(session, gates).filter(({ command }) => !declined.has(command));
  const [preview] = stored?.preview
    ? [stored.preview]
    : projectPreviews(session, installs).filter((each) => !declined.has(keyOf(each)));
  return { gates, commands, companions, network, setup, installs, kinds, preview };
}

/** The project's `dev` script, or else its `start`. */
function projectPreviews({ folder }: Session, installs: Install[]): string[] {
  const scripts = scriptsOf(readText(join(folder, 'package.json'))?.text ?? '');
  const manager = NODE_MANAGERS.find((name) => installs.some((each) => each.manager === name)) ?? 'npm';
  const name = ['dev', 'start'].find((each) => stringOf(scripts[each]));
  return name ? [`${manager} run ${name}`] : [];
}

const commandsOf = ({ gates, commands, preview }: Profile) => [...gates, ...commands, ...(preview ? [preview] : [])];

async function approve(context: Context, session: Session, proposal: Profile, suggested: string[]): Promise<Profile> {
  const { ask } = context;
  const title = 'Approve these commands for this project?';
  const question = (profile: Profile) => ({ title, detail: describeProfile(session, profile), topic });
  const stored = readProfile(context.store, session);
  // In a sandbox a writer may run anything, so it needs no list.
  const offered = stored || canSandbox(context.env) ? [] : everydayCommands(session.folder);
  const gated = proposal.gates.map(keyOf);
  let profile: Profile = {
    ...proposal,
    commands: [...proposal.commands, ...offered.filter((each) => !gated.includes(keyOf(each)))],
  };
  for (;;) {
    const answer = await ask.confirmOrChange({ ...question(profile), action: 'Approve', explicit: true });
    if (answer === 'yes') break;
    if (answer === 'no') throw new CockpitError('dismissed', 'Cancelled.');
    profile = profileFrom(
      await ask.list({ title: 'The project profile', detail: LINES_HINT, topic }, linesOf(profile)),
      proposal.installs,
    );
  }
  const { installs = [], ...rest } = profile;
  const dropped = [
    ...proposal.gates.filter((command) => !profile.gates.includes(command)),
    ...(proposal.preview && !profile.preview ? [proposal.preview] : []),
    ...(proposal.installs ?? []).flatMap((each) => (installs.includes(each) ? [] : each.command)),
  ];
  // A prompt's own gates stay approved, but are gates of that prompt alone.
  const lasting = (command: string) => !suggested.includes(command) || (stored?.gates.includes(command) ?? false);
  saveProfile(context.store, session, {
    ...rest,
    gates: profile.gates.filter(lasting),
    declined: [...new Set([...(stored?.declined ?? []), ...dropped])].filter(
      (command) => !profile.gates.includes(command),
    ),
    approved: approvalsOf(session, commandsOf(profile), installs),
    offeredAll: true,
  });
  return profile;
}

export function describeProfile(session: Session, profile: Profile): string {
  const { gates, commands, companions, network, kinds, preview } = profile;
  const withScripts = (command: string) => commandLines(session, command);
  return [
    'Gates. In your own checkout they run as you, outside any sandbox:',
    ...(gates.length > 0 ? gates.map(withScripts) : ['  none']),
    ...(commands.length > 0 ? ['The agent may also run:', ...commands.map(withScripts)] : []),
    ...installLines(profile, withScripts),
    ...(preview
      ? ['This command starts the app in a workspace, for pictures and for "Try it":', withScripts(preview)]
      : []),
    ...(companions.length > 0 ? [`Files that a writer may always change: ${companions.join(', ')}`] : []),
    ...(kinds?.tests.length ? [`Files that always count as tests: ${kinds.tests.join(', ')}`] : []),
    ...(kinds?.code.length ? [`Files that always count as code: ${kinds.code.join(', ')}`] : []),
    `Network for the agent's commands: ${network ? 'yes' : 'no'}`,
  ].join('\n');
}

/** A command as the user is shown it, with the scripts that it runs. */
export function commandLines({ folder }: Session, command: string): string {
  return [`  ${command}`, ...scriptText(folder, command).split('\n').filter(Boolean)].join('\n      runs ');
}

/** Those of these commands that the user has yet to see. */
export function unseenAmong({ store }: Pick<Context, 'store'>, session: Session, commands: string[]): string[] {
  const stored = readProfile(store, session);
  return commands.filter((command) => !isApproved(session, stored, command));
}

function isApproved(session: Session, stored: StoredProfile | undefined, command: string): boolean {
  const scripts = scriptText(session.folder, command);
  return [stored?.approved, ...Object.values(stored?.approvedIn ?? {})].some((seen) => seen?.[command] === scripts);
}

/** The same line may also be approved as a command for the agent, with other scripts behind it. */
const asInstall = (command: string) => `install: ${command}`;

/** Beside a set-up of the user's own it only brings a lockfile in line, which runs none of the project's scripts. */
function isInstallApproved(
  stored: StoredProfile | undefined,
  { setup }: Profile,
  { command, scripts }: Install,
): boolean {
  const approvals = [stored?.approved, ...Object.values(stored?.approvedIn ?? {})];
  return setup !== undefined || approvals.some((seen) => seen?.[asInstall(command)] === scripts);
}
