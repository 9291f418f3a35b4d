import { fencedLines, splitLines } from './lines';
import { wordsOf } from './text';

/** A Markdown file's outline. Positions are indexes into `lines`, and ranges exclude their end. */
export interface Outline {
  lines: string[];
  /** True for front matter, fenced code and comments. */
  hidden: boolean[];
  headings: Heading[];
  /** The first heading, when it is the only one of level 1. */
  title?: Heading | undefined;
}

export interface Heading {
  text: string;
  /** Its words, without any remark in parentheses. */
  words: string;
  level: number;
  at: number;
  start: number;
  /** Where the next heading starts. */
  ownEnd: number;
  /** Where the next heading that is not beneath it starts. */
  end: number;
}

export const IGNORE_START = '<!-- prettier-ignore-start -->';
export const IGNORE_END = '<!-- prettier-ignore-end -->';

const MAX_HEADING = 500;
const MARKS = /^ {0,3}(?:#{1,6}(?=\s)|#{2,6}(?=[A-Za-z]))/;
// Code, a quote, a list item, a table row, a key with its value, or a sentence.
const NO_HEADING = /^(?: {4}|\t| *(?:[>|<]|[-*+•] |[a-z_]+: ))|[^.]\.\s*$/;

/** `matter` gives the numbers of the front matter's first and last lines. */
export function readOutline(text: string, matter?: { line: number; endLine: number }): Outline {
  const lines = splitLines(text);
  const hidden = fencedLines(lines);
  // Marks for Prettier belong to no section's text.
  lines.forEach((line, at) => {
    if (!hidden[at] && isIgnoreMark(line)) lines[at] = '';
  });
  hideComments(lines, hidden);
  if (matter && matter.endLine <= lines.length) hidden.fill(true, matter.line - 1, matter.endLine);
  const headings: Heading[] = [];
  const open: Heading[] = [];
  lines.forEach((line, at) => {
    const previous = headings.at(-1);
    if (hidden[at] || at < (previous?.start ?? 0)) return;
    const heading = headingAt(line.slice(0, MAX_HEADING), { lines, hidden, headings }, at);
    if (!heading) return;
    if (previous) previous.ownEnd = at;
    for (let last = open.at(-1); last && last.level >= heading.level; last = open.at(-1)) {
      last.end = at;
      open.pop();
    }
    headings.push(heading);
    open.push(heading);
  });
  const [first] = headings;
  return { lines, hidden, headings, title: first?.level === 1 && first.end === lines.length ? first : undefined };
}

/** Text without its emphasis, code marks and link targets. */
export function plain(text: string): string {
  return text
    .replace(/\[([^[\]]*)\]\([^()]*\)/g, '$1')
    .replace(/\*\*|~~|`/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}

export function isIgnoreMark(line: string): boolean {
  return line === IGNORE_START || line === IGNORE_END;
}

export function isRule(line: string): boolean {
  return /^[-*_][-*_ ]{2,}$/.test(line);
}

function headingAt(line: string, outline: Outline, at: number): Heading | undefined {
  const { lines } = outline;
  const marks = MARKS.exec(line);
  const level = marks ? marks[0].trim().length : underlinedLevel(line, outline, at);
  if (!level) return undefined;
  const text = plain(line.slice(marks?.[0].length)).replace(/ #+$/, '');
  const words = wordsOf(text.replace(/\([^()]*\)/g, ''));
  return { text, words, level, at, start: at + (marks ? 1 : 2), ownEnd: lines.length, end: lines.length };
}

/** Dashes under a line make it a heading, except where people type them as a rule that ends a section. */
function underlinedLevel(line: string, { lines, hidden, headings }: Outline, at: number): 1 | 2 | undefined {
  const under = lines[at + 1] ?? '';
  if (!line.trim() || hidden[at + 1]) return undefined;
  if (/^={3,}\s*$/.test(under)) return 1;
  if (!/^ {0,3}-{2,}\s*$/.test(under) || NO_HEADING.test(line) || isRule(line.trim())) return undefined;
  if (/^\s*\d+[.)] /.test(line) && under.trim().length <= 3) return undefined;
  const previous = headings.at(-1);
  const startsParagraph = !lines[at - 1]?.trim() || hidden[at - 1] || previous?.start === at;
  if (!previous || previous.level === 1) return startsParagraph ? 2 : undefined;
  if (previous.start === previous.at + 2) return 2;
  let next = at + 2;
  while (lines[next]?.trim() === '') next++;
  const endsSection = next >= lines.length || (MARKS.exec(lines[next] ?? '')?.[0].trim().length ?? 7) <= previous.level;
  return startsParagraph && !endsSection ? 2 : undefined;
}

function hideComments(lines: string[], hidden: boolean[]): void {
  let start: number | undefined;
  lines.forEach((line, at) => {
    if (start === undefined && !hidden[at] && line.trimStart().startsWith('<!--')) start = at;
    if (start === undefined || !line.includes('-->')) return;
    hidden.fill(true, start, at + 1);
    start = undefined;
  });
}
