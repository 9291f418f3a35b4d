import { requireFreeToLaunch } from '../../jobs/setup/context';
import { amendProfile, currentProfile, describeProfile, editProfile } from '../../jobs/slice/profile';
import { CockpitError } from '../../model/errors';
import { openSession } from '../../session/session';
import { type Call, EXIT, type Handler } from '../shell/command';
import { contextOf } from './options';

const LISTS = ['gate', 'command', 'allow', 'remove', 'setup', 'preview', 'test-files', 'code-files'];

export const profile: Handler = async (call) => {
  const context = await contextOf(call);
  const session = await openSession(context);
  const amends =
    LISTS.some((name) => call.values(name).length > 0) ||
    call.value('network') !== undefined ||
    call.flag('trust-gates');
  const shows = call.flag('show') || (call.format === 'json' && !amends);
  if (amends ? context.caller : !shows && !call.ask.interactive) {
    throw new CockpitError(
      'ask',
      'Only the user can approve a profile. They can do so in a terminal, with the flags of this command, or in the editor. For one run, pass --trust-gates or --gate COMMAND.',
    );
  }
  if (amends && call.env.HARNESS_SUBAGENT_RUN) requireFreeToLaunch(call.env);
  if (amends) amendProfile(context, session, amendmentOf(call));
  else if (!shows) await editProfile(context, session);
  const { profile: current, unapproved } = currentProfile(context, session);
  if (call.format === 'json')
    call.printJson({ version: 1, ...current, installs: current.installs?.map(({ command }) => command), unapproved });
  else {
    if (amends || shows) call.print(describeProfile(session, current));
    if (unapproved.length > 0) call.print(`Not approved yet: ${unapproved.join(', ')}`);
    if (amends || !shows) call.print('The profile is saved.');
  }
  return EXIT.ok;
};

function amendmentOf(call: Call) {
  const blank = LISTS.find((name) => call.values(name).some((value) => !value.trim()));
  if (blank) throw new CockpitError('usage', `--${blank} was given an empty value. Fill it in, or leave it out.`);
  const network = call.value('network');
  if (network !== undefined && !/^(?:on|off|yes|no)$/.test(network))
    throw new CockpitError('usage', `--network takes on or off, not "${network}".`);
  return {
    gates: call.values('gate'),
    commands: call.values('command'),
    companions: call.values('allow'),
    remove: call.values('remove'),
    setup: call.value('setup'),
    preview: call.value('preview'),
    kinds: { tests: call.values('test-files'), code: call.values('code-files') },
    network: network === undefined ? undefined : network === 'on' || network === 'yes',
    trustGates: call.flag('trust-gates'),
  };
}
