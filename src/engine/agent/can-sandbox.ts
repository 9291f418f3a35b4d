import { spawnSync } from 'node:child_process';
import type { Env } from '../../model/agent';

const TRIAL = [
  '--ro-bind',
  '/',
  '/',
  '--dev',
  '/dev',
  '--proc',
  '/proc',
  '--unshare-net',
  '--unshare-pid',
  'socat',
  '-V',
];
const answers = new Map<string | undefined, boolean>();

/** Whether Claude Code's sandbox works here. It is tried, since many containers have bubblewrap and refuse it. */
export function canSandbox(env: Env): boolean {
  if (process.platform !== 'linux') return process.platform === 'darwin';
  const works =
    answers.get(env.PATH) ?? spawnSync('bwrap', TRIAL, { env, stdio: 'ignore', timeout: 10_000 }).status === 0;
  answers.set(env.PATH, works);
  return works;
}
