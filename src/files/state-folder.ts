import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import type { Env } from '../model/agent';

/** Where the product keeps what belongs to this user and to no repository. The folder may not exist yet. */
export function stateFolder(env: Env): string {
  // The XDG specification has a relative or empty value ignored.
  const base = env.XDG_STATE_HOME;
  return join(base && isAbsolute(base) ? base : join(homeFolder(env), '.local', 'state'), 'harness-cockpit');
}

export function homeFolder(env: Env): string {
  return (process.platform === 'win32' ? env.USERPROFILE : env.HOME) || homedir();
}
