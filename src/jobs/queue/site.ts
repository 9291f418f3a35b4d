import type { Site } from '../../model/site';
import type { Session } from '../../session/session';
import type { Context } from '../setup/context';
import { currentProfile } from '../slice/profile';
import type { Profile } from '../slice/profile-file';
import type { AwayOptions } from './request';

/** `profile` holds the installs that are approved already. The confirmation shows the others to a person who is asked. */
export function siteFor(context: Context, session: Session, profile: Profile, options: AwayOptions): Site {
  const setup = options.setup ?? profile.setup;
  const { installs } = setup || context.ask.interactive ? currentProfile(context, session).profile : profile;
  return {
    folder: session.inTree('.').replace(/^\.$/, ''),
    setup,
    installs,
    network: options.hostNetwork || profile.network,
    timeoutSeconds: context.config.settings.gateTimeoutSeconds,
  };
}

/** The site of a confirmed queue, which guards the install's scripts against its writers by itself. */
export function confirmedSite(site: Site, commands: string[]): Site {
  return { ...site, commands, installs: site.installs?.map(({ scripts: _, ...install }) => install) };
}
