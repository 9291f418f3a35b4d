// Where a branch is pushed to, and what that host is.

import { git, tryGit } from '../../git/git';
import { CockpitError } from '../../model/errors';
import type { Context } from '../setup/context';

export interface Remote {
  name: string;
  /** Without any password. */
  url: string;
  /** Such as github.com/owner/name. A remote that is a folder has none. */
  repository?: string;
}

/** The one that the user names, or else where git would push their branch. */
export async function remoteFor(
  { root, ask }: Pick<Context, 'root' | 'ask'>,
  branch?: string,
  named?: string,
): Promise<Remote> {
  const remotes = (await git(root, ['remote'])).split('\n').filter(Boolean);
  const keys = [`branch.${branch}.pushRemote`, 'remote.pushDefault', `branch.${branch}.remote`];
  const set = await Promise.all(keys.map((key) => tryGit(root, ['config', '--get', key])));
  const likely = named === undefined ? [...set, 'origin', remotes.length === 1 ? remotes[0] : undefined] : [named];
  let name = likely.find((each) => each !== undefined && remotes.includes(each));
  if (name === undefined && named === undefined && remotes.length > 0 && ask.interactive)
    name = await ask.choose(
      { title: 'Push to which remote?' },
      remotes.map((value) => ({ value, label: value })),
    );
  if (name === undefined)
    throw new CockpitError(
      'usage',
      remotes.length > 0
        ? `Which remote should get the branch? This repository has: ${remotes.join(', ')}.`
        : 'This repository has no remote to push to. Add one with "git remote add origin URL".',
      { next: remotes.length > 0 ? { action: 'name-remote' } : undefined },
    );
  const written =
    (await tryGit(root, ['config', '--get', `remote.${name}.pushurl`])) ??
    (await tryGit(root, ['config', '--get', `remote.${name}.url`]));
  const url = (written ?? '').replace(/^(https?:\/\/)[^/]*@/, '$1');
  const [, host, path] =
    /^(?:\w+:\/\/)?(?:[^@/]+@)?([\w-]+(?:\.[\w-]+)+)(?::\d+)?[:/]\/?(.+?)(?:\.git)?\/?$/.exec(url) ?? [];
  return { name, url, repository: host && `${host}/${path}` };
}

/** The host's page for opening a request by hand. */
export function compareAddress({ repository }: Remote, base: string, branch: string): string | undefined {
  const [into, from] = [base, branch].map((name) => name.split('/').map(encodeURIComponent).join('/'));
  if (!repository) return undefined;
  if (/gitlab/.test(repository.split('/')[0] ?? ''))
    return `https://${repository}/-/merge_requests/new?merge_request%5Bsource_branch%5D=${from}&merge_request%5Btarget_branch%5D=${into}`;
  if (repository.startsWith('bitbucket.org/'))
    return `https://${repository}/pull-requests/new?source=${from}&dest=${into}`;
  return `https://${repository}/compare/${into}...${from}?expand=1`;
}
