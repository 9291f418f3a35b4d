import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

/** A place among what the stacks install once. */
export const cached = (...names) => path.resolve(import.meta.dirname, '../.cache/stacks', ...names);

/** Each has a folder of its own, so that a test's PATH holds only what its stack uses. */
const TOOLS = {
  node: { version: '24.16.0', conda: 'nodejs' },
  git: { version: '2.56.0', conda: 'git' },
  uv: { version: '0.12.21', conda: 'uv' },
  poetry: { version: '2.5.1', conda: 'poetry', beside: ['python=3.12'] },
  pytest: { version: '9.1.1', conda: 'pytest', beside: ['python=3.12'] },
  go: { version: '1.26.3', conda: 'go-nocgo' },
  cargo: { version: '1.96.0', conda: 'rust' },
  pnpm: { version: '12.31.0', npm: 'pnpm' },
  yarn: { version: '4.19.0', npm: '@yarnpkg/cli-dist' },
  bun: { version: '1.5.0', npm: 'bun' },
};

export const TOOL_NAMES = Object.keys(TOOLS);

const folderOf = (name) => cached(`${name}-${TOOLS[name].version}`);

/** The folder to put on PATH for a tool. That of `git` has hooks in its config and reftable, which Debian's lacks. */
export const binOf = (name) => path.join(folderOf(name), 'bin');

export const hasTool = (name) => fs.existsSync(path.join(folderOf(name), 'installed'));

/** Installs a tool, once. Answers with what to install if it cannot. */
export function installTool(name) {
  if (hasTool(name)) return undefined;
  const { version, conda, npm, beside = [] } = TOOLS[name];
  console.log(`Installing ${name} ${version}`);
  const dir = folderOf(name);
  fs.rmSync(dir, { recursive: true, force: true });
  const channel = ['--override-channels', '-c', 'conda-forge'];
  const [program, ...args] = conda
    ? ['micromamba', 'create', '-y', '-q', '-p', dir, ...channel, `${conda}=${version}`, ...beside]
    : [
        'npm',
        'install',
        '--global',
        '--prefix',
        dir,
        `--allow-scripts=${npm}`,
        '--no-audit',
        '--no-fund',
        `${npm}@${version}`,
      ];
  const { error, status } = spawnSync(program, args, { stdio: ['ignore', 'ignore', 'inherit'] });
  if (error) return `${program}, which installs ${name}`;
  if (status !== 0) return `${name} ${version}: ${program} could not install it`;
  fs.writeFileSync(path.join(dir, 'installed'), '');
  return undefined;
}
