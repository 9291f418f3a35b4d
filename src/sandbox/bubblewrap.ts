import { existsSync, lstatSync, readFileSync, type Stats, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathInside, realPath } from '../files/paths';
import { absoluteFolders } from '../files/programs';
import { homeFolder } from '../files/state-folder';
import { writeAtomic } from '../files/write';
import type { Env } from '../model/agent';
import { type PathAccess, type Room, shallowestFirst } from './room';

/** `discard`: it can be written, and what is written there is thrown away. */
type Mount = PathAccess | { path: string; access: 'discard' };

/** They hold the sockets of the user's desktop, keys and containers. */
const EMPTIED = ['/tmp', '/run'];
/** NixOS keeps its programs under /run, and systemd its name server's address. */
const KEPT = ['/run/current-system', '/run/systemd/resolve'];
const DATABASES = ['/run/postgresql', '/run/mysqld', '/run/redis'];
/** Where test runners and package managers write as they go, in the home folder. */
const HOME_CACHES = ['.cache', '.npm', '.bun', '.cargo', 'go/pkg', '.gradle', '.m2', '.nuget', '.dotnet', '.pub-cache'];
const TOOL_FOLDERS = ['HOME', 'VIRTUAL_ENV', 'CARGO_HOME', 'RUSTUP_HOME', 'GOROOT', 'GOPATH', 'JAVA_HOME'];

export function bubblewrapArguments(room: Room, env: Env, overlay: boolean): string[] {
  const databases = room.databases ? DATABASES : [];
  const sockets = hostSockets().filter((path) => !databases.includes(dirname(path)));
  const mounts = shallowestFirst<Mount>([
    ...[...EMPTIED, ...sockets].map((path) => ({ path, access: 'none' as const })),
    ...[...stillNeeded(room, env), ...databases].map((path) => ({ path, access: 'read' as const })),
    ...(overlay ? homeCaches(env) : []).map((path) => ({ path, access: 'discard' as const })),
    ...room.paths,
  ]);
  const isInSight = ({ path }: Mount, at: number) =>
    mounts.slice(0, at).findLast((above) => pathInside(above.path, path) !== undefined)?.access !== 'none';
  return [
    ...['--die-with-parent', '--new-session', '--cap-drop', 'ALL', '--unshare-pid', '--unshare-ipc'],
    ...(room.network ? [] : ['--unshare-net']),
    ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
    ...mounts
      .filter((mount, at) => ['read', 'write'].includes(mount.access) || isInSight(mount, at))
      .flatMap((mount) => argumentsFor(mount, room)),
  ];
}

/** Whether this is all that bubblewrap printed, because a path had gone by the time that it came to mount it. */
export function lostAPath(output: string): boolean {
  return /^bwrap: Can't .*\n$/.test(output);
}

function argumentsFor({ path, access }: Mount, { temp }: Room): string[] {
  const stats = statsOf(path);
  if (!stats) return [];
  if (access === 'discard') return ['--overlay-src', path, '--tmp-overlay', path];
  if (access !== 'none') return [access === 'read' ? '--ro-bind' : '--bind', path, path];
  if (stats.isDirectory()) return ['--tmpfs', path];
  // Git and most tools stop at a device where they expect a file. It lies outside all that can be written.
  const empty = join(dirname(temp), 'empty');
  if (!existsSync(empty)) writeAtomic(empty, '');
  return ['--ro-bind', empty, path];
}

function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** A read-only mount does not stop a connection to a socket, so each one that listens is covered. */
function hostSockets(): string[] {
  const listed = existsSync('/proc/net/unix') ? readFileSync('/proc/net/unix', 'utf8') : '';
  const paths = new Set([...listed.matchAll(/^\w+:(?: +\w+){6} (\/.*)$/gm)].map(([, path = '']) => path));
  return [...paths].filter((path) => statsOf(path)?.isSocket() && !pathInside('/dev', path)).map(realPath);
}

/** One that is a link or a mount may not take an overlay, and stays read-only. */
function homeCaches(env: Env): string[] {
  const home = realPath(homeFolder(env));
  const disk = statsOf(home)?.dev;
  return HOME_CACHES.map((name) => join(home, name)).filter((path) => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    return stats?.isDirectory() && stats.dev === disk;
  });
}

/** What lies in an emptied folder, and is the user's home, a tool or near a part of the room. */
function stillNeeded({ paths }: Room, env: Env): string[] {
  const named = [...paths.map(({ path }) => path), ...TOOL_FOLDERS.flatMap((name) => env[name] || [])];
  const programs = absoluteFolders(env.PATH, process.platform);
  const inTemp = [...named, ...programs].flatMap((path) => pathInside('/tmp', path)?.split('/')[0] || []);
  return [...inTemp.map((name) => join('/tmp', name)), ...programs.filter((path) => pathInside('/run', path)), ...KEPT];
}
