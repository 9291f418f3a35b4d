import { chmodSync, lstatSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Removes a file or a folder of our own, also where a tool has made folders read-only. No link is followed. */
export function removeAll(path: string): void {
  const remove = () => rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  try {
    remove();
  } catch {
    chmodSync(dirname(path), 0o700);
    openFolders(path);
    remove();
  }
}

/** Makes a folder and all the folders in it writable. */
export function openFolders(path: string): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return;
  chmodSync(path, stats.mode | 0o700);
  for (const entry of readdirSync(path, { withFileTypes: true }))
    if (entry.isDirectory()) openFolders(join(path, entry.name));
}
