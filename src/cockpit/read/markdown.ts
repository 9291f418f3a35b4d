import { type Heading, isRule, type Outline, readOutline } from '../../model/outline';
import { type FrontMatter, readFrontMatter } from './front-matter';

export interface Section<Kind> extends Heading {
  kind: Kind | undefined;
}

/** `matter` is the text's front matter, or false for a kind of text that has none. */
export function outlineOf(text: string, matter: FrontMatter | false | undefined = readFrontMatter(text)): Outline {
  return readOutline(text, matter || undefined);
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
