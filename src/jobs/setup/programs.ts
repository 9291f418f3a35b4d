import { spawnSync } from 'node:child_process';
import { dirname } from 'node:path';
import type { Backend } from '../../backends/backend';
import { childEnvironment } from '../../backends/environment';
import { type LocatedProgram, locateProgram } from '../../backends/program';
import { MEGABYTE } from '../../files/read';
import type { Env } from '../../model/agent';
import { CockpitError } from '../../model/errors';
import type { UserConfig } from '../../routing/config';
import { isToken } from '../../routing/config';

interface Where {
  env: Env;
  config: UserConfig;
}

export function locate(backend: Backend, { env, config }: Where): LocatedProgram {
  return locateProgram(backend, { env, platform: process.platform, configured: config.settings.paths[backend.id] });
}

/** The path of a backend's CLI, or an error that says where we looked and how to get it. */
export function requireProgram(backend: Backend, where: Where): string {
  const located = locate(backend, where);
  if (located.found) return located.path;
  throw notInstalled(`${backend.name} (${backend.program}) is not installed.`, [backend], where);
}

export function notInstalled(problem: string, backends: Backend[], where: Where): CockpitError {
  const lookedIn = backends
    .map((backend) => locate(backend, where))
    .flatMap((located) => (located.found ? [] : located.lookedIn));
  return new CockpitError(
    'not-installed',
    [
      problem,
      ...backends.map(({ name, install }) => `To install ${name}: ${install}`),
      `If it is installed already, give its path under [cockpit.paths] in ${where.config.path}, as ${backends[0]?.id} = "/path/to/it".`,
      `We looked in: ${[...new Set(lookedIn)].join(', ') || 'nowhere, since PATH is empty'}`,
    ].join('\n'),
  );
}

const LISTING_MS = 20_000;

/** The model that an alias such as `sol` stands for today. */
export function modelOfAlias(backend: Backend, alias: string | undefined, where: Where): string | undefined {
  const { catalogue } = backend;
  if (!alias || !catalogue) return alias;
  const program = locate(backend, where);
  if (!program.found) return alias;
  // Away from the project, so that none of its settings load.
  const { stdout } = spawnSync(program.command, [...program.prefixArgs, ...catalogue.args], {
    cwd: dirname(program.path),
    env: childEnvironment({ ...where.env, ...program.env }, 'probe'),
    encoding: 'utf8',
    input: '',
    timeout: LISTING_MS,
    maxBuffer: 16 * MEGABYTE,
    windowsHide: true,
  });
  const model = catalogue.newest(stdout ?? '', alias);
  if (isToken(model)) return model;
  throw new CockpitError(
    'refused',
    `${backend.name} lists no "${alias}" model. Update it, or name the backend ${backend.id} and a model in full.`,
  );
}
