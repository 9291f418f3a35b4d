import { resolve } from 'node:path';
import { isUnder, pathInside } from '../files/paths';
import { CockpitError } from '../model/errors';

/** The part of the working tree that a target covers. Its paths are names, never patterns. */
export interface Scope {
  /** Empty for the whole tree. */
  paths: string[];
  has(path: string): boolean;
  /** The user asked for this very file. */
  names(path: string): boolean;
}

export function scopeOf(root: string, paths: string[] = [], except: string[] = []): Scope {
  const wanted = new Set(paths.map((path) => requireInside(root, path)));
  const unwanted = new Set(except.flatMap((path) => pathInside(root, resolve(root, path)) ?? []));
  return {
    paths: [...wanted],
    has: (path) => (wanted.size === 0 || isUnder(wanted, path)) && !isUnder(unwanted, path),
    names: (path) => wanted.has(path),
  };
}

export function requireInside(root: string, path: string): string {
  const inside = path.includes('\0') ? undefined : pathInside(root, resolve(root, path));
  if (inside === undefined) throw new CockpitError('usage', `${path} is outside ${root}. Name a path in the project.`);
  return inside;
}

export function noSuchPath(root: string, path: string): CockpitError {
  return new CockpitError('usage', `There is no ${path} in ${root}. Check the path.`);
}

export function withoutSlash(path: string): string {
  return path.replace(/\/$/, '');
}

export function byPath(one: { path: string }, other: { path: string }): number {
  return one.path < other.path ? -1 : 1;
}
