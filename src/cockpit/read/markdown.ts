import { fencedLines, splitLines } from '../base/lines';
import { wordsOf } from '../base/names';
import { readFrontMatter } from './front-matter';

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

export interface Section<Kind> extends Heading {
  kind: Kind | undefined;
}

const MAX_HEADING = 500;

export function outlineOf(text: string): Outline {
  const lines = splitLines(text);
  const hidden = fencedLines(lines);
  hideComments(lines, hidden);
  const matter = readFrontMatter(text);
  if (matter && matter.endLine <= lines.length) {
    const opening = lines.findIndex((line) => line.trim().startsWith('---'));
    hidden.fill(true, opening, matter.endLine);
  }
  const headings: Heading[] = [];
  const open: Heading[] = [];
  lines.forEach((line, at) => {
    const heading = hidden[at] ? undefined : headingAt(line.slice(0, MAX_HEADING), lines, at);
    if (!heading) return;
    const previous = headings.at(-1);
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

/** Every heading but the title, with the first kind whose pattern its words match. */
export function sectionsOf<Kind>(outline: Outline, kinds: [Kind, RegExp][]): Section<Kind>[] {
  return outline.headings
    .filter((heading) => heading !== outline.title)
    .map((heading) => ({ kind: kinds.find(([, pattern]) => pattern.test(heading.words))?.[0], ...heading }));
}

/** The positions of the lines that say something: not blank, hidden or a horizontal rule. */
export function contentLines({ lines, hidden }: Outline, start: number, end: number): number[] {
  const found: number[] = [];
  for (let at = start; at < end; at++) {
    const line = lines[at]?.trim();
    if (line && !hidden[at] && !isRule(line)) found.push(at);
  }
  return found;
}

/** Lines as written, less the blank lines and rules around them. */
export function textBetween({ lines }: Outline, start: number, end: number): string {
  const part = lines.slice(start, end);
  const says = (line: string) => line.trim() !== '' && !isRule(line.trim());
  return part.slice(Math.max(0, part.findIndex(says)), part.findLastIndex(says) + 1).join('\n');
}

/** Text without its emphasis, code marks and link targets. */
export function plain(text: string): string {
  return text
    .replace(/\[([^[\]]*)\]\([^()]*\)/g, '$1')
    .replace(/\*\*|~~|`/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}

function isRule(line: string): boolean {
  return /^[-*_][-*_ ]{2,}$/.test(line);
}

function headingAt(line: string, lines: string[], at: number): Heading | undefined {
  const marks = /^ {0,3}(#{1,6}(?=\s)|#{2,6}(?=[A-Za-z]))/.exec(line);
  const underlined = !marks && line.trim() !== '' && /^={3,}\s*$/.test(lines[at + 1] ?? '');
  if (!marks && !underlined) return undefined;
  const text = plain(line.slice(marks?.[0].length)).replace(/ #+$/, '');
  const words = wordsOf(text.replace(/\([^()]*\)/g, ''));
  const start = at + (underlined ? 2 : 1);
  return { text, words, level: marks?.[1]?.length ?? 1, at, start, ownEnd: lines.length, end: lines.length };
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
