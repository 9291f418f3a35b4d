import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { MEGABYTE } from '../files/read';
import type { Env } from '../model/agent';
import type { AskProgram, Backend, Need, Offer } from './backend';
import { childEnvironment } from './environment';
import { type FoundProgram, locateProgram } from './program';

export interface Probe extends Omit<Offer, 'sandboxFault'> {
  version?: string;
  /** What its review sandbox lacks on this machine, each with how to install it. */
  missing: string[];
}

const TIME_LIMIT_MS = 20_000;

/** What an installed CLI says about itself. It calls no model, and what it cannot learn in time stays unknown. */
export async function probeBackend(
  backend: Backend,
  located: FoundProgram,
  env: Env,
  ownNeeds: Need[] = [],
): Promise<Probe> {
  const version = await versionOf(located, env);
  const { platform } = process;
  const { login, models, sandboxFault } = await backend.probe(asker(located, env), { env, platform });
  // The CLI looks for these on its PATH alone.
  const search = { env: { ...located.env, HARNESS_COCKPIT_SEARCH_PATH: '' }, platform };
  const missing = [...(backend.needs?.[platform] ?? []), ...ownNeeds]
    .filter((need) => !locateProgram(need, search).found)
    .map(({ program, install }) => `${program}: ${install}`);
  if (sandboxFault && version) missing.push(sandboxFault);
  // A model's name becomes an argument, so anything but a plain token is left out.
  return { version, login, models: [...new Set(models)].filter((model) => /^\w[\w./:@[\]-]*$/.test(model)), missing };
}

export async function versionOf(located: FoundProgram, env: Env): Promise<string | undefined> {
  const { ok, stdout } = await asker(located, env)(['--version']);
  return ok ? /\d+\.\d+(?:[.-]\w+)*/.exec(stdout)?.[0] : undefined;
}

export function asker(located: FoundProgram, env: Env): AskProgram {
  return async (args, input = '') => {
    const { execa } = await import('execa');
    let cwd: string | undefined;
    try {
      // An empty folder, so that no project's settings or hooks load.
      cwd = await mkdtemp(join(tmpdir(), 'cockpit-probe-'));
      const child = execa(located.command, [...located.prefixArgs, ...args], {
        cwd,
        input,
        env: childEnvironment({ ...env, ...located.env, PWD: cwd }, 'probe'),
        extendEnv: false,
        maxBuffer: 16 * MEGABYTE,
        timeout: TIME_LIMIT_MS,
        forceKillAfterDelay: 1000,
        reject: false,
      });
      // A helper that the CLI leaves behind would hold the pipe open past the time limit.
      const release = setTimeout(() => [child.stdout, child.stderr].map((stream) => stream.destroy()), TIME_LIMIT_MS);
      const { failed, stdout, stderr } = await child;
      clearTimeout(release);
      return {
        ok: !failed,
        stdout: stripVTControlCharacters(stdout ?? '').replaceAll('\r\n', '\n'),
        stderr: stderr ?? '',
      };
    } catch {
      return { ok: false, stdout: '', stderr: '' };
    } finally {
      if (cwd) await rm(cwd, { recursive: true, force: true }).catch(() => undefined);
    }
  };
}
