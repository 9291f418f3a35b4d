import { copyFileSync, existsSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { storageError } from '../files/write';
import type { Project } from './project';

/** Where a run keeps what its agents are given: the diff, the frozen files and any images. */
export function frozenFolder({ store }: Pick<Project, 'store'>, id: string): string {
  return store.path(id, 'frozen');
}

/** Copies a file or folder of a run, if it has one. */
export function copyInto(source: string, copy: string): void {
  try {
    if (existsSync(source)) copyTree(source, copy);
  } catch (error) {
    throw storageError(copy, error);
  }
}

/** Not `cpSync`: on Windows, that of Node 22 and 24 crashes or copies nothing when a path has an accent. */
function copyTree(source: string, copy: string): void {
  const stats = statSync(source);
  if (stats.isDirectory()) {
    mkdirSync(copy, { recursive: true, mode: stats.mode });
    for (const name of readdirSync(source)) copyTree(join(source, name), join(copy, name));
  } else {
    mkdirSync(dirname(copy), { recursive: true });
    copyFileSync(source, copy);
  }
}
