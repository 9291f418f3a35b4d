// Finds the change's lines in a tool's output, whichever program printed them.

import { stripVTControlCharacters } from 'node:util';
import type { ChangeLine, ReviewedChange } from './change';
import { LINE_WIDTH } from './change';

/** Consecutive rows of one text. */
interface Stretch {
  rows: ChangeLine[];
  /** Part of a frozen copy, and so without the header that ties a diff to its file. */
  isCopy: boolean;
  /** For one of the parts: its number. */
  part?: number;
}

interface Place {
  stretch: Stretch;
  at: number;
}

/** Where one line of an output could come from. */
interface Places {
  count: number;
  /** In the parts that the call names. */
  inParts: Place[];
  /** In the listing, and the same by file. */
  listed: Place[];
  of: Map<number, Place[]>;
  inNamedCopies: Place[];
  inCopies: Place[];
}

/** The rows of a stretch from `start` to before `stop`, and the output's line after them. */
interface Run {
  stretch: Stretch;
  start: number;
  stop: number;
  end: number;
}

export interface Hints {
  /** The reviewed files that the call names, by index. */
  files: Set<number>;
  /** It names the diff, or these of its parts. */
  listing: boolean;
  parts: number[];
}

const HEADER = 'diff --git ';
const CONTEXT = 3;
/** So many lines in a row, or so many characters, are no coincidence. */
const SURE = { lines: 3, characters: 20 };
const MOST_TRIED = 200;
const NUMBERED = /^\s*\d+(?:\t|→|[:.|] ?|-| +|$)/;
const SEARCH_HIT = /^.{1,300}?(?::\d+:|-\d+-)/;
const REDACTED = /\*{3}|REDACTED/;

export class Aligner {
  private readonly stretches: Stretch[] = [];
  /** The reviewed files by their paths, and by their headers in the diff. */
  private readonly files = new Map<string, number>();
  /** What earlier outputs have shown. */
  private readonly before = new Set<ChangeLine>();

  constructor({ listing, parts, files, isSplit, isWhole }: ReviewedChange) {
    const add = (rows: ChangeLine[], isCopy: boolean, part?: number) => {
      for (const row of rows) row.key ??= keyOf(row.text);
      this.stretches.push({ rows, isCopy, part });
    };
    add(listing, false);
    if (isSplit) for (const [at, rows] of parts.entries()) add(rows, false, at + 1);
    for (const [file, { copy, path }] of files.entries()) {
      for (const rows of aroundChanges(copy, isWhole ? 0 : CONTEXT)) add(rows, true);
      this.files.set(path, file);
    }
    for (const { text, file } of isWhole ? [] : listing) if (text.startsWith(HEADER)) this.files.set(text, file);
  }

  /** The rows that an output shows. Each stretch of it counts for one place, however many others look the same. */
  rowsIn(output: string, hints: Hints): Set<ChangeLine> {
    const lines = stripVTControlCharacters(output).split('\n');
    const readings = lines.map(readingsOf);
    const found = this.placesOf(new Set(readings.flat()), hints);
    const shown = new Set<ChangeLine>();
    // Under a diff's header, lines are that file's: undefined before any, and -1 for a file that is not reviewed.
    let under: number | undefined;
    for (let line = 0, end = 0; line < lines.length; line++) {
      under = this.fileOfHeader(lines[line] ?? '') ?? under;
      if (line < end) continue;
      // A closing brace is everywhere. It is found with the lines around it.
      const all = (readings[line] ?? []).flatMap((key) => {
        const places = found.get(key);
        return !places || (key.length <= 3 && places.count > MOST_TRIED) ? [] : places;
      });
      const fresh = (lists: (places: Places) => Place[][]) => firstUnshown(all.flatMap(lists), shown);
      const inDiff = (places: Places) => (under === undefined ? hints.listing && places.listed : places.of.get(under));
      let named = fresh(({ inParts }) => [inParts]);
      if (named.length === 0) named = fresh((places) => [inDiff(places) || [], places.inNamedCopies]);
      // The diff of another file is not ours, but the next command may have printed one of our files.
      const tried = named.length > 0 ? named : fresh(({ listed, inCopies }) => [under === -1 ? [] : listed, inCopies]);
      const [best] = tried
        .map((place) => runAt(place, { readings, lines, line, from: end }))
        .filter((run) => isSure(run, named.length > 0, this.before))
        .sort((a, b) => b.stop - b.start - (a.stop - a.start));
      for (const row of best?.stretch.rows.slice(best.start, best.stop) ?? []) shown.add(row);
      end = best?.end ?? end;
    }
    for (const row of shown) this.before.add(row);
    return shown;
  }

