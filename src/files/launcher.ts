import { basename, dirname, join } from 'node:path';
import type { Env } from '../model/agent';
import { pathInside } from './paths';
import { readText } from './read';
import { fillTemplate } from './shipped';
import { homeFolder, stateFolder } from './state-folder';
import { makePrivateFolder, writeAtomic } from './write';

/**
 * Writes the `cockpit` command that hooks and terminals call, and returns its folder. That path never changes, while
 * the runtime's and the extension's do with every update. `cliPath` is the package's dist/cli.js.
 */
export function writeLauncher(env: Env, runtime: string, cliPath: string): string {
  const folder = makePrivateFolder(join(stateFolder(env), 'bin'));
  const home = dirname(dirname(cliPath));
  const unversioned = join(dirname(home), basename(home).replace(/-\d+\.\d+\.\d+.*$/, ''));
  const forShell = (path: string) => shellQuote(process.platform === 'win32' ? path.replaceAll('\\', '/') : path);
  const scripts = {
    cockpit: fillTemplate('cockpit/launcher.sh', {
      runtime: forShell(runtime),
      cli: forShell(cliPath),
      unversioned: forShell(unversioned),
    }),
    'cockpit.cmd': batchLauncher(homeFolder(env), runtime, cliPath),
  };
  for (const [name, script] of Object.entries(scripts)) {
    if (readText(join(folder, name))?.text !== script) writeAtomic(join(folder, name), script, 0o755);
  }
  return folder;
}

/** cmd.exe reads a script in the console's code page, but variables in Unicode. So the home goes by its variable. */
function batchLauncher(home: string, runtime: string, cli: string): string {
  const forBatch = (path: string) => {
    const below = pathInside(home, path);
    return below ? `%USERPROFILE%\\${below.replaceAll('/', '\\').replaceAll('%', '%%')}` : path.replaceAll('%', '%%');
  };
  const paths = { runtime: forBatch(runtime), cli: forBatch(cli) };
  const template = /[^ -~]/.test(paths.runtime + paths.cli) ? 'cockpit/launcher-utf8.cmd' : 'cockpit/launcher.cmd';
  return fillTemplate(template, paths).replace(/\r?\n/g, '\r\n');
}

export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
