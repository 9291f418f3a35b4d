import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { CockpitError, codeOf, messageOf } from '../model/errors';
import { type DecodedText, decodeText } from './decode';

export const MEGABYTE = 1024 * 1024;

/** A regular file's bytes, or undefined when it does not exist. Anything else is an error that names the file. */
export function readBytes(path: string, maxBytes: number): Buffer | undefined {
  let descriptor: number | undefined;
  try {
    // Without O_NONBLOCK, opening a FIFO would wait for a writer.
    descriptor = openSync(path, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new CockpitError('unreadable', `${path} is not a regular file. Replace it with one.`);
    if (stats.size > maxBytes) {
      throw new CockpitError(
        'too-large',
        `${path} is over the limit of ${maxBytes / MEGABYTE} MB. Shorten or split it.`,
      );
    }
    const bytes = Buffer.allocUnsafe(stats.size);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, stats.size, 0));
  } catch (error) {
    if (error instanceof CockpitError) throw error;
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw new CockpitError('unreadable', `Cannot read ${path} (${messageOf(error)}). Check its permissions.`, {
      cause: error,
    });
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

export function readText(path: string, maxBytes = 4 * MEGABYTE): DecodedText | undefined {
  const bytes = readBytes(path, maxBytes);
  return bytes && decodeText(bytes);
}
