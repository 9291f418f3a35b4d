// An update removes the folder that the product is installed in, and a runner reads its files all night.

import {
  copyFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  mkdtempSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { namesIn } from '../files/json';
import { shippedPath } from '../files/shipped';
import { stateFolder } from '../files/state-folder';
import { makePrivateFolder } from '../files/write';
import { digest } from '../git/disk';
import type { Env } from '../model/agent';

const NEEDED = ['package.json', 'templates', 'dist/lib', 'dist/runner.js', 'dist/runner.js.map'];
/** Longer than any job runs. */
const KEPT_MS = 30 * 24 * 3_600_000;

/** The runner's script in a copy of this build, which all its jobs share. Where none can be made, the installed one. */
export function lastingRunner(env: Env): string {
  const installed = shippedPath('dist', 'runner.js');
  const builds = join(stateFolder(env), 'builds');
  try {
    const { size, mtimeMs } = statSync(installed);
    const copy = join(builds, digest(`${installed} ${size} ${mtimeMs}`, 12));
    const runner = join(copy, 'dist', 'runner.js');
    if (!existsSync(runner)) makeCopy(makePrivateFolder(builds), copy);
    utimesSync(copy, new Date(), new Date());
    return runner;
  } catch {
    return installed;
  }
}

function makeCopy(builds: string, copy: string): void {
  for (const old of namesIn(builds).map((name) => join(builds, name)))
    if (Date.now() - statSync(old).mtimeMs > KEPT_MS) rmSync(old, { recursive: true, force: true });
  const draft = mkdtempSync(`${copy}-`);
  try {
    for (const name of NEEDED) if (existsSync(shippedPath(name))) duplicate(shippedPath(name), join(draft, name));
    renameSync(draft, copy);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    // Another job may have been quicker.
    if (!existsSync(join(copy, 'dist', 'runner.js'))) throw error;
  }
}

function duplicate(from: string, to: string): void {
  if (statSync(from).isDirectory()) {
    for (const name of namesIn(from)) duplicate(join(from, name), join(to, name));
    return;
  }
  mkdirSync(dirname(to), { recursive: true });
  try {
    // A link takes no room, and outlasts the removal of its other name.
    linkSync(from, to);
  } catch {
    copyFileSync(from, to);
  }
}
