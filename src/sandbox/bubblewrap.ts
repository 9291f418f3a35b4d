// The checkout is mounted at the project's own path, so that links and absolute paths into the project lead to it.

import { existsSync, lstatSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { namesIn } from '../files/json';
import { isDirect, pathInside } from '../files/paths';
import { absoluteFolders } from '../files/programs';
import { readText } from '../files/read';
import { homeFolder } from '../files/state-folder';
import { makePrivateFolder, writeAtomic } from '../files/write';
import type { Env } from '../model/agent';
import { TOOL_CACHE } from './dependencies';
import { cacheFolder, type Room } from './room';

/** They hold the sockets of the user's desktop, keys and containers, which a read-only mount would leave open. */
const EMPTIED = ['/tmp', '/run'];
/** NixOS keeps its programs under /run, and systemd its name server's address. */
const KEPT = ['/run/current-system', '/run/systemd/resolve'];
/** For a database on the host that is reached by its socket. */
const WITH_NETWORK = ['/run/postgresql', '/run/mysqld', '/run/redis'];
/** Where test runners and package managers write as they go, in the home folder. */
const HOME_CACHES = ['.cache', '.npm', '.bun', '.cargo', 'go/pkg', '.gradle', '.m2', '.nuget', '.dotnet', '.pub-cache'];
const TOOL_FOLDERS = ['HOME', 'VIRTUAL_ENV', 'CARGO_HOME', 'RUSTUP_HOME', 'GOROOT', 'GOPATH', 'JAVA_HOME'];

export function bubblewrapArguments(room: Room, folder: string, env: Env, overlay: boolean): string[] {
  const { checkout, project, lender = project, writable = [], network } = room;
  return [
    ...['--die-with-parent', '--new-session', '--cap-drop', 'ALL', '--unshare-pid', '--unshare-ipc'],
    ...(network ? [] : ['--unshare-net']),
    ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
    ...EMPTIED.filter(existsSync).flatMap((path) => ['--tmpfs', path]),
    ...stillNeeded(room, env).flatMap((path) => ['--ro-bind-try', path, path]),
    ...(overlay ? homeCaches(env) : []).flatMap((path) => ['--overlay-src', path, '--tmp-overlay', path]),
    ...[cacheFolder(room), ...writable].flatMap((path) => ['--bind', path, path]),
    ...['--bind', checkout, project],
    ...mountable(room).flatMap((path) => {
      const [from, to] = [join(lender, path), join(project, path)];
      return overlay ? ['--overlay-src', from, '--tmp-overlay', to] : ['--ro-bind', from, to, ...toolCaches(from, to)];
    }),
    ...gitMounts(room),
    ...['--chdir', join(project, folder)],
  ];
}

/** Vite, for one, does not start unless it can write in these. Only one that is there can be mounted over. */
function toolCaches(from: string, to: string): string[] {
  const isFolder = (name: string) => lstatSync(join(from, name), { throwIfNoEntry: false })?.isDirectory();
  return namesIn(from).flatMap((name) => (TOOL_CACHE.test(name) && isFolder(name) ? ['--tmpfs', join(to, name)] : []));
}

/** One that is a link or a mount may not take an overlay, and stays read-only. */
function homeCaches(env: Env): string[] {
  const home = homeFolder(env);
  const disk = statSync(home, { throwIfNoEntry: false })?.dev;
  return HOME_CACHES.map((name) => join(home, name)).filter((path) => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    return stats?.isDirectory() && stats.dev === disk;
  });
}

/** What lies in an emptied folder, and is the user's home, a tool or a part of the room. */
function stillNeeded({ project, checkout, own, network }: Room, env: Env): string[] {
  const named = [project, checkout, own, ...TOOL_FOLDERS.flatMap((name) => env[name] || [])];
  const programs = absoluteFolders(env.PATH, process.platform);
  const inTemp = [...named, ...programs].flatMap((path) => pathInside('/tmp', path)?.split('/')[0] || []);
  return [
    ...new Set([
      ...inTemp.map((name) => join('/tmp', name)),
      ...programs.filter((path) => pathInside('/run', path)),
      ...KEPT,
      ...(network ? WITH_NETWORK : []),
    ]),
  ];
}

/** The borrowed folders that have a place in this revision, and none behind a link. */
function mountable({ checkout, project, lender = project, borrowed }: Room): string[] {
  return borrowed
    .filter((path) => existsSync(join(checkout, dirname(path))) && isDirect(checkout, path))
    .filter((path) => statSync(join(lender, path), { throwIfNoEntry: false })?.isDirectory());
}

/** The mount hides the project's `.git`. It is shown elsewhere, and the files that point at it are rewritten to match. */
function gitMounts({ checkout, project, own }: Room): string[] {
  const [hidden, entry] = [join(project, '.git'), join(checkout, '.git')];
  const kind = lstatSync(entry, { throwIfNoEntry: false });
  if (!kind || kind.isSymbolicLink()) return [];
  const shown = makePrivateFolder(join(own, 'project-git'));
  const redirected = (file: string, name: string, at: string) => {
    const pointer = readText(file)?.text;
    if (pointer === undefined) return [];
    writeAtomic(
      join(own, name),
      pointer.replaceAll(`${hidden}/`, () => `${shown}/`),
    );
    return ['--ro-bind', join(own, name), at];
  };
  const gitFolder = kind.isFile()
    ? resolve(checkout, readText(entry)?.text.slice('gitdir: '.length).trim() ?? '')
    : entry;
  const alternates = join('objects', 'info', 'alternates');
  return [
    ...(statSync(hidden, { throwIfNoEntry: false })?.isDirectory() ? ['--ro-bind', hidden, shown] : []),
    // Read-only, since git runs what its settings and hooks say when it is next used there.
    ...(kind.isFile() ? redirected(entry, 'git-pointer', hidden) : ['--ro-bind', entry, hidden]),
    ...redirected(join(gitFolder, alternates), 'alternates', join(kind.isFile() ? gitFolder : hidden, alternates)),
  ];
}
