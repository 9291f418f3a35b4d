import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { runGit } from './git';
import { save } from './run-folder';

/** Longer than any marker that the file itself would hold. */
const MARKER_SIZE = 61;
const marker = (sign: string) => `^[${sign}]{${MARKER_SIZE}}.*\\r?\\n`;
const CONFLICT = new RegExp(`${marker('<')}([^]*?)${marker('|')}([^]*?)${marker('=')}([^]*?)${marker('>')}`, 'gm');

type Versions = Record<'ours' | 'base' | 'theirs', Buffer>;
/** Settles one collision, given its three sides. Undefined when it cannot. */
type Settle = (ours: string, base: string, theirs: string) => Promise<string | undefined>;

/**
 * `ours` with the change from `base` to `theirs` made in it too, or undefined when the two collide. What both only add,
 * be that lines at one place or words in one line, can be kept side by side.
 */
export function mergeFile(
  folder: string,
  versions: Versions,
  keepsBothAdditions: boolean,
): Promise<Buffer | undefined> {
  return merge(folder, versions, async (ours, base, theirs) => {
    if (!keepsBothAdditions) return undefined;
    return base === '' ? ours + theirs : mergeWords(folder, ours, base, theirs);
  });
}

async function mergeWords(folder: string, ours: string, base: string, theirs: string): Promise<string | undefined> {
  const wordsOf = (text: string): string[] => text.match(/[\w$\x80-\xff]+|[\s\S]/g) ?? [];
  const onlyAdds = (text: string) => {
    const wanted = wordsOf(base);
    return wordsOf(text).reduce((at, word) => at + Number(word === wanted[at]), 0) === wanted.length;
  };
  if (!onlyAdds(ours) || !onlyAdds(theirs)) return undefined;
  const spread = (text: string) =>
    Buffer.from(
      wordsOf(text)
        .map((word) => `${JSON.stringify(word)}\n`)
        .join(''),
    );
  const merged = await merge(
    folder,
    { ours: spread(ours), base: spread(base), theirs: spread(theirs) },
    async (a, was, b) => {
      if (was !== '') return undefined;
      return a.includes(b) ? a : b.includes(a) ? b : a + b;
    },
  );
  const words = merged
    ?.toString()
    .trimEnd()
    .split('\n')
    .map((line): string => JSON.parse(line));
  // A name that both add, and that now stands twice, would be declared twice.
  const times = (all: string[], word: string) => all.filter((each) => each === word).length;
  const isDoubled = (word: string) =>
    /\w/.test(word) &&
    !wordsOf(base).includes(word) &&
    times(words ?? [], word) > Math.max(times(wordsOf(ours), word), times(wordsOf(theirs), word));
  return words && ![...new Set(words)].some(isDoubled) ? words.join('') : undefined;
}

async function merge(folder: string, versions: Versions, settle: Settle): Promise<Buffer | undefined> {
  const drafts = mkdtempSync(join(folder, 'merge-'));
  try {
    for (const [name, bytes] of Object.entries(versions)) save(join(drafts, name), bytes);
    const args = ['merge-file', '--stdout', '--diff3', `--marker-size=${MARKER_SIZE}`, 'ours', 'base', 'theirs'];
    const { exitCode, stdout } = await runGit(drafts, args);
    if (exitCode === 0) return stdout;
    const marked = stdout.toString('latin1');
    const settled: (string | undefined)[] = [];
    for (const [, ours = '', base = '', theirs = ''] of marked.matchAll(CONFLICT))
      settled.push(await settle(ours, base, theirs));
    if (settled.length === 0 || settled.includes(undefined)) return undefined;
    return Buffer.from(
      marked.replace(CONFLICT, () => settled.shift() ?? ''),
      'latin1',
    );
  } finally {
    rmSync(drafts, { recursive: true, force: true });
  }
}
