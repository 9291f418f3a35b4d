import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { checkout } from './set-up.mjs';

export const vsixPath = path.join(checkout, 'harness-cockpit.vsix');

/** Builds, then writes harness-cockpit.vsix. */
export function packageExtension() {
  const run = (script, ...args) =>
    execFileSync(process.execPath, [script, ...args], { cwd: checkout, stdio: ['ignore', 'ignore', 'inherit'] });
  run('esbuild.mjs');
  // Without a public repository to point them at, the README's links stay relative.
  run(
    'node_modules/@vscode/vsce/vsce',
    'package',
    '--no-dependencies',
    '--allow-missing-repository',
    '--no-rewrite-relative-links',
    '--out',
    vsixPath,
  );
  return vsixPath;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) console.log(packageExtension());
