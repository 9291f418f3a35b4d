// Finds the change's lines in a tool's output, whichever program printed them.

import { stripVTControlCharacters } from 'node:util';
import type { ChangeLine, ReviewedChange } from './change';
import { LINE_WIDTH } from './change';

/** Consecutive rows of one text. */
interface Stretch {
  rows: ChangeLine[];
  keys: string[];
  /** Part of a frozen copy, and so without the header that ties a diff to its file. */
  isCopy: boolean;
  /** For one of the parts: its number. */
  part?: number;
}

interface Place {
  stretch: Stretch;
  at: number;
}

export interface Hints {
  /** The reviewed files that the call names, by index. */
  files: Set<number>;
  /** It names the diff, or these of its parts. */
  listing: boolean;
  parts: number[];
}

const CONTEXT = 3;
/** So many lines in a row, or so many characters, are no coincidence. */
const SURE = { lines: 3, characters: 20 };
const MOST_TRIED = 200;
const NUMBERED = /^\s*\d+(?:\t|→|[:.|] ?|-| +|$)/;
const SEARCH_HIT = /^.{1,300}?(?::\d+:|-\d+-)/;
const REDACTED = /\*{3}|REDACTED/;

export class Aligner {
  private readonly places = new Map<string, Place[]>();
  private readonly headers = new Map<string, number>();

  constructor({ listing, parts, files, isSplit, isWhole }: ReviewedChange) {
    this.index(listing, false);
    if (isSplit) for (const [at, rows] of parts.entries()) this.index(rows, false, at + 1);
    for (const { copy } of files) for (const rows of aroundChanges(copy, isWhole ? 0 : CONTEXT)) this.index(rows, true);
    for (const { text, file } of listing) if (text.startsWith('diff --git ')) this.headers.set(keyOf(text), file);
  }

  /** The rows that an output shows. Each stretch of it counts for one place, however many others look the same. */
  rowsIn(output: string, hints: Hints): Set<ChangeLine> {
    const lines = stripVTControlCharacters(output).split('\n');
    const readings = lines.map(readingsOf);
    const shown = new Set<ChangeLine>();
    // Under a diff's header, lines are that file's: undefined before any, and -1 for a file that is not reviewed.
    let under: number | undefined;
    for (let line = 0, end = 0; line < lines.length; line++) {
      const header = readings[line]?.find((key) => key.startsWith('diff--git'));
      if (header) under = this.headers.get(header) ?? -1;
      if (line < end || under === -1) continue;
      const isNamed = ({ stretch, at }: Place) => {
        if (hints.parts.length > 0 && stretch.part !== undefined) return hints.parts.includes(stretch.part);
        const file = stretch.rows[at]?.file ?? -1;
        return stretch.isCopy ? hints.files.has(file) : file === under || (under === undefined && hints.listing);
      };
      const runs = this.candidates(readings[line] ?? [], isNamed, shown, hints.parts).map((place) => ({
        ...runAt(place, { readings, lines, line, from: end }),
        named: isNamed(place),
        stretch: place.stretch,
      }));
      const [best] = runs
        .filter(isSure)
        .sort((a, b) => Number(b.named) - Number(a.named) || b.rows.length - a.rows.length);
      for (const row of best?.rows ?? []) shown.add(row);
      end = best?.end ?? end;
    }
    return shown;
  }

  private candidates(
    keys: string[],
    isNamed: (place: Place) => boolean,
    shown: Set<ChangeLine>,
    parts: number[],
  ): Place[] {
    const all = keys.flatMap((key) => {
      const places = this.places.get(key) ?? [];
      // A closing brace is everywhere. It is found with the lines around it.
      return key.length <= 3 && places.length > MOST_TRIED ? [] : places;
    });
    const fresh = all.filter(({ stretch, at }) => !shown.has(stretch.rows[at] as ChangeLine));
    const named = fresh.filter(isNamed);
    const inPart = named.filter(({ stretch }) => stretch.part !== undefined && parts.includes(stretch.part));
    return ([inPart, named].find((places) => places.length > 0) ?? fresh).slice(0, MOST_TRIED);
  }

  private index(rows: ChangeLine[], isCopy: boolean, part?: number): void {
    const stretch = { rows, keys: rows.map(({ text }) => keyOf(text)), isCopy, part };
    for (const [at, key] of stretch.keys.entries()) {
      if (!key) continue;
      const places = this.places.get(key);
      if (places) places.push({ stretch, at });
      else this.places.set(key, [{ stretch, at }]);
    }
  }
}

/** The rows that match the output on both sides of one line, no further back than `from`, and the output's line after them. */
function runAt(
  { stretch, at }: Place,
  { readings, lines, line, from }: { readings: string[][]; lines: string[]; line: number; from: number },
): { rows: ChangeLine[]; end: number } {
  const matches = (offset: number) => {
    const key = stretch.keys[at + offset];
    if (key === undefined) return false;
    // Some CLIs mask what looks like a secret, for the model too.
    return (
      readings[line + offset]?.includes(key) || (key.length < LINE_WIDTH && REDACTED.test(lines[line + offset] ?? ''))
    );
  };
  let [before, after] = [0, 1];
  while (line - before > from && matches(-before - 1)) before++;
  while (matches(after)) after++;
  return { rows: stretch.rows.slice(at - before, at + after), end: line + after };
}

/** One line of a file, as a search shows it, is not a reading of the change around it. */
function isSure({ rows, named, stretch }: { rows: ChangeLine[]; named: boolean; stretch: Stretch }): boolean {
  const enough = rows.length >= Math.min(SURE.lines, stretch.rows.length);
  if (named) return enough || !stretch.isCopy;
  return enough && rows.reduce((sum, { text }) => sum + text.trim().length, 0) >= SURE.characters;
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
  return stripVTControlCharacters(text).replace(/[\s\p{Cc}\ufffd]+/gu, '');
}
