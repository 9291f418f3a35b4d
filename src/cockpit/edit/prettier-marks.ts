// Prettier changes words as well as layout: to it, __init__.py is **init**.py. So what we write in Markdown, which is
// mostly a person's or an agent's own text, is marked for Prettier to leave. That holds under any of its settings.

import { fencedLines, splitLines } from '../../model/lines';
import { IGNORE_END, IGNORE_START, isIgnoreMark } from '../../model/outline';
import { prettierLayout, USUAL_LAYOUT } from '../formatter/layout';
import { readFrontMatter } from '../read/front-matter';
import { outlineOf } from '../read/markdown';
import { lineEndOf, spliceLines } from './splice';

const IGNORE_KEY = '# prettier-ignore';
/** A key that no setting changes, as long as it fits on its line. */
const PLAIN_KEY = /^\w+: (?:[^\s"'[{]\S*|\[(?:[\w./-]+(?:, [\w./-]+)*)?\])(?: #.*\S)?$/;

/** A Markdown file after a change of ours, such that Prettier passes it if it passed the file before. */
export function markedForPrettier(root: string, file: string, before: string | undefined, after: string): string {
  if (after === before || !/\.md$/i.test(file)) return after;
  const layout = prettierLayout(root, file) ?? (after.includes(IGNORE_START) ? USUAL_LAYOUT : undefined);
  if (!layout) return after;
  const lineWidth = Math.min(layout.lineWidth, USUAL_LAYOUT.lineWidth);
  const marked = withKeysMarked(before ?? '', withBodyMarked(before ?? '', after), lineWidth);
  return before === undefined ? splitLines(marked).join(layout.crlf ? '\r\n' : '\n') : marked;
}

function withKeysMarked(before: string, after: string, lineWidth: number): string {
  const keysOf = (text: string) => {
    const lines = splitLines(text);
    return [...(readFrontMatter(text)?.fields.values() ?? [])].map(({ line, endLine }) => ({
      at: line - 1,
      written: lines.slice(line - 1, endLine).join('\n'),
      isMarked: lines[line - 2]?.trim() === IGNORE_KEY,
    }));
  };
  const unchanged = new Set(keysOf(before).map(({ written }) => written));
  const isPlain = (written: string) =>
    PLAIN_KEY.test(written) && (written.length <= lineWidth || /^\w+: [^[\s]+$/.test(written));
  return keysOf(after)
    .filter(({ written, isMarked }) => !isMarked && !unchanged.has(written) && !isPlain(written))
    .reduceRight((text, { at }) => spliceLines(text, at, 0, [IGNORE_KEY]), after);
}

/** Marks all from the heading above the first change to the end, so that later changes need no further marks. */
function withBodyMarked(before: string, after: string): string {
  const [old, body] = [bodyOf(before), bodyOf(after)];
  if (old.lines.join('\n') === body.lines.join('\n')) return after;
  const from = startOfMarks(old.lines, body.lines);
  const fenced = fencedLines(body.lines);
  const isMark = (at: number) => !fenced[at] && isIgnoreMark(body.lines[at] ?? '');
  // A mark takes one of the blank lines around it along.
  const goes = (at: number) => isMark(at) || (isMark(at - 1) && !body.lines[at] && !body.lines[at - 2]);
  const rest = trimmed(body.lines.filter((_, at) => at >= from && !goes(at)));
  const above = trimmed(splitLines(after).slice(0, body.at + from));
  const lines = [...above, ...(above.length > 0 ? [''] : []), IGNORE_START, '', ...rest, '', IGNORE_END, ''];
  return lines.join(lineEndOf(after));
}

function startOfMarks(old: string[], lines: string[]): number {
  const changed = lines.findIndex((line, at) => line !== old[at] && (line.trim() !== '' || at < old.length));
  const first = changed < 0 ? lines.length : changed;
  const { headings } = outlineOf(lines.join('\n'));
  const heading = headings.findLast(({ at }) => at <= first && /^#+ /.test(lines[at] ?? '') && !lines[at - 1])?.at ?? 0;
  const fenced = fencedLines(lines);
  const above = (mark: string) => lines.findLastIndex((line, at) => at < heading && !fenced[at] && line === mark);
  const [start, end] = [above(IGNORE_START), above(IGNORE_END)];
  // Marks that reached to the end of the file are moved, and not doubled. Others are the user's.
  return start >= 0 && (end < start || end === old.length - 1) ? start : heading;
}

function bodyOf(text: string): { at: number; lines: string[] } {
  const all = splitLines(text);
  const start = readFrontMatter(text)?.endLine ?? 0;
  const at = all.findIndex((line, index) => index >= start && line.trim() !== '');
  return at < 0 ? { at: all.length, lines: [] } : { at, lines: trimmed(all.slice(at)) };
}

function trimmed(lines: string[]): string[] {
  const says = (line: string) => line.trim() !== '';
  return lines.slice(Math.max(0, lines.findIndex(says)), lines.findLastIndex(says) + 1);
}
