// A world's files as one JSON value, in which git keeps line ends, modes, links, empty folders and a nested .git as they are.
import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { inflateSync } from 'node:zlib';

export const TREES = ['shop', 'linked'];

/** Above the highest process id of any system. */
const NO_PROCESS = 2 ** 31 - 1;

/** How a release knows a project's folder after a rename. */
function identityOf(folder) {
  const { ino, birthtimeNs } = fs.statSync(folder, { bigint: true });
  return `${ino}-${birthtimeNs}`;
}

/** What differs from one world to the next. A release names its state folders and journals by a hash of the path. */
function placeholders(base) {
  const hashes = TREES.flatMap((tree) => {
    const hash = createHash('sha256').update(path.join(base, tree)).digest('hex');
    return [24, 12].map((length) => [`<<${tree}:${length}>>`, hash.slice(0, length)]);
  });
  return [['<<base>>', base], ['<<shop:identity>>', identityOf(path.join(base, 'shop'))], ...hashes];
}

const replaceIn = (value, pairs) =>
  JSON.parse(pairs.reduce((text, [from, to]) => text.replaceAll(from, to), JSON.stringify(value)));

export const withPlaceholders = (value, base) =>
  replaceIn(
    value,
    placeholders(base).map((pair) => pair.reverse()),
  );
export const filledIn = (value, base) => replaceIn(value, placeholders(base));

/** A lock holds its process as JSON within a string, where each quote is escaped. */
const withoutProcesses = (text) =>
  text
    .replace(/("pid\\?": ?)\d+/g, `$1${NO_PROCESS}`)
    .replace(/("started\\?": ?\\?"[^"]*",\s*\\?"scope\\?": ?\\?")[^"\\]*/g, '$1another machine');

/** Unlike a recursive `readdirSync`, it follows no link. */
const namesUnder = (folder) =>
  fs
    .readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) => [
      entry.name,
      ...(entry.isDirectory() ? namesUnder(path.join(folder, entry.name)).map((name) => `${entry.name}/${name}`) : []),
    ]);

/** Everything under `folder` whose relative name is `wanted`. */
export function pack(folder, wanted) {
  const entries = {};
  for (const name of namesUnder(folder).filter(wanted).sort()) {
    const file = path.join(folder, name);
    const stats = fs.lstatSync(file);
    if (stats.isSymbolicLink()) {
      entries[name] = { link: fs.readlinkSync(file) };
      continue;
    }
    if (stats.isDirectory()) {
      if (fs.readdirSync(file).length === 0) entries[name] = { folder: true };
      continue;
    }
    const bytes = fs.readFileSync(file);
    const content =
      isUtf8(bytes) && !bytes.includes(0)
        ? { lines: withoutProcesses(bytes.toString()).split('\n') }
        : { base64: bytes.toString('base64') };
    entries[name] = { ...(stats.mode & 0o100 && { executable: true }), ...content };
  }
  return entries;
}

/** The text of binary files, git's compressed objects among them. No placeholder can stand in these. */
export const hiddenText = (files) =>
  Object.entries(files).flatMap(([name, { base64 }]) => {
    if (!base64) return [];
    const bytes = Buffer.from(base64, 'base64');
    return (/objects\/\w{2}\/\w{38}$/.test(name) ? inflateSync(bytes) : bytes).toString();
  });

/** The project's own files, to be compared byte for byte. */
export function workingFiles({ at }) {
  const entries = pack(at('shop'), (name) => !/^\.git(\/|$)/.test(name));
  return Object.fromEntries(Object.entries(entries).filter(([, { folder }]) => !folder));
}

/** Every file gets the time of the freeze, so that no heartbeat looks fresh. */
export function unpack({ files, frozenAt }, base) {
  fs.mkdirSync(path.join(base, 'shop'));
  for (const [name, { folder, link, lines, base64, executable }] of Object.entries(filledIn(files, base))) {
    const file = path.join(base, name);
    fs.mkdirSync(folder ? file : path.dirname(file), { recursive: true });
    if (link) fs.symlinkSync(link, file);
    if (folder || link) continue;
    fs.writeFileSync(file, lines?.join('\n') ?? Buffer.from(base64, 'base64'));
    fs.chmodSync(file, executable ? 0o755 : 0o644);
  }
  const time = new Date(frozenAt);
  for (const name of namesUnder(base)) fs.lutimesSync(path.join(base, name), time, time);
}
