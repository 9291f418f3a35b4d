import { splitLines } from '../../model/lines';
import type { Heading } from '../../model/outline';
import { contentLines, outlineOf } from '../read/markdown';

export function lineEndOf(text: string): string {
  return /\r\n|\n|\r/.exec(text)?.[0] ?? '\n';
}

/** Our own wording, with plain dashes and dots for a page that may be saved as Latin-1, which has no others. */
export function fitFor(page: string, ours: string): string {
  const mayBeLatin1 = /[\u0080-\u00ff]/.test(page) && !/[\u0100-\uffff]/.test(page);
  return mayBeLatin1 ? ours.replaceAll('—', '-').replaceAll('…', '...').replace(/[“”]/g, '"') : ours;
}

/** Replaces `remove` lines from position `at`. Every other line keeps its bytes, its own line end included. */
export function spliceLines(text: string, at: number, remove: number, added: string[]): string {
  const lines = text.match(/[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+/g) ?? [];
  const end = /[\r\n]*$/.exec(lines[at]?.slice(-2) ?? '')?.[0] || lineEndOf(text);
  const head = lines.slice(0, at).join('');
  const joint = head && added.length > 0 && !/[\r\n]/.test(head.slice(-1)) ? end : '';
  const middle = added.flatMap(splitLines).map((line) => line + end);
  return head + joint + middle.join('') + lines.slice(at + remove).join('');
}

export function appendBlock(text: string, block: string): string {
  const lines = splitLines(text);
  const endsBlank = lines.slice(-2).every((line) => !line.trim());
  return spliceLines(text, lines.length, 0, endsBlank ? [block] : ['', block]);
}

/** Replaces what a section says. Its heading, subsections, comments, code blocks and closing rule stay. */
export function replaceBody(text: string, { start, ownEnd }: Heading, body: string): string {
  const outline = outlineOf(text);
  const said = contentLines(outline, start, ownEnd);
  const [first, last] = [said[0], said.at(-1)];
  if (first === undefined || last === undefined) {
    return spliceLines(text, start, 0, outline.lines[start]?.trim() ? ['', body, ''] : ['', body]);
  }
  const kept = outline.lines.filter((_, at) => at > first && at < last && outline.hidden[at]);
  return spliceLines(text, first, last + 1 - first, [body, ...kept]);
}
