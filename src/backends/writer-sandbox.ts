import type { LaunchRequest } from './backend';
import { pathsOn } from './launch';

/** Caches that can be moved for one run and then thrown away, with nothing in the project left pointing at them. */
const CACHES = {
  npm_config_cache: 'npm',
  BUN_INSTALL_CACHE_DIR: 'bun',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  GOCACHE: 'go-build',
};

/** A sandboxed writer cannot write the user's own caches, and should not: other projects run what is in them. */
export function ownCaches({ exchange, platform }: LaunchRequest): { folder: string; env: Record<string, string> } {
  const { join } = pathsOn(platform);
  const folder = join(exchange, 'tmp');
  return {
    folder,
    env: Object.fromEntries(Object.entries(CACHES).map(([name, cache]) => [name, join(folder, cache)])),
  };
}

/** Keeps a writer from working round its sandbox, or from blaming the code for it. */
export function sandboxAdvice(limits: string): string {
  return `${limits} If that stops a test or an install, do not change the code to get round it: say so in your report. The gates are run again outside the sandbox.`;
}
