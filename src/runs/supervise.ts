import { statSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import * as v from 'valibot';
import { readStored, writeJson } from '../files/json';
import type { Env } from '../model/agent';
import { messageOf } from '../model/errors';
import { PROCESS_MARK, type ProcessMark } from '../model/record';
import { text } from '../model/schema';
import { ifDiskAllows } from './output';
import { isThisScope, processScope } from './process-table';
import { endProcesses, markOf, processesOf } from './processes';

export interface Supervised {
  /** The value of HARNESS_SUBAGENT_RUN in `env`, by which strays are found. */
  tag: string;
  command: string;
  args: string[];
  /** Run `command` as a shell line. Only for gates, which the user has approved as written. */
  shell?: boolean;
  cwd: string;
  env: Env;
  input: string | Readable;
  timeoutSeconds: number;
  signal: AbortSignal;
  /** Where its processes are noted, for whoever has to end them if we die. */
  marksFile: string;
  /** Whether it has said all that it had to say. If it then stays, it is ended, and counts as having exited cleanly. */
  isOver?(): boolean;
  onOutput(chunk: Buffer, stream: 'stdout' | 'stderr'): void;
}

export interface Ending {
  code?: number;
  signal?: string;
  /** We ended it, whatever its exit code says. */
  stopped?: 'deadline' | 'aborted';
  /** It never started. */
  launchError?: string;
}

const TREE_SAMPLE_MS = process.platform === 'win32' ? 30_000 : 2000;
const DRAIN_MS = 2000;
const NOTED_PROCESSES = v.object({ tag: text, marks: v.array(PROCESS_MARK), group: v.optional(v.number()) });
/** Time for a CLI to save its session and run its closing hooks. */
const LINGER_MS = 5000;
/** Marks that were noted longer ago than this may name a pid that has been reused. */
const RECENT_MS = 90_000;

/** Runs a process to its end, or to the deadline or the abort, and leaves nothing of it behind. */
export async function supervise(task: Supervised): Promise<Ending> {
  const { execa } = await import('execa');
  if (task.signal.aborted) return { stopped: 'aborted' };
  const child = execa(task.command, task.args, {
    cwd: task.cwd,
    env: task.env,
    extendEnv: false,
    shell: task.shell,
    input: task.input,
    buffer: false,
    reject: false,
    cleanup: false,
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  if (child.pid === undefined) {
    const failure = await child;
    return { launchError: failure.originalMessage ?? messageOf(failure) };
  }
  let lingering: NodeJS.Timeout | undefined;
  const lingered = new Promise<Ending>((resolve) => {
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream].on('data', (chunk: Buffer) => {
        task.onOutput(chunk, stream);
        if (task.isOver?.()) lingering ??= setTimeout(resolve, LINGER_MS, { code: 0 }).unref();
        else lingering = void clearTimeout(lingering);
      });
    }
  });
  // Not the promise: a stray that inherited the pipes would keep that pending after the exit.
  const exit = new Promise<Ending>((resolve) => {
    child.once('exit', (code, signal) => resolve({ code: code ?? undefined, signal: signal ?? undefined }));
  });

  const timer = new AbortController();
  const tree = watchTree(task, child.pid, timer.signal);
  const stop = sleep(task.timeoutSeconds * 1000, undefined, {
    signal: AbortSignal.any([timer.signal, task.signal]),
  }).then(
    (): Ending => ({ stopped: 'deadline' }),
    (): Ending => ({ stopped: 'aborted' }),
  );
  const ending = await Promise.race([exit, stop, lingered]);
  timer.abort();
  const exited = child.exitCode !== null || child.signalCode !== null;
  const marks = tree.marks.filter(({ pid }) => !exited || pid !== child.pid);
  await endProcesses(task.tag, marks, { recent: true, group: child.pid });
  await drain([child.stdout, child.stderr]);
  return ending;
}

/** A tool that outlives its parent leaves the tree, so the tree is sampled while it is whole. */
function watchTree({ tag, marksFile }: Supervised, pid: number, signal: AbortSignal): { marks: ProcessMark[] } {
  // Off Linux a start time costs a process to read, and the agent would wait that long for its brief.
  const tree = { marks: [process.platform === 'linux' ? markOf(pid) : { pid, started: '', scope: processScope() }] };
  const sample = async () => {
    for (let pause = Math.min(TREE_SAMPLE_MS, 1000); !signal.aborted; pause = TREE_SAMPLE_MS) {
      ifDiskAllows(() => writeJson(marksFile, { tag, marks: tree.marks, group: pid }));
      await sleep(pause, undefined, { signal });
      tree.marks = await processesOf(tag, tree.marks);
    }
  };
  // It ends by being aborted.
  sample().catch(() => {});
  return tree;
}

/** Ends the processes noted in a marks file, after their supervisor has died. */
export async function endAbandoned(marksFile: string, fallbackTag: string): Promise<void> {
  const { tag = fallbackTag, marks = [], group } = readStored(marksFile, NOTED_PROCESSES) ?? {};
  const age = Date.now() - (statSync(marksFile, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  const recent = age < RECENT_MS && marks.some(({ scope }) => isThisScope(scope));
  await endProcesses(tag, marks, { recent, group: recent ? group : undefined });
}

async function drain(streams: Readable[]): Promise<void> {
  const signal = AbortSignal.timeout(DRAIN_MS);
  await Promise.allSettled(streams.map((stream) => finished(stream, { signal })));
  for (const stream of streams) stream.destroy();
}
