import { linkSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { codeOf } from '../model/errors';
import { parseJson } from '../model/unknown';
import { storageError, writeAtomic } from './write';

/** One of our own JSON files, or undefined when it is missing or damaged. */
export function readJson(path: string): unknown {
  try {
    return parseJson(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}

export function writeJson(path: string, value: unknown): void {
  writeAtomic(path, `${JSON.stringify(value)}\n`, 0o600);
}

/** Writes a whole new file, or answers false when another process got there first. */
export function createJson(path: string, value: unknown): boolean {
  const draft = `${path}.${process.pid}.new`;
  writeJson(draft, value);
  try {
    linkSync(draft, path);
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw storageError(path, error);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** The entries of a folder that may not exist. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
