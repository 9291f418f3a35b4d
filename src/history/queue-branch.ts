// Any process in the repository can move a queue's branch. Only the commits that the queue made count.

import { git } from '../git/git';
import { checkoutOn } from '../git/landing/branch';
import { findCommit } from '../git/revisions';
import type { QueueFacts } from '../model/queue';

/**
 * Puts the branch where the queue's record says, and keeps what something else had put there. A branch that the user
 * has checked out is theirs, and is left alone.
 */
export async function reclaimBranch(
  root: string,
  { branch, queue }: { branch: string; queue: QueueFacts },
): Promise<QueueFacts> {
  if (queue.tip === undefined) return queue;
  const ref = `refs/heads/${branch}`;
  const [now, holder] = await Promise.all([findCommit(root, ref), checkoutOn(root, branch)]);
  if (now === queue.tip) return { ...queue, movedFrom: undefined };
  if (holder) return queue;
  const kept = now && now !== queue.movedFrom ? await keepStray(root, queue, now) : queue;
  await git(root, ['update-ref', '-m', 'cockpit queue', ref, queue.tip, now ?? '']);
  return { ...kept, movedFrom: undefined };
}

export async function keepStray(root: string, queue: QueueFacts, commit: string): Promise<QueueFacts> {
  const stray = `cockpit-stray-${commit.slice(0, 7)}`;
  await git(root, ['update-ref', `refs/heads/${stray}`, commit]);
  return { ...queue, strays: [...(queue.strays ?? []), stray] };
}
