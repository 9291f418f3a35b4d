import { writeAtomic } from '../files/write';
import { followRun } from '../history/follow';
import { isRunning } from '../history/recover';
import { isOwnWrite } from '../model/roles';
import { endProcesses } from '../runs/processes';
import type { Project } from '../runs/project';

const PATIENCE_MS = 15_000;

/** Stops a run and whatever goes on under it, and waits until that is so. False when nothing was running. */
export async function cancelRun(project: Project, id: string): Promise<boolean> {
  const { store } = project;
  const jobs = new Set<string>();
  for (const member of store.family(id)) if (await isRunning(project, member)) jobs.add(store.read(member).job);
  await Promise.all([...jobs].map((job) => cancelJob(project, job)));
  return jobs.size > 0;
}

async function cancelJob(project: Project, job: string): Promise<void> {
  const { store } = project;
  try {
    writeAtomic(store.path(job, 'cancel'), '');
    if (await followRun(project, job, { signal: AbortSignal.timeout(PATIENCE_MS) })) return;
  } catch {
    // A full disk must not keep a run going.
  }
  // The runner does not answer. Ending it leaves a dead runner, which the next reader cleans up after.
  const { runner, role } = store.read(job);
  // An undo has no runner of its own: its process is the editor or the CLI that asked for it.
  if (!isOwnWrite(role)) await endProcesses(job, [runner], { recent: true });
  await followRun(project, job, { signal: AbortSignal.timeout(PATIENCE_MS) });
}
