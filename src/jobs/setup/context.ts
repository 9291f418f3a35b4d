import { BACKENDS } from '../../backends';
import type { Env } from '../../model/agent';
import type { Ask } from '../../model/ask';
import { CockpitError } from '../../model/errors';
import { findCaller } from '../../routing/author';
import { loadConfig, type UserConfig } from '../../routing/config';
import { backendNamed } from '../../routing/route';
import type { AskedFrom } from '../../runs/place';
import { openProject, type Project } from '../../runs/project';

/** All that preparing a job needs. */
export interface Context extends Project {
  /** The folder that the request came from, which may be below the root. */
  cwd: string;
  /** Whose settings hold, when the job works somewhere other than where it was asked for. */
  askedFrom?: AskedFrom;
  config: UserConfig;
  ask: Ask;
  /** The family of the agent that is calling us. */
  caller?: string;
  /** The editor's name. */
  host?: string;
  /** Nothing will start, so no consent is needed. */
  dryRun?: boolean;
}

export type Origin = Pick<Context, 'cwd' | 'env' | 'ask' | 'wording' | 'caller' | 'host' | 'dryRun'>;

export async function openContext(origin: Origin): Promise<Context> {
  const [visit, config] = await Promise.all([openVisit(origin), loadConfig(origin.env)]);
  return { ...visit, config };
}

/** Enough to show, cancel or undo a run, which a broken config must never prevent. */
export type Visit = Omit<Context, 'config'>;

export async function openVisit(origin: Origin): Promise<Visit> {
  return { ...origin, ...(await openProject(origin.cwd, origin.env, origin.wording)), caller: callerOf(origin) };
}

function callerOf({ caller, env, ask }: Origin): string | undefined {
  if (caller === undefined) return findCaller(env, BACKENDS, ask.hasPerson);
  const named = backendNamed(caller, BACKENDS);
  if (named) return named.backend;
  throw new CockpitError(
    'usage',
    `The caller must be one of ${BACKENDS.map(({ id }) => id).join(', ')}, not "${caller}".`,
  );
}

/** Refuses to start a job from a place where it cannot or must not run. */
export function requireFreeToLaunch(env: Env): void {
  if (env.HARNESS_SUBAGENT_RUN) {
    const advice = 'Do the job yourself, and put what you could not settle in your report.';
    throw new CockpitError(
      'nested',
      `You are the worker of run ${env.HARNESS_SUBAGENT_RUN}, and a worker starts no other run. ${advice}`,
    );
  }
  if (env.CODEX_SANDBOX_NETWORK_DISABLED) throw sandboxed('blocks the network');
}

export function sandboxed(obstacle: string): CockpitError {
  return new CockpitError(
    'sandboxed',
    `This command runs inside a sandbox that ${obstacle}, so no agent can be started from here. ` +
      'Run it again outside the sandbox (ask for escalated permissions), or have the user run it in their own terminal. ' +
      'Our MCP tools work from here, once the user has registered them.',
  );
}
