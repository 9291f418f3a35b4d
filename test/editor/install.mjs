import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

export const CURRENT = '4.114.0';
/** VS Code 1.99, the oldest that the extension supports. */
export const OLDEST = '4.99.4';

export const codeServerDir = (version) => path.resolve(import.meta.dirname, '../.cache', `code-server-${version}`);

/** Installs code-server from conda-forge, once. Answers `{ dir }`, or `{ missing }` with what to install. */
export function installCodeServer(version = CURRENT) {
  const dir = codeServerDir(version);
  if (codeServerCommand(dir).every((file) => fs.existsSync(file))) return { dir };
  if (process.platform === 'win32') return { missing: 'WSL, since conda-forge has no code-server for Windows' };
  console.log(`Installing code-server ${version}`);
  const args = ['create', '-y', '-q', '-p', dir, '--override-channels', '-c', 'conda-forge', `code-server=${version}`];
  const { error, status } = spawnSync('micromamba', args, { stdio: ['ignore', 'ignore', 'inherit'] });
  if (status === 0) return { dir };
  fs.rmSync(dir, { recursive: true, force: true });
  return {
    missing: error
      ? 'micromamba, which installs code-server'
      : `code-server ${version}: micromamba could not install it`,
  };
}

/** Its own Node and entry point. The launcher script would split arguments at spaces. */
export function codeServerCommand(dir) {
  return [path.join(dir, 'bin/node'), path.join(dir, 'share/code-server/out/node/entry.js')];
}

/** $CHROMIUM, or else the first one on PATH. */
export function findChromium() {
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter(Boolean);
  const names = ['chromium', 'chromium-browser', 'google-chrome'];
  const candidates = [
    process.env.CHROMIUM,
    ...names.flatMap((name) => folders.map((folder) => path.join(folder, name))),
  ];
  return candidates.find((file) => file && fs.existsSync(file));
}
