import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Site } from '../../engine/plan/site';
import { isUnder } from '../../files/paths';
import { git, splitNul } from '../../git/git';
import { ignoredAmong } from '../../git/listings';
import { untrackedOf } from '../../git/scratch/ignored';
import type { Session } from '../../session/session';
import type { Context } from '../setup/context';
import type { Profile } from '../slice/profile-file';
import type { AwayOptions } from './request';

const INCLUDE = '.worktreeinclude';

export async function siteFor(
  context: Context,
  session: Session,
  profile: Profile,
  options: AwayOptions,
): Promise<Site> {
  const { root } = context;
  const setup = options.setup ?? profile.setup;
  const { borrowed } = await untrackedOf(root);
  // No set-up can bring a submodule or husky's own scripts, since both are made by writing in the git folder.
  const isOutOfReach = (path: string) => posix.basename(path) === '_' || existsSync(join(root, path, '.git'));
  return {
    folder: session.inTree('.').replace(/^\.$/, ''),
    setup,
    borrowed: setup ? borrowed.filter(isOutOfReach) : borrowed,
    included: (await includedIn(root)).filter((path) => !isUnder(borrowed, path)),
    network: options.hostNetwork || profile.network,
    timeoutSeconds: context.config.settings.gateTimeoutSeconds,
  };
}

/** The files that `.worktreeinclude` names, as far as git ignores them. */
async function includedIn(root: string): Promise<string[]> {
  if (!existsSync(join(root, INCLUDE))) return [];
  const named = splitNul(await git(root, ['ls-files', '-z', '--others', '--ignored', `--exclude-from=${INCLUDE}`]));
  return ignoredAmong(root, named);
}
