// Where package managers and compilers keep what they have fetched or built.

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readText } from '../files/read';
import { homeFolder } from '../files/state-folder';
import type { Env } from '../model/agent';
import type { Install } from '../model/site';
import { ownFolder, type Workspace } from './workspace';

type Tool = Install['manager'] | 'pip';

/** An install fills the user's own caches, as theirs would. The writer and the gates then find its packages there. */
export function downloadCaches({ env, project, site }: Workspace): { folders: string[]; env: Env } {
  const home = homeFolder(env);
  const isMac = process.platform === 'darwin';
  const caches = env.XDG_CACHE_HOME ?? join(home, isMac ? 'Library/Caches' : '.cache');
  const data = env.XDG_DATA_HOME ?? join(home, isMac ? 'Library' : '.local/share');
  const cargo = env.CARGO_HOME ?? join(home, '.cargo');
  const corepack = { COREPACK_HOME: join(env.XDG_CACHE_HOME ?? join(home, '.cache'), 'node/corepack') };
  // Across a mount pnpm takes its store for another disk's, and would start an empty one.
  const store = storeOf(project) ?? join(env.PNPM_HOME ?? join(data, 'pnpm'), 'store');
  const named: Record<Tool, Record<string, string>> = {
    npm: { npm_config_cache: join(home, '.npm') },
    pnpm: { ...corepack, ...pnpm('store_dir', store), ...pnpm('cache_dir', join(caches, 'pnpm')) },
    yarn: corepack,
    bun: { BUN_INSTALL_CACHE_DIR: join(home, '.bun/install/cache') },
    uv: { UV_CACHE_DIR: join(env.XDG_CACHE_HOME ?? join(home, '.cache'), 'uv') },
    poetry: { POETRY_CACHE_DIR: join(caches, 'pypoetry') },
    pip: { PIP_CACHE_DIR: join(caches, 'pip') },
    cargo: {},
    go: { GOMODCACHE: join(env.GOPATH ?? join(home, 'go'), 'pkg/mod') },
  };
  // No variable may name these: it would outrank a project's own setting, or there is none.
  const unnamed: Partial<Record<Tool, string[]>> = {
    yarn: [
      env.YARN_GLOBAL_FOLDER ?? join(home, '.yarn/berry'),
      join(data, 'yarn/berry'),
      join(caches, isMac ? 'Yarn' : 'yarn'),
    ],
    cargo: [join(cargo, 'registry'), join(cargo, 'git')],
    go: [join(env.GOPATH ?? join(home, 'go'), 'pkg/sumdb')],
  };
  const used = new Set([
    ...(site.installs ?? []).map(({ manager }) => manager),
    ...(site.setup?.match(/[a-z]+/g) ?? []),
  ]);
  const tools = (Object.keys(named) as Tool[]).filter((tool) => used.has(tool));
  const variables = tools.flatMap((tool) =>
    Object.entries(named[tool]).map(([name, usual]) => [name, env[name] ?? usual]),
  );
  return {
    folders: [...variables.map(([, path = '']) => path), ...tools.flatMap((tool) => unnamed[tool] ?? [])],
    env: Object.fromEntries(variables),
  };
}

/** A package that is linked from a cache is the user's file too, so an edit to it would reach their project. */
export function installVariables({ site }: Workspace): Env {
  const usesPnpm = site.setup?.includes('pnpm') || site.installs?.some(({ manager }) => manager === 'pnpm');
  return {
    ...(usesPnpm && pnpm('package_import_method', 'clone-or-copy')),
    UV_LINK_MODE: process.platform === 'darwin' ? 'clone' : 'copy',
    UV_NO_SYNC: undefined,
    // Under CI, Yarn would refuse to bring a lockfile in line.
    YARN_ENABLE_IMMUTABLE_INSTALLS: 'false',
  };
}

/** For the tools that cannot do without writing a cache, where the user's own is read-only. They stay warm. */
export function ownCaches(workspace: Workspace, hasNetwork: boolean, canWriteHome: boolean): Env {
  const { env } = workspace;
  const gradle = join(env.GRADLE_USER_HOME ?? join(homeFolder(env), '.gradle'), 'caches');
  const names = {
    GOCACHE: 'go-build',
    UV_CACHE_DIR: 'uv',
    npm_config_logs_dir: 'npm-logs',
    ...(hasNetwork && { npm_config_cache: 'npm', BUN_INSTALL_CACHE_DIR: 'bun', PIP_CACHE_DIR: 'pip' }),
    ...(!canWriteHome && { GRADLE_USER_HOME: 'gradle' }),
  };
  return {
    ...Object.fromEntries(
      Object.entries(names).map(([name, folder]) => [name, ownFolder(workspace, 'caches', folder)]),
    ),
    ...(!canWriteHome && existsSync(gradle) && { GRADLE_RO_DEP_CACHE: gradle }),
    npm_config_update_notifier: 'false',
  };
}

/** pnpm 11 changed the prefix. */
function pnpm(setting: string, value: string): Record<string, string> {
  return { [`npm_config_${setting}`]: value, [`pnpm_config_${setting}`]: value };
}

/** The store that the user's own packages came from. pnpm adds the folder of its version by itself. */
function storeOf(project: string): string | undefined {
  const noted = /storeDir"?: *"?([^"\n]+)/.exec(
    readText(join(project, 'node_modules', '.modules.yaml'))?.text ?? '',
  )?.[1];
  return noted && /[\\/]store[\\/]v\d+$/.test(noted) && !noted.startsWith(project) ? dirname(noted) : undefined;
}
