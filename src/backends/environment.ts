import type { Env } from '../model/agent';
import { REPOSITORY_VARIABLES } from '../model/git-variables';
import { BACKENDS } from './index';

/** The user's environment for an agent or a gate: logins stay, and every sign of who started us goes. */
export function childEnvironment(env: Env, runId: string): Env {
  const dropped = new Set([
    'ELECTRON_RUN_AS_NODE',
    ...REPOSITORY_VARIABLES,
    ...BACKENDS.flatMap((backend) => backend.exported),
  ]);
  const kept = Object.entries(env).filter(([name]) => !dropped.has(name));
  return { ...Object.fromEntries(kept), HARNESS_SUBAGENT_RUN: runId };
}
