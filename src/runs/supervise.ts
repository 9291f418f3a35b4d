import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import * as v from 'valibot';
import { readStored, writeJson } from '../files/json';
import type { Env } from '../model/agent';
import { messageOf } from '../model/errors';
import { PROCESS_MARK } from '../model/record';
import { text } from '../model/schema';
import { ifDiskAllows } from './output';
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
  input: string;
  timeoutSeconds: number;
  signal: AbortSignal;
  /** Where its processes are noted, for whoever has to end them if we die. */
  marksFile: string;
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
const NOTED_PROCESSES = v.object({ tag: text, marks: v.array(PROCESS_MARK) });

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
  child.stdout.on('data', (chunk: Buffer) => task.onOutput(chunk, 'stdout'));
  child.stderr.on('data', (chunk: Buffer) => task.onOutput(chunk, 'stderr'));
  // Not the promise: a stray that inherited the pipes would keep that pending after the exit.
  const exit = new Promise<Ending>((resolve) => {
    child.once('exit', (code, signal) => resolve({ code: code ?? undefined, signal: signal ?? undefined }));
  });

  let marks = [markOf(child.pid)];
  const noteMarks = () => ifDiskAllows(() => writeJson(task.marksFile, { tag: task.tag, marks }));
  noteMarks();
  // A tool that outlives its parent leaves the tree, so the tree is sampled while it is whole.
  const sampler = setInterval(() => {
    marks = processesOf(task.tag, marks);
    noteMarks();
  }, TREE_SAMPLE_MS);
  const timer = new AbortController();
  const stop = sleep(task.timeoutSeconds * 1000, undefined, {
    signal: AbortSignal.any([timer.signal, task.signal]),
  }).then(
    (): Ending => ({ stopped: 'deadline' }),
    (): Ending => ({ stopped: 'aborted' }),
  );
  const ending = await Promise.race([exit, stop]);
  timer.abort();
  clearInterval(sampler);
  await endProcesses(task.tag, marks);
  await drain([child.stdout, child.stderr]);
  return ending;
}

/** Ends the processes noted in a marks file, after their supervisor has died. */
export async function endAbandoned(marksFile: string, fallbackTag: string): Promise<void> {
  const noted = readStored(marksFile, NOTED_PROCESSES);
  await endProcesses(noted?.tag ?? fallbackTag, noted?.marks ?? []);
}

async function drain(streams: Readable[]): Promise<void> {
  const signal = AbortSignal.timeout(DRAIN_MS);
  await Promise.allSettled(streams.map((stream) => finished(stream, { signal })));
  for (const stream of streams) stream.destroy();
}
