// Any process in the repository can move a queue's branch. Only the commits that the queue made count.

import { git } from '../git/git';
import { checkoutOn } from '../git/landing/branch';
import { findCommit } from '../git/revisions';
import type { QueueFacts } from '../model/queue';

/**
 * Puts the branch back at the queue's own tip, and keeps what was there on a branch of its own. `joining` are the
 * commits that the queue was about to move it to. A branch that the user has checked out is theirs, and is left alone.
 */
export async function reclaimBranch(
  root: string,
  { branch, queue, joining = [] }: { branch: string; queue: QueueFacts; joining?: string[] },
): Promise<QueueFacts> {
  if (queue.tip === undefined) return queue;
  const ref = `refs/heads/${branch}`;
  const [now, holder] = await Promise.all([findCommit(root, ref), checkoutOn(root, branch)]);
  if (now && joining.includes(now)) return { ...queue, tip: now };
  if (now === queue.tip || holder) return queue;
  const stray = now && `cockpit-stray-${now.slice(0, 7)}`;
  if (stray) await git(root, ['update-ref', `refs/heads/${stray}`, now]);
  await git(root, ['update-ref', '-m', 'cockpit queue', ref, queue.tip, now ?? '']);
  return stray ? { ...queue, strays: [...(queue.strays ?? []), stray] } : queue;
}
