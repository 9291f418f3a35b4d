import type { LineRange } from '../../model/subject';

const KEYWORDS = /\b(?:else|end|try|finally|return|break|continue|pass|do|done|fi|then|const|let|var|if)\b/g;

/** Where a quote stands in a file: the occurrence nearest to the cited lines. */
export function findQuote(quote: string, lines: string[], cited: LineRange): LineRange | undefined {
  const squeezed = lines.map(squeeze);
  const text = squeezed.join('');
  const lineAt = new Uint32Array(text.length);
  let offset = 0;
  for (const [index, line] of squeezed.entries()) {
    lineAt.fill(index + 1, offset, offset + line.length);
    offset += line.length;
  }
  for (const wanted of readingsOf(quote)) {
    let best: LineRange | undefined;
    for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + wanted.length)) {
      const found = { start: lineAt[at] ?? 0, end: lineAt[at + wanted.length - 1] ?? 0 };
      if (!best || distance(found, cited) < distance(best, cited)) best = found;
      if (found.start > cited.end) break;
    }
    if (best) return best;
  }
  return undefined;
}

/** The ways to read a quote, without white space. Text that could stand anywhere, like a lone brace, has none. */
export function readingsOf(quote: string): string[] {
  const lines = quote.split('\n');
  const side = (other: string) =>
    lines.filter((line) => !line.startsWith(other)).map((line) => line.replace(/^[+-]/, ''));
  const readings = [
    lines,
    side('-'),
    side('+'),
    lines.map((line) => line.replace(/^\s{0,8}(?:[+-]|\d{1,7} ?[:|→\t])/, '')),
    [quote.trim().replace(/^(?:\.{3}|…)|(?:\.{3}|…)$/g, '')],
    [quote.trim().replace(/^["“']|["”']$/g, '')],
  ].map((reading) => reading.join('\n'));
  return [...new Set(readings.filter(isDistinctive).map(squeeze))];
}

/** How many lines lie between two ranges; 0 when they overlap. */
export function distance(a: LineRange, b: LineRange): number {
  return Math.max(0, a.start - b.end, b.start - a.end);
}

function isDistinctive(code: string): boolean {
  const substance = squeeze(code.replace(KEYWORDS, '')).replace(/[{}()[\];,]/g, '');
  return /[\p{L}\p{N}]/u.test(substance) && (substance.length >= 3 || squeeze(code).length >= 7);
}

const squeeze = (text: string) => text.replace(/\s+/g, '');
