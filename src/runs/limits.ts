import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readStored, writeJson } from '../files/json';
import { stateFolder } from '../files/state-folder';
import type { Env } from '../model/agent';
import { time } from '../model/schema';

/** When a backend's usage limit lifts, while that time is still ahead. Limits belong to the user, not to a project. */
export function limitedUntil(env: Env, backend: string): string | undefined {
  const resetsAt = readStored(limitFile(env, backend), time);
  return resetsAt && Date.parse(resetsAt) > Date.now() ? resetsAt : undefined;
}

export function noteLimit(env: Env, backend: string, resetsAt: string): void {
  writeJson(limitFile(env, backend), resetsAt);
}

export function forgetLimit(env: Env, backend: string): void {
  rmSync(limitFile(env, backend), { force: true });
}

function limitFile(env: Env, backend: string): string {
  return join(stateFolder(env), 'limits', `${backend}.json`);
}
