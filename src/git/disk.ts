import { createHash } from 'node:crypto';
import { accessSync, constants, lstatSync, readlinkSync, type Stats } from 'node:fs';
import { join, posix } from 'node:path';
import { MEGABYTE, readBytes } from '../files/read';
import { codeOf } from '../model/errors';

/** What is at a path. Something that lies behind a symbolic link is `absent`, as it is for git. */
export type DiskEntry = { kind: 'file' | 'link'; stats: Stats } | { kind: 'folder' | 'absent' | 'unreadable' };

export type Disk = (path: string) => DiskEntry;

const MAX_HASHED_BYTES = 32 * MEGABYTE;

/** Looks at paths under `root`. It remembers folders, so take a new one after changing any. */
export function diskAt(root: string): Disk {
  const folders = new Map<string, DiskEntry['kind']>([['.', 'folder']]);
  return function look(path): DiskEntry {
    if (!isPlainPath(path)) return { kind: 'absent' };
    const parent = posix.dirname(path);
    const above = folders.get(parent) ?? look(parent).kind;
    folders.set(parent, above);
    if (above === 'folder') return entryAt(join(root, path));
    return { kind: above === 'unreadable' ? above : 'absent' };
  };
}

function entryAt(file: string): DiskEntry {
  try {
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (!stats) return { kind: 'absent' };
    if (stats.isDirectory()) return { kind: 'folder' };
    if (stats.isSymbolicLink()) return { kind: 'link', stats };
    if (!stats.isFile()) return { kind: 'unreadable' };
    accessSync(file, constants.R_OK);
    return { kind: 'file', stats };
  } catch (error) {
    return { kind: codeOf(error) === 'ENOENT' ? 'absent' : 'unreadable' };
  }
}

/** Whether a relative path stays under the root and out of any `.git`. */
export function isPlainPath(path: string): boolean {
  return path.split(process.platform === 'win32' ? /[/\\]/ : '/').every((part) => !/^(\.{0,2}|\.git)$/i.test(part));
}

/** Git listed the path, but its name is not UTF-8 and so cannot be found again. */
export function hasLostName(path: string, entry: DiskEntry): boolean {
  return entry.kind === 'absent' && path.includes('\ufffd');
}

/** Identifies the bytes of a file or the target of a link. Undefined when neither is there. */
export function contentMark(root: string, path: string, entry: DiskEntry): string | undefined {
  if (!('stats' in entry)) return entry.kind === 'unreadable' ? entry.kind : undefined;
  if (entry.stats.size > MAX_HASHED_BYTES) return statMark(entry.stats);
  try {
    const file = join(root, path);
    const bytes = entry.kind === 'link' ? readlinkSync(file, 'buffer') : readBytes(file, MAX_HASHED_BYTES);
    return bytes && digest(bytes);
  } catch {
    return 'unreadable';
  }
}

/** Stands in for the content where reading it would cost too much. */
export function statMark(stats: Stats): string {
  return `stat:${stats.size}:${stats.mtimeMs}`;
}

export function digest(content: Buffer | string, length = 32): string {
  return createHash('sha256').update(content).digest('hex').slice(0, length);
}
