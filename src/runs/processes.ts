import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../model/errors';
import type { ProcessMark } from '../model/record';
import { hasVariable, listProcesses, type ProcessRow, processScope } from './process-table';

const GRACE_MS = 2000;

export function markOf(pid: number): ProcessMark {
  return { pid, started: listProcesses(pid)[0]?.started ?? '', scope: processScope() };
}

/** `seenLately` is a sign of life from the process itself, which is all there is to go by from another scope. */
export function isAlive(mark: ProcessMark, seenLately: boolean): boolean {
  if (mark.scope !== processScope()) return seenLately;
  try {
    process.kill(mark.pid, 0);
  } catch (error) {
    if (codeOf(error) !== 'EPERM') return false;
  }
  // Elsewhere than on Linux a start time costs a process to read.
  if (process.platform !== 'linux' && seenLately) return true;
  return listProcesses(mark.pid)[0]?.started === mark.started;
}

/** The marked processes that still live, all their descendants, and on Linux whatever carries the run's variable. */
export function processesOf(runId: string, marks: ProcessMark[]): ProcessMark[] {
  const scope = processScope();
  const carriesRun = ({ pid }: ProcessRow) =>
    process.platform === 'linux' && hasVariable(pid, `HARNESS_SUBAGENT_RUN=${runId}`);
  const own = marks.filter((mark) => mark.scope === scope);
  return processTree(listProcesses(), own, carriesRun, process.platform).map(({ pid, started }) => ({
    pid,
    started,
    scope,
  }));
}

export function processTree(
  table: ProcessRow[],
  marks: Pick<ProcessMark, 'pid' | 'started'>[],
  belongs: (row: ProcessRow) => boolean,
  platform: NodeJS.Platform,
): ProcessRow[] {
  const marked = (row: ProcessRow) => marks.some(({ pid, started }) => pid === row.pid && started === row.started);
  const found = new Set(table.filter((row) => marked(row) || belongs(row)));
  for (const parent of found) {
    // Windows keeps a dead parent's pid on its orphans, so a child must also be younger than the process of that pid.
    const isChild = (row: ProcessRow) =>
      row.parent === parent.pid && (platform !== 'win32' || row.started >= parent.started);
    for (const child of table.filter(isChild)) found.add(child);
  }
  return [...found].filter(({ pid }) => pid !== process.pid);
}

/** Asks everything that a run started to end, then forces what is left. Nothing else is signalled. */
export async function endProcesses(runId: string, marks: ProcessMark[]): Promise<void> {
  let living = processesOf(runId, marks);
  signalAll(living, 'SIGTERM');
  const patience = Date.now() + GRACE_MS;
  for (let pause = 5; living.length > 0 && Date.now() < patience + GRACE_MS; pause = Math.min(2 * pause, 100)) {
    await sleep(pause);
    living = processesOf(runId, living);
    if (Date.now() >= patience) signalAll(living, 'SIGKILL');
  }
}

function signalAll(marks: ProcessMark[], signal: NodeJS.Signals): void {
  for (const { pid } of marks) {
    try {
      process.kill(pid, signal);
    } catch {
      // It ended by itself in the meantime.
    }
  }
}
