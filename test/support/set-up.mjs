// This runs on a fresh clone, so it imports nothing that has to be installed.
import { execFileSync, execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

export const checkout = path.resolve(import.meta.dirname, '../..');

/** Installs the dependencies, unless they are those of the lockfile already, and builds dist/. */
export function installAndBuild() {
  const options = { cwd: checkout, stdio: ['ignore', 'inherit', 'inherit'] };
  if (!isInstalled()) execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund', options);
  execFileSync(process.execPath, ['esbuild.mjs'], options);
}

function isInstalled() {
  const json = (file) => JSON.parse(fs.readFileSync(path.join(checkout, file), 'utf8'));
  const { packages } = json('package-lock.json');
  return Object.keys(json('package.json').devDependencies)
    .map((name) => `node_modules/${name}`)
    .every(
      (folder) =>
        fs.existsSync(path.join(checkout, folder, 'package.json')) &&
        json(`${folder}/package.json`).version === packages[folder]?.version,
    );
}

/** A program's path, from PATH. */
export function which(name) {
  const endings = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  return (process.env.PATH ?? '')
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder))
    .flatMap((folder) => endings.map((ending) => path.join(folder, name + ending)))
    .find((file) => fs.existsSync(file));
}
