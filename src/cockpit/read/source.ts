import { closeSync, constants, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { decodeText } from '../../files/decode';
import { readText } from '../../files/read';
import { CockpitError, codeOf, messageOf } from '../../model/errors';

export interface Entry {
  name: string;
  folder: boolean;
}

/** A project's files, on disk or in a commit. What exists and cannot be read is a CockpitError. */
export interface Source {
  kind(path: string): 'file' | 'folder' | undefined;
  /** Undefined when there is no such folder. */
  list(path: string): Entry[] | undefined;
  /** Announces files that are about to be read, so that they can be fetched together. */
  fetch(paths: string[]): Promise<void>;
  read(path: string): string | undefined;
  /** Differs whenever the content may; undefined when that cannot be told. */
  stamp(path: string): string | undefined;
}

// A file written this recently can be written again without its times moving.
const CLOCK_TICK_MS = 50;

export function diskSource(root: string): Source {
  const stat = (path: string) => {
    try {
      return statSync(join(root, path), { throwIfNoEntry: false });
    } catch {
      return undefined;
    }
  };
  return {
    kind(path) {
      const stats = stat(path);
      return stats && (stats.isDirectory() ? 'folder' : 'file');
    },
    list(path) {
      try {
        const entries = readdirSync(join(root, path), { withFileTypes: true });
        return entries.map((entry) => ({ name: entry.name, folder: entry.isDirectory() }));
      } catch (error) {
        if (codeOf(error) === 'ENOENT') return undefined;
        const cause = codeOf(error) === 'ENOTDIR' ? 'is not a folder' : `cannot be listed (${messageOf(error)})`;
        throw new CockpitError('unreadable', `${path} ${cause}.`, { cause: error });
      }
    },
    fetch: async () => {},
    read: (path) => readSmall(`${root}/${path}`) ?? readText(`${root}/${path}`)?.text,
    stamp(path) {
      const stats = stat(path);
      if (!stats || Date.now() - stats.ctimeMs < CLOCK_TICK_MS) return undefined;
      return `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
    },
  };
}

const scratch = Buffer.allocUnsafeSlow(64 * 1024);

/** Saves a stat and a buffer for each of thousands of files. Anything unusual is undefined, and left to `readText`. */
function readSmall(path: string): string | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
    const size = readSync(descriptor, scratch, 0, scratch.length, 0);
    return size > 0 && size < scratch.length ? decodeText(scratch.subarray(0, size)).text : undefined;
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
