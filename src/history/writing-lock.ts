import { CockpitError } from '../model/errors';
import { takeLock, WRITING } from '../runs/lock';
import type { Project } from '../runs/project';
import { currentWriter } from '../runs/user-saves';
import { isRunning } from './recover';

export async function lockForWriting(project: Project, id: string): Promise<void> {
  const holder = await takeLock(project.store, WRITING, id, (other) => isRunning(project, other));
  if (holder !== id) throw busy(holder);
}

export async function requireNoWriter(project: Project): Promise<void> {
  const writer = currentWriter(project.store);
  if (writer && (await isRunning(project, writer))) throw busy(writer);
}

export function busy(holder: string): CockpitError {
  return new CockpitError('busy', `Run ${holder} is already writing in this working tree.`, {
    next: { action: 'cancel-run', run: holder },
  });
}
