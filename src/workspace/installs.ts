// The project's own install, found from its lockfile.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../files/read';
import { INSTALL_SCRIPTS, scriptsBehind } from '../model/scripts';
import { type Install, NODE_MANAGERS } from '../model/site';
import { fieldsOf, parseJson, stringOf } from '../model/unknown';

type Manager = Pick<Install, 'command' | 'relock' | 'manager' | 'lockless'>;

const NPM = 'npm install --no-audit --no-fund';

/** None is frozen: the lockfile of a change that is only being tried may lag behind its manifest. */
const MANAGERS = {
  npm: { command: NPM, relock: `${NPM} --package-lock-only --ignore-scripts`, manager: 'npm' },
  pnpm: {
    command: 'pnpm install --no-frozen-lockfile',
    relock: 'pnpm install --no-frozen-lockfile --lockfile-only --ignore-scripts',
    manager: 'pnpm',
  },
  yarn: { command: 'yarn install', relock: 'yarn install --mode=update-lockfile', manager: 'yarn' },
  yarnClassic: { command: 'yarn install', relock: 'yarn install --ignore-scripts', manager: 'yarn' },
  // A file that is linked from the cache is the user's own too.
  bun: { command: 'bun install --backend=copyfile', relock: 'bun install --lockfile-only', manager: 'bun' },
  uv: { command: 'uv sync', relock: 'uv lock', manager: 'uv' },
  // Which extras the tests need is known only from the user's own environment, so those stay.
  uvWithExtras: { command: 'uv sync --inexact', relock: 'uv lock', manager: 'uv' },
  // Before Poetry 2, a lock without that flag upgrades every package. Since then the flag is refused.
  poetry: { command: 'poetry install', relock: '(poetry lock --no-update || poetry lock)', manager: 'poetry' },
  cargo: { command: 'cargo fetch', relock: 'cargo fetch', manager: 'cargo' },
  go: { command: 'go mod download', relock: 'go mod tidy', manager: 'go' },
} satisfies Record<string, Manager>;

const LOCKED_BY = {
  'pnpm-lock.yaml': 'pnpm',
  'pnpm-workspace.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
  'package-lock.json': 'npm',
  'npm-shrinkwrap.json': 'npm',
} as const;

const textAt = (folder: string, name: string) => readText(join(folder, name), Infinity)?.text ?? '';

/** The one that a folder's own package.json or lockfile names. */
export function nodeManagerIn(folder: string): (typeof NODE_MANAGERS)[number] | undefined {
  const declared = stringOf(fieldsOf(parseJson(textAt(folder, 'package.json'))).packageManager) ?? '';
  return (
    NODE_MANAGERS.find((name) => declared.startsWith(`${name}@`)) ??
    Object.entries(LOCKED_BY).find(([file]) => existsSync(join(folder, file)))?.[1]
  );
}

/** The installs of one folder. `isTop`: no folder above it has a package.json. */
export function installsIn(root: string, folder: string, isTop: boolean): Install[] {
  const at = join(root, folder);
  const has = (name: string) => existsSync(join(at, name));
  const named = has('package.json') ? nodeManagerIn(at) : undefined;
  const isClassic = named === 'yarn' && /^# yarn lockfile v1/m.test(textAt(at, 'yarn.lock'));
  const hasExtras = () => textAt(at, 'pyproject.toml').includes('optional-dependencies');
  const lockless: Manager = { command: `${NPM} --no-package-lock`, manager: 'npm', lockless: true };
  const found: (Manager | false | undefined)[] = [
    named ? MANAGERS[isClassic ? 'yarnClassic' : named] : isTop && has('package.json') && lockless,
    has('uv.lock') ? MANAGERS[hasExtras() ? 'uvWithExtras' : 'uv'] : has('poetry.lock') && MANAGERS.poetry,
    has('Cargo.lock') && MANAGERS.cargo,
    has('go.mod') && MANAGERS.go,
  ];
  const inFolder = (line: string) => (folder === '.' ? line : `cd ${folder} && ${line}`);
  return found
    .flatMap((manager) => manager || [])
    .map(({ command, relock, ...rest }) => ({
      ...rest,
      folder,
      command: inFolder(command),
      relock: relock && inFolder(relock),
      scripts: scriptsOfInstall(root, { ...rest, folder }),
    }));
}

/** The scripts of a package.json that an install runs, as the user is shown them. */
export function installScriptText(packageJson: string): string {
  const calls = INSTALL_SCRIPTS.map((name) => `npm run ${name}`);
  return Object.entries(scriptsBehind(calls, packageJson))
    .map(([name, text]) => `${name}: ${text}`)
    .join('\n');
}

/** Whether a checkout's install would run other scripts than the user approved. */
export function hasOtherScripts(root: string, install: Install): boolean {
  return install.scripts !== undefined && scriptsOfInstall(root, install) !== install.scripts;
}

export function scriptsOfInstall(root: string, { folder, manager }: Pick<Install, 'folder' | 'manager'>): string {
  const isNode = NODE_MANAGERS.some((name) => name === manager);
  return isNode ? installScriptText(textAt(join(root, folder), 'package.json')) : '';
}