  /** One pass over the change for each output, so that a line which is everywhere is not sorted out again each time. */
  private placesOf(keys: Set<string>, hints: Hints): Map<string, Places> {
    const found = new Map<string, Places>();
    for (const stretch of this.stretches) {
      const isAskedFor = stretch.part !== undefined && hints.parts.includes(stretch.part);
      if (stretch.part !== undefined && hints.parts.length > 0 && !isAskedFor) continue;
      for (const [at, { key, file }] of stretch.rows.entries()) {
        if (!key || !keys.has(key)) continue;
        const place = { stretch, at };
        const places = found.get(key) ?? noPlaces();
        found.set(key, places);
        places.count++;
        if (stretch.isCopy) (hints.files.has(file) ? places.inNamedCopies : places.inCopies).push(place);
        else if (isAskedFor) places.inParts.push(place);
        else {
          places.listed.push(place);
          if (!places.of.get(file)?.push(place)) places.of.set(file, [place]);
        }
      }
    }
    return found;
  }

  /** The user's git settings may change the `a/` and `b/` of a header, or leave them out. */
  private fileOfHeader(line: string): number | undefined {
    const header = line.replace(/^\s*\d+(?:\t|→|[:.|] ?|-| +)/, '').trimEnd();
    if (!header.startsWith(HEADER)) return undefined;
    const words = header.slice(0, LINE_WIDTH).split(' ');
    const ends = words.slice(3).map((_, at) => words.slice(at + 3).join(' '));
    const names = [header, ...ends.flatMap((path) => [path.replace(/^\w\//, ''), path])];
    return names.map((name) => this.files.get(name)).find((file) => file !== undefined) ?? -1;
  }
}

const noPlaces = (): Places => ({ count: 0, inParts: [], listed: [], of: new Map(), inNamedCopies: [], inCopies: [] });

function firstUnshown(lists: Place[][], shown: Set<ChangeLine>): Place[] {
  return lists.flatMap((places) => {
    const first: Place[] = [];
    for (const place of places)
      if (!shown.has(place.stretch.rows[place.at] as ChangeLine) && first.push(place) === MOST_TRIED) break;
    return first;
  });
}

/** The rows that match the output on both sides of one line, no further back than `from`. */
function runAt(
  { stretch, at }: Place,
  { readings, lines, line, from }: { readings: string[][]; lines: string[]; line: number; from: number },
): Run {
  const matches = (offset: number) => {
    const key = stretch.rows[at + offset]?.key;
    if (key === undefined) return false;
    // Some CLIs mask what looks like a secret, for the model too.
    return (
      readings[line + offset]?.includes(key) || (key.length < LINE_WIDTH && REDACTED.test(lines[line + offset] ?? ''))
    );
  };
  let [before, after] = [0, 1];
  while (line - before > from && matches(-before - 1)) before++;
  while (matches(after)) after++;
  return { stretch, start: at - before, stop: at + after, end: line + after };
}

/** One line of a file, as a search shows it, is not a reading of the change around it, unless it goes on from one. */
function isSure({ stretch: { rows, isCopy }, start, stop }: Run, named: boolean, before: Set<ChangeLine>): boolean {
  const enough = stop - start >= Math.min(SURE.lines, rows.length);
  if (named) return enough || !isCopy || before.has(rows[start - 1] as ChangeLine);
  const opening = rows.slice(start, Math.min(stop, start + MOST_TRIED));
  return enough && opening.reduce((sum, { text }) => sum + text.trim().length, 0) >= SURE.characters;
}

/** The stretches of a file that hold changes, each with a few lines around it and no empty line at its ends. */
function aroundChanges(copy: ChangeLine[], context: number): ChangeLine[][] {
  const stretches: { start: number; end: number }[] = [];
  for (const [at, { units }] of copy.entries()) {
    if (units.length === 0) continue;
    const last = stretches.at(-1);
    if (last && at - context <= last.end) last.end = at + context + 1;
    else stretches.push({ start: Math.max(0, at - context), end: at + context + 1 });
  }
  const isFilled = ({ text }: ChangeLine) => text.trim() !== '';
  return stretches
    .map(({ start, end }) => copy.slice(start, end))
    .map((rows) => rows.slice(rows.findIndex(isFilled), rows.findLastIndex(isFilled) + 1));
}

/** A line may stand as it is, behind its number, or behind a search's file name and number. */
function readingsOf(line: string): string[] {
  return [...new Set([line, line.replace(NUMBERED, ''), line.replace(SEARCH_HIT, '')])].map(keyOf);
}

/** CLIs change spacing, and turn bytes that are not UTF-8 into a replacement character. */
function keyOf(text: string): string {
  return (text.includes('\x1b') ? stripVTControlCharacters(text) : text).replace(/[\s\p{Cc}\ufffd]+/gu, '');
}
