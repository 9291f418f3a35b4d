import { scriptText } from '../../engine/plan/gate-scripts';
import type { GatePlan } from '../../engine/plan/task';
import { CockpitError } from '../../model/errors';
import type { Session } from '../../session/session';
import type { Context } from '../setup/context';
import type { Profile, StoredProfile } from './profile-file';
import { readProfile, saveProfile } from './profile-file';
import { projectCompanions, projectGates } from './suggestions';

export interface GateOptions {
  /** The user's own commands, in place of all that is suggested. */
  gates?: string[];
  /** Approves the suggested commands for this one run. */
  trustGates?: boolean;
}

const flagHint =
  'Commands from the repository never run unseen. Pass --trust-gates to run these, or name your own with --gate COMMAND.';

/** The profile for one run. The user is asked only when it holds a command, or a script, that they have not seen. */
export async function settleProfile(
  context: Context,
  session: Session,
  suggested: string[],
  options: GateOptions,
): Promise<Profile> {
  const stored = readProfile(context.store, session);
  const proposal = propose(session, stored, suggested);
  if (options.gates?.length)
    return {
      ...proposal,
      gates: options.gates,
      commands: proposal.commands.filter((each) => isApproved(session, stored, each)),
    };
  const unseen = [...proposal.gates, ...proposal.commands].filter((command) => !isApproved(session, stored, command));
  if (unseen.length === 0 || options.trustGates || context.dryRun) return proposal;
  return approve(context, session, proposal, suggested);
}

/** Opens the profile for changes, whether or not anything in it is new. */
export function editProfile(context: Context, session: Session): Promise<Profile> {
  return approve(context, session, propose(session, readProfile(context.store, session), []), []);
}

/** The gates that can run without asking, or none when any of them is unseen. */
export function approvedGates(context: Pick<Context, 'store'>, session: Session, suggested: string[]): string[] {
  const stored = readProfile(context.store, session);
  const { gates } = propose(session, stored, suggested);
  return gates.every((command) => isApproved(session, stored, command)) ? gates : [];
}

export function gatePlan(context: Context, session: Session, commands: string[]): GatePlan {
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
  };
}

function propose({ folder }: Session, stored: StoredProfile | undefined, suggested: string[]): Profile {
  // "npm test" and "npm run test" are one gate, under the spelling that came first.
  const keyOf = (command: string) => command.replace(/^(npm|pnpm|yarn) run /, '$1 ');
  const declined = new Set(stored?.declined.map(keyOf));
  const wanted = [...projectGates(folder), ...suggested].filter((command) => !declined.has(keyOf(command)));
  const all = [...(stored?.gates ?? []), ...wanted];
  const gates = all.filter((command, at) => all.findIndex((each) => keyOf(each) === keyOf(command)) === at);
  const { commands = [], companions = projectCompanions(folder), network = false } = stored ?? {};
  return { gates, commands, companions, network };
}

async function approve(context: Context, session: Session, proposal: Profile, suggested: string[]): Promise<Profile> {
  const { ask } = context;
  const title = 'Approve these commands for this project?';
  const question = (profile: Profile) => ({ title, detail: describe(session, profile), flagHint });
  let profile = proposal;
  for (;;) {
    const answer = await ask.confirmOrChange({ ...question(profile), action: 'Approve', explicit: true });
    if (answer === 'yes') break;
    if (answer === 'no') throw new CockpitError('dismissed', 'Cancelled.');
    profile = await change(context, profile);
  }
  const stored = readProfile(context.store, session);
  const dropped = proposal.gates.filter((command) => !profile.gates.includes(command));
  // A prompt's own gates stay approved, but are gates of that prompt alone.
  const lasting = (command: string) => !suggested.includes(command) || (stored?.gates.includes(command) ?? false);
  saveProfile(context.store, session, {
    ...profile,
    gates: profile.gates.filter(lasting),
    declined: [...new Set([...(stored?.declined ?? []), ...dropped])].filter(
      (command) => !profile.gates.includes(command),
    ),
    approved: Object.fromEntries(
      [...profile.gates, ...profile.commands].map((each) => [each, scriptText(session.folder, each)]),
    ),
  });
  return profile;
}

async function change({ ask }: Context, profile: Profile): Promise<Profile> {
  const list = (title: string, items: string[]) => ask.list({ title, flagHint }, items);
  return {
    gates: await list('Gates: commands that must pass', profile.gates),
    commands: await list('Other commands that the agent may run', profile.commands),
    companions: await list('Paths that may always change, such as lockfiles', profile.companions),
    network:
      (await ask.choose({ title: "May the agent's commands use the network?", flagHint }, [
        { value: 'no', label: 'No' },
        { value: 'yes', label: 'Yes' },
      ])) === 'yes',
  };
}

function describe(session: Session, { gates, commands, companions, network }: Profile): string {
  const withScripts = (command: string) =>
    [`  ${command}`, ...scriptText(session.folder, command).split('\n').filter(Boolean)].join('\n      runs ');
  return [
    'Gates, which we run as you, outside any sandbox:',
    ...(gates.length > 0 ? gates.map(withScripts) : ['  none']),
    ...(commands.length > 0 ? ['The agent may also run:', ...commands.map(withScripts)] : []),
    `Paths that may always change: ${companions.join(', ') || 'none'}`,
    `Network for the agent's commands: ${network ? 'yes' : 'no'}`,
  ].join('\n');
}

function isApproved(session: Session, stored: StoredProfile | undefined, command: string): boolean {
  const scripts = scriptText(session.folder, command);
  return [stored?.approved, ...Object.values(stored?.approvedIn ?? {})].some((seen) => seen?.[command] === scripts);
}
