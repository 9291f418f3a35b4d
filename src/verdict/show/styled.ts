import { printable } from '../../model/text';

export type Tone = 'plain' | 'dim' | 'bold' | 'good' | 'bad' | 'warn' | 'link';

/** Text and its styling stay apart until the last moment, so the only escape sequences on screen are ours. */
export type Span = string | [Tone, string];
export type Line = Span[];

const CODES: Record<Tone, string> = {
  plain: '0',
  dim: '2',
  bold: '1',
  good: '1;32',
  bad: '1;31',
  warn: '1;33',
  link: '36',
};

export function paint(lines: Line[], colour: boolean): string {
  const paintSpan = (span: Span) => {
    const [tone, text] = typeof span === 'string' ? (['plain', span] as const) : span;
    const safe = printable(text).replaceAll('\n', ' ');
    return colour && tone !== 'plain' && safe ? `\x1b[${CODES[tone]}m${safe}\x1b[0m` : safe;
  };
  return lines.map((line) => line.map(paintSpan).join('').trimEnd()).join('\n');
}

/** Breaks text at spaces, keeping its own line breaks. */
export function wrap(text: string, width: number): string[] {
  return text.split(/\r?\n/).flatMap((paragraph) => {
    const rows: string[] = [];
    let start = 0;
    while (paragraph.length - start > width) {
      const space = paragraph.slice(start, start + width + 1).lastIndexOf(' ');
      // A word longer than the row, such as a path, stays whole so that it can be clicked or copied.
      const end = space > 0 ? start + space : paragraph.indexOf(' ', start + width);
      if (end < 0) break;
      rows.push(paragraph.slice(start, end));
      start = end + 1;
    }
    return [...rows, paragraph.slice(start)];
  });
}
