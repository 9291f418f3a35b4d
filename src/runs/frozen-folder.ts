import { cpSync, existsSync } from 'node:fs';
import { storageError } from '../files/write';
import type { Project } from './project';

/** Where a run keeps what its agents are given: the diff, the frozen files and any images. */
export function frozenFolder({ store }: Pick<Project, 'store'>, id: string): string {
  return store.path(id, 'frozen');
}

/** Copies a file or folder of a run, if it has one. */
export function copyInto(source: string, copy: string): void {
  try {
    if (existsSync(source)) cpSync(source, copy, { recursive: true });
  } catch (error) {
    throw storageError(copy, error);
  }
}
