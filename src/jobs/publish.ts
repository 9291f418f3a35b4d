import type { Ask } from '../model/ask';
import type { MayPublish } from '../session/push';

/** Where nobody can answer, the branch stays unpublished: the close itself stands. */
export function askToPublish(ask: Ask): MayPublish {
  return (branch, remote) =>
    ask
      .confirm({ title: `${branch} has no upstream yet. Publish it to ${remote}?`, action: 'Publish' })
      .catch(() => false);
}
