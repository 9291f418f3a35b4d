// A world's files as one JSON value, in which git keeps line ends, modes, empty folders and a nested .git as they are.
import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

export const TREES = ['shop', 'linked'];

/** Above the highest process id of any system. */
const NO_PROCESS = 2 ** 31 - 1;

/** What differs from one world to the next. A release names its state folders and journals by a hash of the path. */
function placeholders(base) {
  const hashes = TREES.flatMap((tree) => {
    const hash = createHash('sha256').update(path.join(base, tree)).digest('hex');
    return [24, 12].map((length) => [`<<${tree}:${length}>>`, hash.slice(0, length)]);
  });
  return [['<<base>>', base], ...hashes];
}

const replaceIn = (value, pairs) =>
  JSON.parse(pairs.reduce((text, [from, to]) => text.replaceAll(from, to), JSON.stringify(value)));

export const withPlaceholders = (value, base) =>
  replaceIn(
    value,
    placeholders(base).map((pair) => pair.reverse()),
  );
export const filledIn = (value, base) => replaceIn(value, placeholders(base));

const withoutProcesses = (text) =>
  text
    .replace(/("pid": ?)\d+/g, `$1${NO_PROCESS}`)
    .replace(/("started": ?"[^"]*",\s*"scope": ?)"[^"]*"/g, '$1"another machine"');

/** Everything under `folder` whose relative name is `wanted`. */
export function pack(folder, wanted) {
  const entries = {};
  for (const name of fs.readdirSync(folder, { recursive: true }).filter(wanted).sort()) {
    const file = path.join(folder, name);
    const stats = fs.statSync(file);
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

/** The project's own files, to be compared byte for byte. */
export function workingFiles({ at }) {
  const entries = pack(at('shop'), (name) => !/^\.git(\/|$)/.test(name));
  return Object.fromEntries(Object.entries(entries).filter(([, { folder }]) => !folder));
}

/** Every file gets the time of the freeze, so that no heartbeat looks fresh. */
export function unpack({ files, frozenAt }, base) {
  for (const [name, { folder, lines, base64, executable }] of Object.entries(filledIn(files, base))) {
    const file = path.join(base, name);
    fs.mkdirSync(folder ? file : path.dirname(file), { recursive: true });
    if (folder) continue;
    fs.writeFileSync(file, lines?.join('\n') ?? Buffer.from(base64, 'base64'));
    fs.chmodSync(file, executable ? 0o755 : 0o644);
  }
  const time = new Date(frozenAt);
  for (const name of fs.readdirSync(base, { recursive: true })) fs.lutimesSync(path.join(base, name), time, time);
}
