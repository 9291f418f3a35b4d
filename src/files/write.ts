import { chmodSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import stubborn from 'stubborn-fs';
import { CockpitError, codeOf, messageOf } from '../model/errors';

/** Readers see the old content or the new, never a part. An existing file keeps its mode unless one is given. */
export function writeAtomic(path: string, content: string | Buffer, mode?: number): void {
  const temporary = join(dirname(path), `.${basename(path).slice(0, 100)}.${process.pid}.tmp`);
  try {
    mkdirSync(dirname(path), { recursive: true });
    const finalMode = mode ?? statSync(path, { throwIfNoEntry: false })?.mode;
    writeFileSync(temporary, content, { mode: finalMode });
    if (finalMode !== undefined) chmodSync(temporary, finalMode);
    renamePatiently(temporary, path);
  } catch (error) {
    try {
      rmSync(temporary, { force: true });
    } catch {
      // The first failure is the one to report.
    }
    throw storageError(path, error);
  }
}

/** On Windows a rename fails for as long as a virus scanner, an indexer or a reader has either file open. */
export function renamePatiently(from: string, to: string): void {
  stubborn.retry.renameSync({ timeout: 3000 })(from, to);
}

export function makePrivateFolder(path: string): string {
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
    return path;
  } catch (error) {
    throw storageError(path, error);
  }
}

export function storageError(path: string, error: unknown): CockpitError {
  const full = codeOf(error) === 'ENOSPC' || codeOf(error) === 'EDQUOT';
  const advice = full ? 'the disk is full. Free some space' : `${messageOf(error)}. Make its folder writable`;
  return new CockpitError('storage', `Cannot write ${path}: ${advice}, then try again.`, { cause: error });
}
