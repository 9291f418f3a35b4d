import { spawnSync } from 'node:child_process';
import { isProgram, programOnPath } from '../files/programs';
import type { Env } from '../model/agent';

export type Sandbox =
  /** With `overlay`, a tool can write its cache in a dependency folder and leave the real one alone. */
  | { kind: 'bubblewrap'; program: string; overlay: boolean }
  | { kind: 'sandbox-exec'; program: string }
  | { kind: 'none'; why: string };

const SANDBOX_EXEC = '/usr/bin/sandbox-exec';
const TRIAL = '--ro-bind / / --dev /dev --proc /proc --unshare-net --unshare-pid'.split(' ');
const OVERLAY_TRIAL = ['--overlay-src', '/etc', '--tmp-overlay', '/etc'];
const found = new Map<string | undefined, Sandbox>();

/** What can confine a command here. It is tried, since many containers have bubblewrap and refuse it. */
export function findSandbox(env: Env): Sandbox {
  const sandbox = found.get(env.PATH) ?? tried(env);
  found.set(env.PATH, sandbox);
  return sandbox;
}

function tried(env: Env): Sandbox {
  const works = (program: string, ...args: string[]) =>
    spawnSync(program, [...args, '/bin/sh', '-c', ':'], { env, stdio: 'ignore', timeout: 10_000 }).status === 0;
  if (process.platform === 'darwin') {
    return isProgram(SANDBOX_EXEC) && works(SANDBOX_EXEC, '-p', '(version 1) (allow default)')
      ? { kind: 'sandbox-exec', program: SANDBOX_EXEC }
      : { kind: 'none', why: 'sandbox-exec does not start here' };
  }
  if (process.platform !== 'linux') return { kind: 'none', why: 'this system has no sandbox that we can use' };
  const program = programOnPath('bwrap', env);
  if (!program) return { kind: 'none', why: 'bubblewrap is not installed' };
  if (works(program, ...TRIAL, ...OVERLAY_TRIAL)) return { kind: 'bubblewrap', program, overlay: true };
  return works(program, ...TRIAL)
    ? { kind: 'bubblewrap', program, overlay: false }
    : { kind: 'none', why: 'this system does not let bubblewrap start' };
}
