import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { storageError } from '../files/write';
import { quotePath } from './git';
import { gitPath } from './git-folder';
import { copyIndexFile, type GitPlace } from './objects';

/** Git in the user's repository, with new objects and the index kept in the run's folder. */
export function runWorkspace(root: string, folder: string): GitPlace {
  const objects = resolve(folder, 'objects');
  return { cwd: root, env: { GIT_OBJECT_DIRECTORY: objects, GIT_INDEX_FILE: scratchIndex(folder, 'none') } };
}

export function scratchFolder(folder: string): string {
  return resolve(folder, 'objects', 'scratch');
}

export function scratchIndex(folder: string, name: string): string {
  return join(scratchFolder(folder), name);
}

/** Lets the run's objects build on the repository's. */
export async function borrowObjects(root: string, folder: string): Promise<void> {
  const objects = await gitPath(root, 'objects');
  save(join(folder, 'objects', 'info', 'alternates'), `${quotePath(objects)}\n`);
}

/** Copies the user's index, if there is one, and gives the copy's path. */
export function copyIndex(index: string, folder: string): string {
  const copy = scratchIndex(folder, 'copy');
  copyIndexFile(index, copy);
  return copy;
}

export function frozenCopy(folder: string, path: string): string {
  return join(folder, 'files', path);
}

/** Nobody reads the folder before it is complete, so a plain write will do. */
export function save(file: string, content: string | Buffer): void {
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(file, content);
  } catch (error) {
    throw storageError(file, error);
  }
}
