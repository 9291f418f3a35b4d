// Where nothing can be mounted, a checkout gets links to the project's dependencies, and none that leads back to its code.

import {
  copyFileSync,
  type Dirent,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  type Stats,
  statSync,
  symlinkSync,
  unlinkSync,
} from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { namesIn } from '../files/json';
import { isDirect, isUnder, pathInside, realPath } from '../files/paths';
import { readText } from '../files/read';
import type { Env } from '../model/agent';
import type { Room } from './room';

/** A workspace's packages and programs are links in these. */
const HOLDS_LINKS = /^(?:@.+|\.bin)$/;
export const TOOL_CACHE = /^\.(?:cache|vite.*|te?mp)$/;

/** Fills each borrowed folder that the checkout lacks with links. A mount covers them, and an agent's commands use them. */
export function linkDependencies(room: Room): void {
  for (const path of room.borrowed) {
    const folder = join(room.checkout, path);
    if (existsSync(dirname(folder)) && existsSync(lent(room, path)) && namesIn(folder).length === 0) mirror(room, path);
  }
}

/** The links lead nowhere once the project has been moved or renamed. */
export function relinkDependencies(room: Room, folders = room.borrowed): void {
  for (const folder of folders.filter((each) => isDirect(room.checkout, each))) {
    for (const name of namesIn(join(room.checkout, folder))) {
      const path = join(folder, name);
      if (HOLDS_LINKS.test(name)) relinkDependencies(room, [path]);
      if (existsSync(join(room.checkout, path)) || !existsSync(lent(room, path))) continue;
      unlinkSync(join(room.checkout, path));
      link(room, path);
    }
  }
}

const lent = ({ project, lender = project }: Room, path: string) => join(lender, path);

function mirror(room: Room, folder: string): void {
  mkdirSync(join(room.checkout, folder), { recursive: true });
  for (const entry of readdirSync(lent(room, folder), { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (TOOL_CACHE.test(entry.name) || entry.name === '.git' || !existsSync(lent(room, path))) continue;
    if (entry.isDirectory() && HOLDS_LINKS.test(entry.name)) mirror(room, path);
    else link(room, path, entry);
  }
}

function link(room: Room, path: string, entry: Dirent | Stats = lstatSync(lent(room, path))): void {
  const [original, own] = [lent(room, path), join(room.checkout, path)];
  // Windows lets anyone link a folder, but not a file.
  if (process.platform === 'win32' && statSync(original).isFile()) copyFileSync(original, own);
  else symlinkSync((entry.isSymbolicLink() && ownCode(room, realPath(original))) || original, own, 'junction');
}

/** The checkout's counterpart of a path in the project's own code. */
function ownCode({ project, lender = project, checkout, borrowed }: Room, path: string): string | undefined {
  const inside = pathInside(lender, path) ?? pathInside(project, path);
  return inside === undefined || isUnder(borrowed, inside) ? undefined : join(checkout, inside);
}

/** Puts the checkout's Python code ahead of an editable install, which names the project by its absolute path. */
export function unmountedEnvironment(room: Room, env: Env): Env {
  const environments = [...room.borrowed.map((path) => lent(room, path)), env.VIRTUAL_ENV ?? []].flat();
  const given = env.PYTHONPATH?.split(delimiter) ?? [];
  const installed = environments.flatMap(sitePackagesOf).flatMap(editablePathsIn);
  const own = [...given, ...installed].flatMap((path) => (isAbsolute(path) && ownCode(room, realPath(path))) || []);
  // Left to itself, uv would point the user's own environment at this checkout.
  const kept = room.borrowed.length > 0 ? { UV_NO_SYNC: '1' } : {};
  return own.length > 0 ? { ...kept, PYTHONPATH: [...new Set([...own, ...given])].join(delimiter) } : kept;
}

export function sitePackagesOf(environment: string): string[] {
  const versions = namesIn(join(environment, 'lib')).filter((name) => name.startsWith('python'));
  return ['Lib', ...versions.map((name) => join('lib', name))].map((lib) => join(environment, lib, 'site-packages'));
}

/** A `.pth` file lists folders to search. Setuptools may write a finder instead, which maps each package to its own. */
function editablePathsIn(sitePackages: string): string[] {
  return namesIn(sitePackages).flatMap((name) => {
    const read = () => readText(join(sitePackages, name))?.text ?? '';
    if (name.endsWith('.pth')) return read().split(/\r?\n/);
    if (!/^__editable__.*finder\.py$/.test(name)) return [];
    const mapping = /^MAPPING\b.*/m.exec(read())?.[0] ?? '';
    return [...mapping.matchAll(/: '([^']+)'/g)].map(([, path = '']) => dirname(path));
  });
}
