import { spawnSync } from 'node:child_process';
import { programOnPath } from '../files/programs';
import type { Env } from '../model/agent';
import { oneLine } from '../model/text';
import { howToInstall, type Obstacle, obstacleTo } from './obstacle';
import type { Room } from './room';
import { seatbeltArguments } from './seatbelt';

export type Sandbox =
  /** With `overlay`, a tool can write its cache in the home folder and leave the real one alone. */
  | { kind: 'bubblewrap'; program: string; overlay: boolean }
  | { kind: 'sandbox-exec'; program: string }
  | ({ kind: 'none' } & Obstacle);

const SANDBOX_EXEC = '/usr/bin/sandbox-exec';
const TRIAL = '--ro-bind / / --dev /dev --proc /proc --unshare-net --unshare-pid'.split(' ');
const OVERLAY_TRIAL = ['--overlay-src', '/etc', '--tmp-overlay', '/etc'];
/** It uses every kind of rule, so that a macOS that refuses one is found out here and not in the night. */
const TRIAL_ROOM: Room = {
  checkout: '/private/var/empty/a',
  temp: '/private/var/empty/a',
  paths: [
    { path: '/private/var/empty', access: 'none' },
    { path: '/private/var/empty/a', access: 'write' },
    { path: '/private/var/empty/a/b', access: 'none' },
  ],
  network: true,
  databases: true,
};
const found = new Map<string | undefined, Sandbox>();

/** What can confine a command here. It is tried, since many containers have bubblewrap and refuse it. */
export function findSandbox(env: Env): Sandbox {
  const sandbox = found.get(env.PATH) ?? tried(env);
  // The user may mend an obstacle while the editor stays open.
  if (sandbox.kind !== 'none') found.set(env.PATH, sandbox);
  return sandbox;
}

function tried(env: Env): Sandbox {
  const run = (program: string, ...args: string[]) =>
    spawnSync(program, [...args, '/bin/sh', '-c', ':'], {
      env: { ...env, LC_ALL: 'C' },
      stdio: ['ignore', 'ignore', 'pipe'],
      encoding: 'utf8',
      timeout: 10_000,
    });
  if (process.platform === 'darwin') {
    const { status, stderr, error } = run(SANDBOX_EXEC, ...seatbeltArguments(TRIAL_ROOM));
    if (status === 0) return { kind: 'sandbox-exec', program: SANDBOX_EXEC };
    const why = `sandbox-exec does not start here (${oneLine(stderr || error?.message || 'it printed nothing', 300)})`;
    const remedy = "It cannot start inside another sandbox, such as an agent's. Run this from your own terminal.";
    return { kind: 'none', cause: 'unknown', why, remedy };
  }
  if (process.platform !== 'linux')
    return { kind: 'none', cause: 'unsupported', why: 'this system has no sandbox that we can use' };
  const program = programOnPath('bwrap', env);
  if (!program) {
    const remedy = howToInstall('bubblewrap', env);
    return { kind: 'none', cause: 'not-installed', why: 'bubblewrap is not installed', remedy };
  }
  if (run(program, ...TRIAL, ...OVERLAY_TRIAL).status === 0) return { kind: 'bubblewrap', program, overlay: true };
  const { status, stderr, error } = run(program, ...TRIAL);
  return status === 0
    ? { kind: 'bubblewrap', program, overlay: false }
    : { kind: 'none', ...obstacleTo(program, stderr || error?.message || '') };
}
