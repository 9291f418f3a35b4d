import type { Backend } from '../../backends/backend';
import { type LocatedProgram, locateProgram } from '../../backends/program';
import type { Env } from '../../model/agent';
import { CockpitError } from '../../model/errors';
import type { UserConfig } from '../../routing/config';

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
