import { splitLines } from '../../model/lines';
import { oneLine } from '../../model/text';
import type { Row } from '../base/model';
import { CELL_BORDER, type Entry, entriesIn } from '../read/entries';
import { contentLines, outlineOf } from '../read/markdown';
import { COLUMNS, type RoadmapPart, roadmapSections, rowOf } from '../read/roadmap';
import { appendBlock, fitFor, spliceLines } from './splice';

/** A row's values by column. Those that a table has no column for are left out. */
export type Cells = Partial<Record<keyof typeof COLUMNS, string>> & { title: string };

export function dropRows(text: string, part: RoadmapPart, matches: (row: Row) => boolean): string {
  const doomed = partOf(text, part).rows.filter(({ row }) => row && matches(row));
  const rest = doomed.reduceRight((result, { entry: { at, end } }) => {
    // A list's last item takes one of the blank lines around it along.
    const lines = splitLines(result);
    return spliceLines(result, at, end - at + Number(lines[at - 1] === '' && lines[end] === ''), []);
  }, text);
  return doomed.length > 0 ? renumber(rest, part) : text;
}

/** Sets some cells of the first table row that matches. Undefined when there is none. */
export function updateRow(text: string, part: RoadmapPart, matches: (row: Row) => boolean, cells: Partial<Cells>) {
  const { rows, outline } = partOf(text, part);
  const entry = rows.find(({ row }) => row && matches(row))?.entry;
  if (!entry?.table) return entry && text;
  const line = entry.table.columns.reduce(
    (result, column, at) => withCell(result, at, cellFor(column, cells)),
    outline.lines[entry.at] ?? '',
  );
  return spliceLines(text, entry.at, 1, [line]);
}

export interface NewRow {
  cells: Cells;
  /** The row as a list item, for a section without a table. */
  item: string;
  first?: boolean;
  /** The section to add when the roadmap has none for this part. Without it, such a roadmap stays as it is. */
  heading?: string;
}

export function addRow(
  text: string,
  part: RoadmapPart,
  { cells, item, first, heading }: NewRow,
  more: NewRow[] = [],
): string {
  const { outline, section, rows, table } = partOf(text, part);
  const bullet = oneLine(item, 4000);
  if (!section) return heading ? appendBlock(text, fitFor(text, `## ${heading}\n\n- ${bullet}`)) : text;
  const own = rows.filter(({ entry }) => entry.at < section.ownEnd && entry.table?.rulerAt === table?.rulerAt);
  const marker = /^\s*(?:[-*+]|\d+[.)]) /.exec(outline.lines[own[0]?.entry.at ?? -1] ?? '')?.[0] ?? '- ';
  const lineOf = (row: NewRow) => (table ? tableLine(table.columns, row.cells) : marker + oneLine(row.item, 4000));
  const line = fitFor(text, [{ cells, item }, ...more].map(lineOf).join('\n'));
  const placeholder = own.find(
    ({ row, entry }) => !row && !entry.cells.some((cell) => /\w{12}|\w+ \w+ \w+ \w+/.test(cell)),
  )?.entry;
  if (placeholder) return renumber(spliceLines(text, placeholder.at, placeholder.end - placeholder.at, [line]), part);
  const beside = (first ? own[0]?.entry.at : own.at(-1)?.entry.end) ?? (table && table.rulerAt + 1);
  if (beside !== undefined) return renumber(spliceLines(text, beside, 0, [line]), part);
  const at = (contentLines(outline, section.start, section.ownEnd).at(-1) ?? section.start - 1) + 1;
  return spliceLines(text, at, 0, outline.lines[at]?.trim() ? ['', line, ''] : ['', line]);
}

/** A part's rows, each with its cells as they are written. */
export function rowsIn(text: string, part: RoadmapPart): { row: Row; cells: string[] }[] {
  return partOf(text, part).rows.flatMap(({ row, entry }) => (row ? { row, cells: entry.cells } : []));
}

/** Reorders the rows of a part's first table or list. Each keeps its own text. */
export function sortRows(text: string, part: RoadmapPart, rank: (row: Row) => number): string {
  const { outline, section, rows, table } = partOf(text, part);
  const own = rows.flatMap(({ row, entry }) =>
    row && entry.at < (section?.ownEnd ?? 0) && entry.table?.rulerAt === table?.rulerAt
      ? { entry, rank: rank(row) }
      : [],
  );
  const ranked = own.toSorted((a, b) => a.rank - b.rank);
  const sorted = ranked.map(({ entry }) => outline.lines.slice(entry.at, entry.end));
  const moved = own.reduceRight(
    (result, { entry }, at) =>
      ranked[at]?.entry === entry ? result : spliceLines(result, entry.at, entry.end - entry.at, sorted[at] ?? []),
    text,
  );
  return renumber(moved, part);
}

function partOf(text: string, part: RoadmapPart) {
  const outline = outlineOf(text);
  const sections = roadmapSections(outline).filter(({ kind }) => kind === part);
  const found = sections.map(({ start, ownEnd }) => entriesIn(outline, start, ownEnd));
  const rows = found.flatMap(({ entries }) => entries).map((entry) => ({ entry, row: rowOf(entry, '') }));
  return { outline, section: sections[0], table: found[0]?.tables[0], rows };
}

function tableLine(columns: string[], cells: Cells): string {
  // A "#" header has no words.
  const values = columns.map((column, at) => (at === 0 && !column ? '1' : cellFor(column, cells)));
  const titled = columns.some((column) => COLUMNS.title.test(column) || (cells.phase && COLUMNS.phase.test(column)));
  if (!titled) values[Math.max(0, values.indexOf(undefined))] = escapeCell(cells.title);
  return `| ${values.map((value) => value ?? '—').join(' | ')} |`;
}

function cellFor(column: string, cells: Partial<Cells>): string | undefined {
  const value = Object.entries(cells).find(([name]) => COLUMNS[name as keyof Cells].test(column))?.[1];
  return value === undefined ? undefined : escapeCell(value);
}

function escapeCell(value: string): string {
  return oneLine(value, 4000).replaceAll('|', '\\|');
}

function withCell(line: string, at: number, value: string | undefined): string {
  const parts = line.split(CELL_BORDER);
  const index = at + (line.trimStart().startsWith('|') ? 1 : 0);
  if (value === undefined || parts[index] === undefined || parts[index].trim() === value) return line;
  return parts.with(index, ` ${value} `).join('|');
}

/** Only Next is a ranking; numbers elsewhere may be ids. */
function renumber(text: string, part: RoadmapPart): string {
  if (part !== 'next') return text;
  const { rows, outline } = partOf(text, part);
  const ranked = ({ at, cells, table }: Entry, rank: number) => {
    const line = outline.lines[at] ?? '';
    if (!table) return line.replace(/^(\s*)\d+(?=[.)] )/, `$1${rank}`);
    return /^\d$/.test(cells[0] ?? '') ? withCell(line, 0, `${rank}`) : line;
  };
  return rows
    .slice(0, 9)
    .reduce((result, { entry }, at) => spliceLines(result, entry.at, 1, [ranked(entry, at + 1)]), text);
}
