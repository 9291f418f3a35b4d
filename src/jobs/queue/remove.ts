import { forgetOldTips } from '../../history/queues';
import { changeQueue, queueRecord } from '../../queue/ledger';
import type { Project } from '../../runs/project';
import { stopKeeping } from '../../workspace/pool';

/** Removes all that a queue that has ended keeps in the repository and beside it, but for its branch. */
export async function removeQueueCheckouts(project: Project, id: string): Promise<void> {
  await forgetOldTips(project.root, id);
  const slices = queueRecord({ ...project, id }).slices.map((slice) => ({ ...slice, checkout: undefined }));
  project.store.update(id, { slices });
  stopKeeping(project, id, () => true, true);
}

/** From now on it is never resumed, and may be pruned. */
export function markDiscarded(project: Project, id: string): void {
  changeQueue({ ...project, id }, { discarded: true });
}
