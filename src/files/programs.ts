import { accessSync, constants, statSync } from 'node:fs';
import { posix, win32 } from 'node:path';
import type { Env } from '../model/agent';

// Given a bare name, Windows looks in the working folder first, and any system does for a relative entry of PATH.
// A repository could plant a program there, so ours are started by their absolute paths.

/** A system tool such as git, from the absolute entries of PATH. */
export function programOnPath(name: string, env: Env = process.env): string | undefined {
  const { platform } = process;
  const windows = platform === 'win32';
  return absoluteFolders(env[pathVariable(env, platform)] ?? '/usr/bin:/bin', platform)
    .map((folder) => (windows ? win32.join(folder, `${name}.exe`) : posix.join(folder, name)))
    .find(isProgram);
}

export function powerShell(env: Env): string {
  const root = Object.entries(env).find(([name]) => name.toUpperCase() === 'SYSTEMROOT')?.[1];
  return win32.join(root || 'C:\\Windows', 'System32/WindowsPowerShell/v1.0/powershell.exe');
}

/** PATH, as this environment spells it. */
export function pathVariable(env: Env, platform: NodeJS.Platform): string {
  return (platform === 'win32' && Object.keys(env).findLast((name) => name.toUpperCase() === 'PATH')) || 'PATH';
}

export function absoluteFolders(list: string | undefined, platform: NodeJS.Platform): string[] {
  const entries = platform === 'win32' ? list?.replaceAll('"', '').split(';') : list?.split(':');
  return (entries ?? []).filter((entry) => isFullPath(entry, platform));
}

/** Any other path would resolve inside the project. */
export function isFullPath(path: string, platform: NodeJS.Platform): boolean {
  return platform === 'win32' ? /^(?:[a-z]:[\\/]|\\\\)/i.test(path) : path.startsWith('/');
}

export function isProgram(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
