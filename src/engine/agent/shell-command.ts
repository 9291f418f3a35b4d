import { existsSync, rmSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { childEnvironment } from '../../backends/environment';
import type { GateResult } from '../../model/record';
import { duration } from '../../model/time';
import { CappedLog } from '../../runs/output';
import type { Ending } from '../../runs/supervise';
import { supervise } from '../../runs/supervise';
import { lostAPath } from '../../sandbox/bubblewrap';
import type { Command } from '../../sandbox/room';
import { confined } from '../../workspace/confine';
import { restoreRepository } from '../../workspace/repository';
import type { Execution } from './execution';

export interface ShellCommand {
  line: string;
  cwd: string;
  timeoutSeconds: number;
  /** The file in the run's folder that takes its output. */
  logName: string;
  /** In a workspace, it gets what an install needs. */
  installs?: boolean;
  /** A script of ours, on our own runtime. It runs in place of the line, which then only names it. */
  program?: Pick<Command, 'command' | 'args'>;
  /** For a command that is talked to while it runs. Output for which `onOutput` answers true is not logged. */
  talk?: { input: Readable; onOutput(chunk: Buffer, stream: 'stdout' | 'stderr'): unknown };
}

const LONGEST_REFUSAL = 8192;

/** Runs a command line for a run, under its time limit and with its output kept. */
export async function runCommand(execution: Execution, id: string, task: ShellCommand, tries = 3): Promise<GateResult> {
  const { line, cwd, program } = task;
  const { workspace } = execution;
  if (execution.signal.aborted) return { command: line, result: 'not-run', detail: `${line} was not started` };
  const logPath = execution.store.path(id, task.logName);
  rmSync(logPath, { force: true });
  const log = new CappedLog(logPath);
  let printed = '';
  const started = Date.now();
  // Many test runners wait for changes unless CI is set.
  const env = {
    ...childEnvironment(execution.env, id),
    PWD: cwd,
    CI: 'true',
    ...(program && { ELECTRON_RUN_AS_NODE: '1' }),
  };
  const command = { ...(program ?? throughShell(line)), cwd, env };
  const ending = await supervise({
    tag: id,
    ...(workspace ? await confined(workspace, command, task.installs) : command),
    input: task.talk?.input ?? '',
    timeoutSeconds: task.timeoutSeconds,
    signal: execution.signal,
    marksFile: execution.store.path(id, 'processes.json'),
    onOutput(chunk, stream) {
      if (task.talk?.onOutput(chunk, stream) === true) return;
      execution.log.active();
      log.write(chunk);
      if (printed.length < LONGEST_REFUSAL) printed += chunk;
    },
  });
  log.close();
  if (workspace) await restoreRepository(workspace);
  if (workspace && ending.code === 1 && lostAPath(printed)) {
    // Other programs' sockets come and go, and each start lists them anew.
    if (tries > 1) return runCommand(execution, id, task, tries - 1);
    ending.launchError = printed.trim();
  }
  const [result, words] = outcomeOf(ending, duration(Date.now() - started));
  return { command: line, result, detail: `${line} ${words}`, logPath };
}

const BASH = '/bin/bash';
const BROKEN_PIPE = 141;

/** Left to itself, a shell reports only the last part of `npm test | tail`, which always succeeds. */
function throughShell(command: string): Pick<Command, 'command' | 'args' | 'shell'> {
  const hasPipe = /(?<!\|)\|(?!\|)/.test(command);
  return hasPipe && existsSync(BASH)
    ? { command: BASH, args: ['-o', 'pipefail', '-c', command] }
    : { command, args: [], shell: true };
}

/** What a POSIX shell, and cmd.exe, exit with when they cannot start a command. */
const NOT_STARTED = [126, 127, 9009];

function outcomeOf({ code, signal, stopped, launchError }: Ending, took: string): [GateResult['result'], string] {
  if (stopped === 'aborted') return ['not-run', 'was stopped before it ended'];
  if (stopped) return ['failed', `did not end within ${took}`];
  if (launchError || NOT_STARTED.includes(code ?? 0))
    return ['not-run', `could not run (${launchError ?? 'command not found or not executable'})`];
  if (code === BROKEN_PIPE) return ['not-run', 'was cut off by a pipe in the command. Remove the pipe'];
  return code === 0 ? ['passed', `passed in ${took}`] : ['failed', `failed (${signal ?? `exit ${code}`})`];
}
