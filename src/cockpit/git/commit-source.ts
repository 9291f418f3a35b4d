import { posix } from 'node:path';
import { decodeText } from '../../files/decode';
import { MEGABYTE } from '../../files/read';
import { git, splitNul } from '../../git/git';
import { CockpitError } from '../../model/errors';
import type { Entry, Source } from '../read/source';
import { readObjects } from './queries';

const MAX_BYTES = 4 * MEGABYTE;
const MAX_LINKS = 16;

/** A project's files as one commit holds them. */
export async function commitSource(root: string, prefix: string, commit: string): Promise<Source> {
  const { blobs, folders, links } = await readTree(root, commit);
  const contents = new Map<string, Buffer>();
  const locate = (path: string) => followLinks(posix.join(prefix, path), links);
  return {
    kind: (path) => (folders.has(locate(path)) ? 'folder' : blobs.has(locate(path)) ? 'file' : undefined),
    list(path) {
      if (blobs.has(locate(path))) throw new CockpitError('unreadable', `${path} is not a folder.`);
      return folders.get(locate(path));
    },
    async fetch(paths) {
      const wanted = paths.flatMap((path) => blobs.get(locate(path)) ?? []);
      const ids = wanted.filter(({ id, size }) => size <= MAX_BYTES && !contents.has(id)).map(({ id }) => id);
      for (const object of ids.length > 0 ? await readObjects(root, ids) : []) {
        if (object) contents.set(object.id, object.content);
      }
    },
    read(path) {
      if (folders.has(locate(path))) throw new CockpitError('unreadable', `${path} is not a regular file.`);
      const blob = blobs.get(locate(path));
      const bytes = blob && contents.get(blob.id);
      if (blob && !bytes)
        throw new CockpitError('too-large', `${path} is over the limit of ${MAX_BYTES / MEGABYTE} MB.`);
      return bytes && decodeText(bytes).text;
    },
    stamp: () => undefined,
  };
}

async function readTree(root: string, commit: string) {
  const blobs = new Map<string, { id: string; size: number }>();
  const folders = new Map<string, Entry[]>([['.', []]]);
  const linked: { path: string; id: string }[] = [];
  for (const line of splitNul(await git(root, ['ls-tree', '-r', '-t', '-l', '-z', '--full-tree', commit]))) {
    const tab = line.indexOf('\t');
    const [mode, type, id = '', size] = line.slice(0, tab).split(/ +/);
    const path = line.slice(tab + 1);
    folders.get(posix.dirname(path))?.push({ name: posix.basename(path), folder: type !== 'blob' });
    if (mode === '120000') linked.push({ path, id });
    else if (type === 'blob') blobs.set(path, { id, size: Number(size) });
    else folders.set(path, []);
  }
  const targets =
    linked.length > 0
      ? await readObjects(
          root,
          linked.map(({ id }) => id),
        )
      : [];
  return { blobs, folders, links: new Map(linked.map(({ path }, at) => [path, `${targets[at]?.content}`])) };
}

function followLinks(path: string, links: Map<string, string>, followed = 0): string {
  if (links.size === 0 || followed > MAX_LINKS) return path;
  const parts = path.split('/');
  for (let length = 1; length <= parts.length; length++) {
    const target = links.get(parts.slice(0, length).join('/'));
    if (target === undefined) continue;
    const next = posix.join(...parts.slice(0, length - 1), target, ...parts.slice(length));
    return followLinks(next.replace(/\/$/, ''), links, followed + 1);
  }
  return path;
}
