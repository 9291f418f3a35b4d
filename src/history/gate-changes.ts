import type { FileChange } from '../model/record';
import type { Project } from '../runs/project';
import { snapshotAfter } from './snapshots';

/** Measures a writer's run again after its gates, so that what a formatter or a generator changed is undone with it. */
export async function measureGates(project: Project, id: string): Promise<void> {
  const before = new Map(project.store.read(id).changes?.map((change) => [change.path, change]));
  const { changes } = await snapshotAfter(project, id);
  const owned = changes.map((change): FileChange => {
    const earlier = before.get(change.path);
    if (!earlier) return change.by === 'agent' ? { ...change, byGate: true } : change;
    return { ...earlier, status: change.status, by: earlier.by === change.by ? change.by : 'both' };
  });
  project.store.update(id, { changes: owned });
}
