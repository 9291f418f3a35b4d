import { existsSync } from 'node:fs';
import type { LaunchRequest } from './backend';
import { pathsOn } from './launch';
import { projectPaths } from './settings-files';

/** Caches that can be moved for one run and then thrown away, with nothing in the project left pointing at them. */
const CACHES = {
  npm_config_cache: 'npm',
  BUN_INSTALL_CACHE_DIR: 'bun',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  GOCACHE: 'go-build',
};

/** A build reads its dependencies from these, so without a network it needs the user's own, which it can read. */
const DOWNLOADS = { CARGO_HOME: 'cargo', GOPATH: 'go', GOMODCACHE: 'go/pkg/mod' };

/** A sandboxed writer cannot write the user's own caches, and should not: other projects run what is in them. */
export function ownCaches(request: LaunchRequest): { folder: string; env: Record<string, string> } {
  const { exchange, platform, network } = request;
  const { join } = pathsOn(platform);
  const folder = join(exchange, 'tmp');
  const has = (name: string) => projectPaths(request, name).some(({ file }) => existsSync(file));
  const newYarn = has('.yarnrc.yml');
  const caches = {
    ...CACHES,
    ...(newYarn ? network && { YARN_GLOBAL_FOLDER: 'yarn' } : { YARN_CACHE_FOLDER: 'yarn' }),
    // npm warns of settings that it does not know.
    ...(has('pnpm-lock.yaml') && { ...pnpm('cache'), ...pnpm('state'), ...(network && pnpm('store')) }),
    ...(network && DOWNLOADS),
  };
  const env = Object.fromEntries(Object.entries(caches).map(([name, cache]) => [name, join(folder, cache)]));
  // Go makes its modules read-only, and the folder could not be removed.
  if (network) env.GOFLAGS = `${request.env.GOFLAGS ?? ''} -modcacherw`.trim();
  // The project will point at what Yarn downloads, so that goes in the project's own cache.
  if (network && newYarn) env.YARN_ENABLE_GLOBAL_CACHE = 'false';
  return { folder, env };
}

/** pnpm 11 changed the prefix. */
function pnpm(kind: string): Record<string, string> {
  return { [`npm_config_${kind}_dir`]: `pnpm-${kind}`, [`pnpm_config_${kind}_dir`]: `pnpm-${kind}` };
}

/** Keeps a writer from working round its sandbox, or from blaming the code for it. */
export function sandboxAdvice(limits: string): string {
  return `${limits} If that stops a test or an install, do not change the code to get round it: say so in your report. We run the gates again ourselves.`;
}
