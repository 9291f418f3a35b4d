import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { checkout, which } from '../support/set-up.mjs';

const NODE = '22.22.2';
const cache = path.join(checkout, 'test/.cache');
const prefix = path.join(cache, `wine-node-${NODE}`);
const ready = path.join(prefix, 'ready');

/** Drive C, as Linux sees it. Windows' Node is in its folder `nodejs`. */
export const driveC = path.join(prefix, 'drive_c');

/** With no Mono and no Gecko, which Wine would offer to download, and no menu entries. */
export const wineEnv = () => ({
  PATH: process.env.PATH,
  HOME: path.join(prefix, 'home'),
  LANG: 'C.UTF-8',
  WINEPREFIX: prefix,
  WINEDEBUG: '-all',
  WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe=',
});

const run = (program, args, env = wineEnv()) =>
  execFileSync(program, args, { env, stdio: ['ignore', 'ignore', 'inherit'], timeout: 300_000 });

/** Ends every process of this prefix, and no other. */
export function stopWine() {
  try {
    run('wineserver', ['-k']);
  } catch {
    // None was running.
  }
  run('wineserver', ['-w']);
}

/** Makes a Wine prefix with Windows' own Node in it, once. Answers what is missing for that, if anything is. */
export function installWindowsNode() {
  if (process.platform !== 'linux' || process.arch !== 'x64') return 'it needs Linux on x64';
  if (!which('wine') || !which('wineserver')) return 'install wine and wine64';
  if (fs.existsSync(ready)) return undefined;
  if (!which('micromamba')) return "install micromamba, which installs Windows' Node";
  console.log(`Installing Node ${NODE} for Windows, under Wine`);
  fs.rmSync(prefix, { recursive: true, force: true });
  fs.mkdirSync(wineEnv().HOME, { recursive: true });
  try {
    run('wine', ['wineboot', '--init']);
    run('wine', ['winecfg', '-v', 'win10']);
  } finally {
    stopWine();
    // This link to / would lead any tool that walks the checkout through the whole machine.
    fs.rmSync(path.join(prefix, 'dosdevices/z:'), { force: true });
  }
  const from = ['--override-channels', '-c', 'conda-forge', '--platform', 'win-64', '--no-deps'];
  run('micromamba', ['create', '-y', '-q', '-p', path.join(driveC, 'nodejs'), ...from, `nodejs=${NODE}`], process.env);
  fs.writeFileSync(ready, '');
  return undefined;
}
