import { readdirSync } from 'node:fs';
import { isProgram } from '../files/programs';
import { readText } from '../files/read';

/** The little that finding a program asks of a file system. What cannot be read counts as absent. */
export interface Disk {
  isProgram(path: string): boolean;
  text(path: string): string;
  list(folder: string): string[];
}

export const realDisk: Disk = {
  isProgram,
  text: (path) => orElse('', () => readText(path)?.text ?? ''),
  list: (folder) => orElse([], () => readdirSync(folder)),
};

function orElse<T>(fallback: T, read: () => T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}
