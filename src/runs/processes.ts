import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../model/errors';
import type { ProcessMark } from '../model/record';
import {
  hasVariable,
  isThisScope,
  listInBackground,
  listProcesses,
  type ProcessRow,
  processScope,
} from './process-table';

const GRACE_MS = 2000;

/** A mark with no start time comes from a listing that failed. */
export function markOf(pid: number): ProcessMark {
  return { pid, started: listProcesses(pid)?.[0]?.started ?? '', scope: processScope() };
}

/** `seenLately` is a sign of life from the process itself, which is all there is to go by from another scope. */
export function isAlive(mark: ProcessMark, seenLately: boolean): boolean {
  if (!isThisScope(mark.scope)) return seenLately;
  if (!exists(mark.pid)) return false;
  // Elsewhere than on Linux a start time costs a process to read.
  if (process.platform !== 'linux' && seenLately) return true;
  const rows = listProcesses(mark.pid);
  return rows === undefined || rows[0]?.started === mark.started;
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/**
 * The marked processes that still live, all their descendants, and on Linux whatever carries the run's variable.
 * `recent` says that the marks were true moments ago, so that a pid is enough where no start time can be compared.
 */
export async function processesOf(runId: string, marks: ProcessMark[], recent = true): Promise<ProcessMark[]> {
  const own = marks.filter((mark) => isThisScope(mark.scope));
  const table = (await listInBackground()) ?? (recent ? undefined : await listInBackground());
  if (!table) return recent ? own.filter(({ pid }) => pid !== process.pid && exists(pid)) : [];
  const belongs = ({ pid }: ProcessRow) =>
    process.platform === 'linux'
      ? hasVariable(pid, `HARNESS_SUBAGENT_RUN=${runId}`)
      : recent && own.some((mark) => mark.pid === pid && mark.started === '');
  const scope = processScope();
  return processTree(table, own, belongs, process.platform).map(({ pid, started }) => ({ pid, started, scope }));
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

interface Reach {
  /** See `processesOf`. */
  recent?: boolean;
  /** A process group that we started. It is signalled whatever a listing says, and even when its leader has gone. */
  group?: number;
}

/** Asks everything that a run started to end, then forces what is left. Nothing else is signalled. */
export async function endProcesses(
  runId: string,
  marks: ProcessMark[],
  { recent = false, group }: Reach = {},
): Promise<void> {
  let living = await processesOf(runId, marks, recent);
  const targets = () => [
    ...living.map(({ pid }) => pid),
    ...(group && process.platform !== 'win32' && exists(-group) ? [-group] : []),
  ];
  signalAll(targets(), 'SIGTERM');
  const patience = Date.now() + GRACE_MS;
  for (let pause = 5, forced = false; targets().length > 0; pause = Math.min(2 * pause, 100)) {
    // A group of zombies that nobody reaps still exists.
    if (forced && (living.length === 0 || Date.now() > patience + GRACE_MS)) return;
    await sleep(pause);
    living = await processesOf(runId, living);
    forced = Date.now() >= patience;
    if (forced) signalAll(targets(), 'SIGKILL');
  }
}

function signalAll(pids: number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It ended by itself in the meantime.
    }
  }
}
