import type { CheckResult } from '../cockpit/check/finding';
import { git, tryGit } from '../git/git';
import { messageOf } from '../model/errors';

export type MayPublish = (branch: string, remote: string) => Promise<boolean>;

/** Why the push did not happen, or undefined when it did. A branch with no upstream gets one if `mayPublish` agrees. */
export async function pushChecked(
  root: string,
  check: CheckResult,
  mayPublish?: MayPublish,
): Promise<string | undefined> {
  if (!check.ok) return 'The cockpit check fails. Fix its failures, then run "git push".';
  const push = (...args: string[]) =>
    git(root, ['push', '--quiet', ...args], { hooks: true, env: { ELECTRON_RUN_AS_NODE: undefined } }).then(
      () => undefined,
      messageOf,
    );
  const failure = await push();
  if (failure?.includes('No configured push destination')) return 'This repository has no remote to push to.';
  const branch = failure && (await tryGit(root, ['symbolic-ref', '--short', 'HEAD']));
  if (!branch || !failure.includes('no upstream branch')) return failure;
  const remotes = (await git(root, ['remote'])).split('\n').filter(Boolean);
  const remote = remotes.length === 1 ? remotes[0] : remotes.find((name) => name === 'origin');
  if (remote && (await mayPublish?.(branch, remote))) return push('--set-upstream', '--', remote, branch);
  return `${branch} has no upstream yet. Publish it with "git push --set-upstream ${remote ?? 'REMOTE'} ${branch}".`;
}
