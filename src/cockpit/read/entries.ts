import { type Outline, plain } from '../../model/outline';
import { wordsOf } from '../../model/text';
import { isFiller } from '../base/names';
import { contentLines } from './markdown';

/** A table row, or a list item with the lines that continue it. */
export interface Entry {
  at: number;
  end: number;
  /** As written. A list item has one. */
  cells: string[];
  table?: Table | undefined;
}

export interface Table {
  /** The words of each header cell. */
  columns: string[];
  /** The position of the line under the header. */
  rulerAt: number;
}

export const LIST_MARKER = /^\s*(?:[-*+•]|\d{1,9}[.)])\s+/;

export function entriesIn(outline: Outline, start: number, end: number): { entries: Entry[]; tables: Table[] } {
  const entries: Entry[] = [];
  const tables: Table[] = [];
  let table: Table | undefined;
  let margin: number | undefined;
  for (const at of contentLines(outline, start, end)) {
    const line = outline.lines[at] ?? '';
    const last = entries.at(-1);
    const marker = LIST_MARKER.exec(line)?.[0];
    const indent = line.length - line.trimStart().length;
    if (at === table?.rulerAt) continue;
    if (line.includes('|') && isRuler(outline.lines[at + 1] ?? '')) {
      table = { columns: cellsOf(line).map(wordsOf), rulerAt: at + 1 };
      tables.push(table);
    } else if (table && (line[indent] === '|' || (!marker && line.includes('|') && outline.lines[at - 1]?.trim()))) {
      entries.push({ at, end: at + 1, cells: cellsOf(line), table });
    } else if (marker && indent <= (margin ?? indent) + 1) {
      margin = indent;
      entries.push({ at, end: at + 1, cells: [line.slice(marker.length)] });
    } else if (last && !last.table && (last.end === at || indent > (margin ?? 0))) {
      last.cells[0] += ` ${line.trim()}`;
      last.end = at + 1;
    }
  }
  return { entries, tables };
}

/** Whether a cell only says that there is nothing: a dash, "_(none)_", an italic remark in parentheses. */
export function isEmptyCell(cell: string): boolean {
  return isFiller(plain(cell).replace(/^[_*(]{1,3}|[_*).]{1,4}$/g, '')) || /^[_*]\(.*\)[_*]$/.test(cell.trim());
}

export const CELL_BORDER = /(?<!\\)\|/;

function cellsOf(line: string): string[] {
  const inner = line.trim().replace(/^\||(?<!\\)\|$/g, '');
  return inner.split(CELL_BORDER).map((cell) => cell.trim().replaceAll('\\|', '|'));
}

function isRuler(line: string): boolean {
  return line.includes('|') && line.includes('-') && !/[^\s|:-]/.test(line);
}
