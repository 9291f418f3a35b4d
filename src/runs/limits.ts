import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readStored, writeJson } from '../files/json';
import { stateFolder } from '../files/state-folder';
import type { Env } from '../model/agent';
import { time } from '../model/schema';

/**
 * When a usage limit lifts, while that time is still ahead: the backend's, or that of one of its models. Limits belong
 * to the user, not to a project.
 */
export function limitedUntil(env: Env, backend: string, model?: string): string | undefined {
  return filesFor(env, backend, model)
    .flatMap((file) => readStored(file, time) ?? [])
    .find((resetsAt) => Date.parse(resetsAt) > Date.now());
}

/** With a model, the limit is on that model alone. */
export function noteLimit(env: Env, backend: string, resetsAt: string, model?: string): void {
  writeJson(limitFile(env, backend, model), resetsAt);
}

export function forgetLimit(env: Env, backend: string, model?: string): void {
  for (const file of filesFor(env, backend, model)) rmSync(file, { force: true });
}

function filesFor(env: Env, backend: string, model?: string): string[] {
  return [limitFile(env, backend), limitFile(env, backend, model)];
}

function limitFile(env: Env, backend: string, model?: string): string {
  return join(stateFolder(env), 'limits', `${backend}${model ? `.${encodeURIComponent(model)}` : ''}.json`);
}
