import { localDay } from '../base/dates';
import type { Cockpit } from '../base/model';
import { CELL_BORDER, LIST_MARKER } from '../read/entries';
import { outlineOf } from '../read/markdown';
import { theirPieces, wordsIn } from './own-words';
import { appendBlock } from './splice';

/** A paragraph, a table row, or a list item with what is nested in it. */
interface Passage {
  heading: string;
  lines: string[];
}

const RANK = /^\|\s*\d{1,3}\s*(?=\|)|^\s*\d{1,3}[.)](?= )/;

/**
 * Every rewrite of now.md or roadmap.md goes through here. A passage that it took out is quoted at the end of the page,
 * unless we wrote it, or its words stand in what the rewrite put in.
 */
export function keepingWords(cockpit: Cockpit, rewrite: (page: string) => string, day = localDay()) {
  return (before: string): string => {
    const after = rewrite(before);
    if (after === before) return after;
    const [old, now] = [passagesOf(before), passagesOf(after)];
    const added = wordsIn(
      without(now, old)
        .flatMap(({ lines }) => lines.map((line) => line.replace(RANK, '')))
        .join('\n'),
    );
    const isLost = (piece: string) => !added.includes(wordsIn(piece));
    const lost = without(old, now).filter(({ lines }) => theirPieces(cockpit, cellsOf(lines)).some(isLost));
    return withoutEmptyTable(lost.length > 0 ? withPrior(after, `Prior, until ${day}`, lost) : after);
  };
}

/** Our own header for Next, once its last row has gone. */
function withoutEmptyTable(page: string): string {
  return page.replace(
    /^(?:<!-- prettier-ignore -->\r?\n)?\| # \| Item \| Prompt \| Status \|\r?\n\|(?:---\|){4}(\r?\n)(?![ \t]*\S)/m,
    '- _(none)_$1',
  );
}

function passagesOf(page: string): Passage[] {
  const { lines, headings } = outlineOf(page);
  const headingAt = new Map(headings.map(({ at, text }) => [at, text]));
  const passages: Passage[] = [];
  let heading = '';
  let end = 0;
  for (const [at, line] of lines.entries()) {
    if (!line.trim()) continue;
    const last = passages.at(-1);
    const isAlone = (place: number) => headingAt.has(place) || /^\s*\|/.test(lines[place] ?? '');
    const goesOn = /^\s{2}|^\t/.test(line) || (at === end && !LIST_MARKER.test(line));
    heading = headingAt.get(at) ?? heading;
    if (last && goesOn && !isAlone(at) && !isAlone(end - 1)) last.lines.push(...lines.slice(end, at + 1));
    else passages.push({ heading, lines: [line] });
    end = at + 1;
  }
  return passages;
}

/** A row is the same row under another number. */
function without(passages: Passage[], others: Passage[]): Passage[] {
  const gist = ({ lines }: Passage) => lines.join('\n').replace(RANK, '');
  const known = new Set(others.map(gist));
  return passages.filter((passage) => !known.has(gist(passage)));
}

function cellsOf(lines: string[]): string[] {
  return lines.flatMap((line) => line.replace(LIST_MARKER, '').split(CELL_BORDER));
}

export function withPrior(page: string, title: string, lost: Passage[]): string {
  const blocks = lost.flatMap(({ heading, lines }, at) => [
    ...(heading && heading !== lost[at - 1]?.heading ? [`${heading}:`] : []),
    lines.map((line) => `> ${line}`.trimEnd()).join('\n'),
  ]);
  const isOpen = outlineOf(page).headings.at(-1)?.text === title;
  return appendBlock(page, [...(isOpen ? [] : [`## ${title}`]), ...blocks].join('\n\n'));
}
