// The changed source files of a workspace, and breaking them there.

import { lstatSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { TriedLine } from '../../evidence/experiments/lines';
import type { Break } from '../../evidence/syntax/breaks';
import { breakableIn, withBreaks } from '../../evidence/syntax/mutants';
import { parse, withComment } from '../../evidence/syntax/parse';
import type { DecodedText } from '../../files/decode';
import { decodeText, encodeText } from '../../files/decode';
import { isDirect } from '../../files/paths';
import { compareTrees } from '../../git/listings';
import type { GitPlace } from '../../git/objects';
import { patchBetween } from '../../git/objects';
import { patchSections } from '../../git/patch';

export interface Source {
  path: string;
  original: Buffer;
  decoded: DecodedText;
  lines: string[];
  mode: number;
}

/** A line that can be broken. */
export interface Candidate extends TriedLine {
  source: Source;
  /** Its mutant is the first. One that shows nothing gives way to the next. */
  breaks: Break[];
}

/** The lines of `after` that `before` lacks, by file. Indenting a line, or moving its file, does not change it. */
export async function changedLines(
  checkout: GitPlace,
  before: string,
  after: string,
): Promise<Map<string, Set<number>>> {
  const [changes, patch] = await Promise.all([
    compareTrees(checkout.cwd, [before, after], { env: checkout.env, renames: true }),
    patchBetween(checkout, [before, after], ['-M', '-U0', '--ignore-space-change', '--full-index']),
  ]);
  const byBlob = patchSections(patch.toString()).map((section) => {
    const hunks = [...section.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))? @@/gm)];
    const lines = hunks.flatMap(([, start, length = 1]) =>
      Array.from({ length: +length }, (_, at) => Number(start) + at),
    );
    return [/^index (\w+\.\.\w+)/m.exec(section)?.[1]?.replace(/^0+\./, '.'), new Set(lines)] as const;
  });
  const found = new Map(byBlob);
  return new Map(
    changes.map((each) => [each.path, found.get(`${each.before?.id ?? ''}..${each.after?.id}`) ?? new Set()]),
  );
}

/** Undefined for a file that does not parse. */
export async function candidatesIn(folder: string, path: string, lines: Set<number>): Promise<Candidate[] | undefined> {
  const stats = isDirect(folder, path) ? lstatSync(join(folder, path), { throwIfNoEntry: false }) : undefined;
  if (!stats?.isFile() || lines.size === 0) return [];
  const original = readFileSync(join(folder, path));
  const decoded = decodeText(original);
  const file = await parse(path, decoded.text);
  const source = { path, original, decoded, lines: decoded.text.split('\n'), mode: stats.mode };
  return file && breakableIn(file, lines).map((each) => ({ ...each, file: path, result: 'not-tried', source }));
}

/** Taken in this order, any first part is spread over the files, and over each one's length. */
export function spread(files: Candidate[][]): Candidate[] {
  const GOLDEN = (Math.sqrt(5) - 1) / 2;
  const mixed = files.map((candidates) =>
    candidates
      .map((candidate, at) => ({ candidate, key: (at * GOLDEN) % 1 }))
      .sort((one, other) => one.key - other.key),
  );
  const turns = mixed.flatMap((candidates) => candidates.map(({ candidate }, turn) => ({ candidate, turn })));
  return turns.sort((one, other) => one.turn - other.turn).map(({ candidate }) => candidate);
}

/** Keeps the workspace's files as they were, but for what is shown last. */
export class Breakage {
  private shown: Source[] = [];
  /** The full paths of all that it has written. */
  readonly touched = new Set<string>();

  constructor(private readonly folder: string) {}

  /** Each broken line stays in the file as a comment, so a test that only searches the source catches nothing. */
  show(candidates: Candidate[], areBroken = true): void {
    const sources = [...new Set(candidates.map(({ source }) => source))];
    for (const source of this.shown) if (!sources.includes(source)) this.write(source, source.original);
    this.shown = sources;
    for (const source of sources) {
      const own = candidates.filter((candidate) => candidate.source === source);
      const breaks = own.flatMap((candidate) => (areBroken && candidate.breaks[0]) || []);
      const { text, encoding } = source.decoded;
      const lines = own.map(({ line }) => source.lines[line - 1] ?? '');
      this.write(source, encodeText({ text: withComment(source.path, withBreaks(text, breaks), lines), encoding }));
    }
  }

  /** The tests may have put a link in its place, which must not lead our writing out of the workspace. */
  private write({ path, mode }: Source, bytes: Buffer): void {
    if (!isDirect(this.folder, posix.dirname(path)))
      throw new Error(`the tests replaced the folder of ${path} with a link`);
    const file = join(this.folder, path);
    rmSync(file, { force: true });
    writeFileSync(file, bytes, { flag: 'wx', mode });
    this.touched.add(file);
  }
}
