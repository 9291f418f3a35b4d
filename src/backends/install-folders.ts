import type { Host } from './backend';
import type { Disk } from './disk';
import { homeOf, pathsOn } from './launch';

const UNDER_HOME = ['.local/bin', '.claude/local', '.grok/bin', '.opencode/bin', '.bun/bin', '.volta/bin', 'bin'];
const UNIX_UNDER_HOME = ['.npm-global/bin', '.local/share/pnpm', '.local/share/mise/shims', '.asdf/shims', '.yarn/bin'];

/** Where installers put programs. An editor started from the desktop often has none of these on its PATH. */
export function installFolders(host: Host, disk: Disk): string[] {
  const { env, platform } = host;
  const { join } = pathsOn(platform);
  const home = homeOf(host);
  const inHome = (names: string[]) => names.map((name) => join(home, name));

  if (platform === 'win32') {
    const local = env.LOCALAPPDATA ?? join(home, 'AppData/Local');
    return [
      join(env.APPDATA ?? join(home, 'AppData/Roaming'), 'npm'),
      ...inHome([...UNDER_HOME, 'scoop/shims']),
      ...['cursor-agent', 'pnpm', 'Volta/bin', 'Microsoft/WinGet/Links'].map((name) => join(local, name)),
      join(env.ProgramFiles ?? 'C:\\Program Files', 'nodejs'),
    ];
  }

  const newestFirst = (versions: string, bin: string) =>
    disk
      .list(versions)
      .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
      .map((version) => join(versions, version, bin));
  const mac = platform === 'darwin';
  const fnm = env.FNM_DIR ?? join(home, mac ? 'Library/Application Support/fnm' : '.local/share/fnm');
  return [
    ...inHome([...UNDER_HOME, ...UNIX_UNDER_HOME]),
    ...newestFirst(join(env.NVM_DIR ?? join(home, '.nvm'), 'versions/node'), 'bin'),
    ...newestFirst(join(fnm, 'node-versions'), 'installation/bin'),
    ...(mac ? [join(home, 'Library/pnpm'), '/opt/homebrew/bin'] : ['/home/linuxbrew/.linuxbrew/bin']),
    '/usr/local/bin',
  ];
}
