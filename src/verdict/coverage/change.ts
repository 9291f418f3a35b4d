// The change under review, line by line, in each of the forms in which a reviewer can come across it.
import type { Subject } from '../../model/subject';

/** One line of a text that shows the change. */
export interface ChangeLine {
  text: string;
  /** The reviewed file that it belongs to, by its index. */
  file: number;
  /** What has been seen once this line has. A unit is a changed line, or one piece of a very long one. */
  units: number[];
  /** The text as it is compared, once that has been needed. */
  key?: string;
}

export interface ReviewedChange {
  files: ChangedFile[];
  /** The diff, or for files that are reviewed whole their text. */
  listing: ChangeLine[];
  /** The listing, cut so that each part arrives whole in every CLI. */
  parts: ChangeLine[][];
  /** A part is more than the listing as it stands. */
  isSplit: boolean;
  /** Files are reviewed whole, and not as a diff. */
  isWhole: boolean;
}

export interface ChangedFile {
  path: string;
  /** Empty for a file that counts by its name: one that was deleted, or only renamed. */
  units: number[];
  /** Its frozen copy. */
  copy: ChangeLine[];
}

// The tightest CLI gives the model 20 kB of one result, another 1,000 lines, and two cut a line at 2,000 characters.
export const PART_BYTES = 16_000;
const PART_LINES = 800;
export const LINE_WIDTH = 1800;

export function changeOf(subject: Subject, diff: string, copyOf: (path: string) => string): ReviewedChange {
  const files = subject.files.map(({ path, status }, file): ChangedFile => {
    const lines = status === 'deleted' ? [] : linesOf(copyOf(path));
    return { path, units: [], copy: lines.map((text) => ({ text, file, units: [] })) };
  });
  let count = 0;
  const changed = (text: string, file: number): ChangeLine => {
    const units = piecesOf(text).map(() => count++);
    for (const unit of units) files[file]?.units.push(unit);
    return { text, file, units };
  };
  const isWhole = subject.target.kind === 'files';
  const listing = isWhole ? listWhole(subject, files, changed) : listDiff(subject, diff, files, changed);
  const rows = listing.flatMap(wrapped);
  const parts = inParts(rows);
  return { files, listing, parts, isSplit: parts.length > 1 || rows.length > listing.length, isWhole };
}

/** For a change far beyond any model: each file has one unit, which nothing shows. */
export function unmeasuredChange({ files }: Subject): ReviewedChange {
  return {
    files: files.map(({ path }, at) => ({ path, units: [at], copy: [] })),
    listing: [],
    parts: [],
    isSplit: false,
    isWhole: false,
  };
}

type Changed = (text: string, file: number) => ChangeLine;

function listWhole({ files: reviewed }: Subject, files: ChangedFile[], changed: Changed): ChangeLine[] {
  return files.flatMap(({ path, copy }, file) => {
    const { start = 1, end = 0 } = reviewed[file]?.hunks[0] ?? {};
    const selected = copy.slice(start - 1, end);
    for (const row of selected) if (row.text.trim()) row.units = changed(row.text, file).units;
    return [{ text: `=== ${path}, from line ${start}`, file, units: [] }, ...selected];
  });
}

function listDiff({ files: reviewed }: Subject, diff: string, files: ChangedFile[], changed: Changed): ChangeLine[] {
  let [file, header, next] = [-1, '', 0];
  const listing = linesOf(diff).map((text): ChangeLine => {
    // A file that became a link is shown twice under one header.
    if (text.startsWith('diff --git ')) [file, header, next] = [text === header ? file : file + 1, text, 0];
    if (text.startsWith('@@')) next = Math.max(1, Number(/\+(\d+)/.exec(text)?.[1]));
    const sign = next > 0 && reviewed[file]?.status !== 'deleted' ? text.charAt(0) : '';
    const row = sign === '+' || sign === '-' ? changed(text, file) : { text, file, units: [] };
    // Reading a file covers its changes, so a removed line goes with the line that now stands in its place.
    if (row.units.length > 0) nearestFilled(files[file]?.copy ?? [], next - 1)?.units.push(...row.units);
    if (sign === '+' || sign === ' ') next++;
    return row;
  });
  return listing;
}

const MOST_BLANKS_PASSED = 50;

/** An empty line leaves no trace at the end of a tool's output. */
function nearestFilled(copy: ChangeLine[], at: number): ChangeLine | undefined {
  const isFilled = ({ text }: ChangeLine) => text.trim() !== '';
  if (copy[at] && isFilled(copy[at])) return copy[at];
  const [before, after] = [
    copy.slice(Math.max(0, at - MOST_BLANKS_PASSED), at),
    copy.slice(at, at + MOST_BLANKS_PASSED),
  ];
  return after.find(isFilled) ?? before.findLast(isFilled);
}

function wrapped(row: ChangeLine): ChangeLine[] {
  if (row.text.length <= LINE_WIDTH) return [row];
  return piecesOf(row.text).map((text, at) => ({ text, file: row.file, units: row.units.slice(at, at + 1) }));
}

function piecesOf(text: string): string[] {
  return text.length <= LINE_WIDTH ? [text] : (text.match(new RegExp(`.{1,${LINE_WIDTH / 2}}`, 'gsu')) ?? []);
}

/** A file starts a new part rather than be cut, when it would fit in one. */
function inParts(rows: ChangeLine[]): ChangeLine[][] {
  const weigh = ({ text }: ChangeLine) => Math.max(Buffer.byteLength(text) + 1, PART_BYTES / PART_LINES);
  const weights = new Map<number, number>();
  for (const row of rows) weights.set(row.file, (weights.get(row.file) ?? 0) + weigh(row));
  const parts: ChangeLine[][] = [];
  let room = 0;
  for (const [at, row] of rows.entries()) {
    const whole = row.file === rows[at - 1]?.file ? 0 : (weights.get(row.file) ?? 0);
    if (weigh(row) > room || (whole > room && whole <= PART_BYTES)) {
      parts.push([]);
      room = PART_BYTES;
    }
    parts.at(-1)?.push(row);
    room -= weigh(row);
  }
  return parts;
}

function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\n$/, '').split('\n');
}
