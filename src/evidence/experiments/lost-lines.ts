// Which lines of tests a change took out or altered. Imports, comments, layout and a line's place do not count.

import { isProgramText } from '../../model/file-kinds';
import { withoutComments } from './comments';
import { sideOf } from './sides';
import { splitRust } from './sides-rust';

export interface TestLine {
  path: string;
  text: string;
}

interface Versions {
  path: string;
  before: string;
  after: string;
}

const IMPORTS = [
  /^import\b(?:\s*\([^()]*\)|[^\n{;]*\{[^{}]*\}[^\n;]*|[^\n;]*)/,
  /^from \S+ import (?:\([^()]*\)|[^\n;]*)/,
  /^(?:const|let|var) (?:\{[^{}]*\}|\w+) = require\([^()]*\)[.\w]*(?=;|\s*$)/,
  /^(?:use [\w:{},*\s\\]+;|using [\w. ]+;|require(?:_relative)? ['"].*|#include .*)/,
];
const IMPORT = new RegExp(String.raw`^[ \t]*(?:${IMPORTS.map(({ source }) => source.slice(1)).join('|')})`, 'gm');
const CONFLICT_MARKER = /^[<>|]{7} /;
const TOKEN = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\p{L}\p{N}_]+|[^\s,;]/gu;
const SAYS_SOMETHING = /[\p{L}\p{N}"]/u;

export const mayHoldTests = (path: string): boolean => sideOf(path) === 'test' || path.endsWith('.rs');

/** The lines of `before` that are neither in their own file's `after` nor among what the other files gained. */
export function lostLines(files: Versions[]): TestLine[] {
  const pools = files.map(({ path, after }) => new Pool(linesOf(path, after)));
  const missing = files.map(({ path, before }, at) => pools[at]?.take(linesOf(path, before)) ?? []);
  return files.flatMap(({ path }, at) =>
    pools.reduce((rest, pool) => pool.take(rest), missing[at] ?? []).map((text) => ({ path, text })),
  );
}

/** Those of the lines that a file lost earlier which it has not gained again. */
export function stillLost(lost: string[], { path, before, after }: Versions): string[] {
  const pool = new Pool(linesOf(path, after));
  pool.take(linesOf(path, before));
  return pool.take(lost);
}

function linesOf(path: string, text: string): string[] {
  if (text.includes('\0')) return [];
  const tests = sideOf(path) === 'test' ? text : (splitRust(text)?.tests ?? text.slice(startOfRustTests(text)));
  return (isProgramText(path) ? withoutComments(path, tests).replace(IMPORT, '') : tests)
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line && !CONFLICT_MARKER.test(line));
}

const startOfRustTests = (text: string) => /#\[(?:cfg\(test|test\b)/.exec(text)?.index ?? text.length;

/** A line as any formatter would leave it. */
function gistOf(line: string): string {
  const tokens = line.replace(/\((\w+)\) ?=>/g, '$1 =>').match(TOKEN) ?? [];
  return tokens.map((token) => `${token.replace(/\\?['"]/g, '"')}\0`).join('');
}

/** A file's lines, each of which can stand for earlier lines once. A formatter may have joined or broken them. */
class Pool {
  private readonly text: string;
  /** Where each line starts in `text`, and where the last one ends. */
  private readonly borders = new Set([0]);
  private readonly taken = new Set<number>();

  constructor(lines: string[]) {
    let text = '';
    for (const line of lines) {
      text += gistOf(line);
      this.borders.add(text.length);
    }
    this.text = text;
  }

  /** Answers with the lines that it does not hold. */
  take(lines: string[]): string[] {
    const gists = lines.map(gistOf);
    const missing: string[] = [];
    for (let at = 0, from = 0; at < lines.length; ) {
      const says = SAYS_SOMETHING.test(gists[at] ?? '');
      const found = says ? (this.find(gists, at, from) ?? this.find(gists, at, 0)) : this.match(gists, at, from);
      if (!found && says) missing.push(lines[at] ?? '');
      [at, from] = found ?? [at + 1, from];
    }
    return missing;
  }

  private find(gists: string[], at: number, from: number) {
    const first = gists[at] ?? '';
    for (let start = this.text.indexOf(first, from); start >= 0; start = this.text.indexOf(first, start + 1)) {
      const found = this.match(gists, at, start);
      if (found) return found;
    }
    return undefined;
  }

  /** The fewest lines from `at` that make up whole lines here. Answers with where both go on. */
  private match(gists: string[], at: number, start: number): [at: number, from: number] | undefined {
    if (!gists[at] || !this.borders.has(start) || this.taken.has(start)) return undefined;
    for (let next = at, end = start; next < gists.length; next++) {
      const gist = gists[next] ?? '';
      if (!this.text.startsWith(gist, end)) break;
      end += gist.length;
      if (!this.borders.has(end)) continue;
      this.taken.add(start);
      return [next + 1, end];
    }
    return undefined;
  }
}
