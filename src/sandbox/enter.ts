import { join } from 'node:path';
import { makePrivateFolder } from '../files/write';
import type { Env } from '../model/agent';
import { bubblewrapArguments } from './bubblewrap';
import { linkDependencies, unmountedEnvironment } from './dependencies';
import { findSandbox } from './find';
import { type Command, cacheFolder, folderInRoom, type Room } from './room';
import { seatbeltArguments } from './seatbelt';

/** The caches that a tool must be able to write, and that it fills again with no network. */
const BUILD_CACHES = { GOCACHE: 'go-build', UV_CACHE_DIR: 'uv', npm_config_logs_dir: 'npm-logs' };
/** With the network a command may install, and the user's own download caches are read-only. */
const DOWNLOAD_CACHES = {
  npm_config_cache: 'npm',
  npm_config_store_dir: 'pnpm',
  YARN_CACHE_FOLDER: 'yarn',
  BUN_INSTALL_CACHE_DIR: 'bun',
  PIP_CACHE_DIR: 'pip',
};

/** The same command in a room, confined as far as this system allows. Its `cwd` is in the project or the checkout. */
export function enter(room: Room, { cwd, ...given }: Command): Command {
  const sandbox = findSandbox(given.env);
  const folder = folderInRoom(room, cwd);
  const mounted = sandbox.kind === 'bubblewrap';
  if (!mounted) linkDependencies(room);
  const env: Env = {
    ...given.env,
    ...(mounted ? {} : unmountedEnvironment(room, given.env)),
    PWD: join(mounted ? room.project : room.checkout, folder),
    // Python takes a file of the same size and second for the same file, and the checkout's files change quickly.
    PYTHONDONTWRITEBYTECODE: '1',
    // A build folder that is shared with the project would hold the wrong code for one of the two.
    CARGO_TARGET_DIR: undefined,
  };
  const inRoom = { cwd: join(room.checkout, folder), env };
  if (sandbox.kind === 'none') return { ...given, ...inRoom };

  const caches = makePrivateFolder(cacheFolder(room));
  for (const [name, cache] of Object.entries({ ...BUILD_CACHES, ...(room.network && DOWNLOAD_CACHES) }))
    env[name] = join(caches, cache);
  env.TMPDIR = mounted ? '/tmp' : makePrivateFolder(join(caches, 'tmp'));
  env.npm_config_update_notifier = 'false';
  const confining = mounted ? bubblewrapArguments(room, folder, env, sandbox.overlay) : seatbeltArguments(room);
  const inner = given.shell ? ['/bin/sh', '-c', given.command] : [given.command, ...given.args];
  return { command: sandbox.program, args: [...confining, ...(mounted ? ['--'] : []), ...inner], ...inRoom };
}
