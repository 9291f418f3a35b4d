import { absoluteFolders, isFullPath, pathVariable, powerShell } from '../files/programs';
import type { Env } from '../model/agent';
import type { Backend, Host } from './backend';
import { type Disk, realDisk } from './disk';
import { installFolders } from './install-folders';
import { homeOf, pathsOn } from './launch';

export interface FoundProgram {
  found: true;
  /** The file as the user knows it. */
  path: string;
  /** What to start, without a shell, and the arguments that go before the backend's own. */
  command: string;
  prefixArgs: string[];
  /** The given environment, with a PATH on which a Node script finds `node`. */
  env: Env;
}

export type LocatedProgram = FoundProgram | { found: false; lookedIn: string[] };

interface Search extends Host {
  /** The path from the user's config. When it is set, nothing else is tried. */
  configured?: string;
  disk?: Disk;
}

/** Finds a CLI, for detection and launch alike. It starts no process, and never looks in the current folder. */
export function locateProgram(backend: Pick<Backend, 'program'>, search: Search): LocatedProgram {
  const { env, platform, disk = realDisk } = search;
  const paths = pathsOn(platform);
  const windows = platform === 'win32';
  const pathName = pathVariable(env, platform);
  const onPath = absoluteFolders(env[pathName], platform);
  const replaced = env.HARNESS_COCKPIT_SEARCH_PATH;
  const usual = replaced === undefined ? installFolders(search, disk) : absoluteFolders(replaced, platform);
  const folders = [...new Set([...onPath, ...usual])];

  const wanted = search.configured?.replace(/^~(?=[\\/])/, () => homeOf(search)) || backend.program;
  const bare = paths.basename(wanted) === wanted;
  const places = bare ? folders.map((folder) => paths.join(folder, wanted)) : [wanted];
  const endings = windows && !/\.(exe|com|cmd|bat)$/i.test(wanted) ? ['.exe', '.com', '.cmd', '.bat'] : [''];
  const nodeIn = (folder: string) => paths.join(folder, windows ? 'node.exe' : 'node');

  for (const path of places.flatMap((place) => endings.map((ending) => place + ending))) {
    if (!isFullPath(path, platform) || !disk.isProgram(path)) continue;
    const nodeFolder = [...onPath, paths.dirname(path), ...usual, paths.dirname(process.execPath)].find((folder) =>
      disk.isProgram(nodeIn(folder)),
    );
    const start =
      windows && /\.(cmd|bat)$/i.test(path) ? shimTarget(path, nodeFolder && nodeIn(nodeFolder), env, disk) : [path];
    const [command, ...prefixArgs] = start;
    if (!command) continue;
    const childPath = [...new Set(nodeFolder ? [...onPath, nodeFolder] : onPath)].join(paths.delimiter);
    return { found: true, path, command, prefixArgs, env: { ...env, [pathName]: childPath } };
  }
  return { found: false, lookedIn: bare ? folders : [wanted] };
}

/** What an installer's `.cmd` shim runs, so that cmd.exe never sees our arguments. Empty for other scripts. */
function shimTarget(shim: string, node: string | undefined, env: Env, disk: Disk): string[] {
  const paths = pathsOn('win32');
  const relative = [...disk.text(shim).matchAll(/"%(?:dp0%|~dp0|SCRIPT_DIR%)\\?([^"%]+)"[ \t]+%\*/g)].at(-1)?.[1];
  const target = relative && paths.join(paths.dirname(shim), relative);
  if (!target || !disk.isProgram(target) || /\.(cmd|bat)$/i.test(target)) return [];
  // As Cursor's shim starts its script.
  if (/\.ps1$/i.test(target)) return [powerShell(env), '-NoProfile', '-ExecutionPolicy', 'Bypass', '-File', target];
  if (/\.(exe|com)$/i.test(target)) return [target];
  return node ? [node, target] : [];
}
