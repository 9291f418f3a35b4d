import { basename, dirname, join } from 'node:path';
import type { Env } from '../model/agent';
import { readText } from './read';
import { fillTemplate } from './shipped';
import { stateFolder } from './state-folder';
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
  const forBatch = (path: string) => path.replaceAll('%', '%%');
  const scripts = {
    cockpit: fillTemplate('cockpit/launcher.sh', {
      runtime: forShell(runtime),
      cli: forShell(cliPath),
      unversioned: forShell(unversioned),
    }),
    'cockpit.cmd': fillTemplate('cockpit/launcher.cmd', { runtime: forBatch(runtime), cli: forBatch(cliPath) }).replace(
      /\r?\n/g,
      '\r\n',
    ),
  };
  for (const [name, script] of Object.entries(scripts)) {
    if (readText(join(folder, name))?.text !== script) writeAtomic(join(folder, name), script, 0o755);
  }
  return folder;
}

export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
