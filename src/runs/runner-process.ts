import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { shippedPath } from '../files/shipped';
import { storageError } from '../files/write';
import type { Env } from '../model/agent';
import { lastingRunner } from './program-copy';
import type { RunStore } from './store';

/** The editor's own runtime runs the script when told to act as Node, so users need no Node of their own. */
export function runnerCommand(
  env: Env,
  root: string,
  id: string,
  script = shippedPath('dist', 'runner.js'),
): { command: string; args: string[]; env: Env } {
  return {
    command: process.execPath,
    args: [script, root, id],
    env: { ...env, ELECTRON_RUN_AS_NODE: '1' },
  };
}

export interface Runner {
  pid: number;
  go(): void;
  dismiss(): void;
}

/** The runner waits for the word on its standard input, so it does nothing until its record and lock are in place. */
export async function spawnRunner(
  { store, env, root }: { store: RunStore; env: Env; root: string },
  id: string,
): Promise<Runner> {
  const { command, args, env: runnerEnv } = runnerCommand(env, root, id, lastingRunner(env));
  const log = openLog(store.path(id, 'runner.log'));
  const child = spawn(command, args, {
    cwd: store.folder,
    env: runnerEnv,
    detached: true,
    windowsHide: true,
    stdio: ['pipe', log, log],
  });
  closeSync(log);
  await new Promise((resolve, reject) => child.once('spawn', resolve).once('error', reject));
  child.unref();
  // A runner that died at once shows as an interrupted run.
  child.stdin?.on('error', () => {});
  return { pid: child.pid ?? 0, go: () => child.stdin?.end('go'), dismiss: () => child.stdin?.end() };
}

function openLog(path: string): number {
  try {
    return openSync(path, 'a', 0o600);
  } catch (error) {
    throw storageError(path, error);
  }
}
