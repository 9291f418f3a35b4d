import { tipOf } from '../../engine/workspace/scratch';
import { tryGit } from '../../git/git';
import { isAncestor } from '../../git/landing/trees';
import { CockpitError } from '../../model/errors';
import type { RunRecord } from '../../model/record';
import type { Subject } from '../../model/subject';

/** A fix is written in the user's files, so those must hold the code that was reviewed. */
export async function requireReviewedBranch(root: string, { subject }: RunRecord): Promise<void> {
  const branch = subject && (await otherBranchOf(root, subject));
  if (branch)
    throw new CockpitError(
      'refused',
      `The reviewed code is on ${branch}, which is not checked out. Nothing was changed. Check it out, then try again.`,
    );
}

/** A branch that has the reviewed commit when this one has not. One that was only amended or rebased here is on none. */
async function otherBranchOf(root: string, subject: Subject): Promise<string | undefined> {
  const tip = tipOf(subject);
  if (!tip || (await isAncestor(root, tip, 'HEAD'))) return undefined;
  const [holders, upstream] = await Promise.all([
    tryGit(root, ['for-each-ref', '--format=%(refname:short)', '--contains', tip, 'refs/heads', 'refs/remotes']),
    tryGit(root, ['rev-parse', '--abbrev-ref', '@{upstream}']),
  ]);
  return holders?.split('\n').find((name) => name !== upstream);
}
