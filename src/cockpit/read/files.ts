import { CockpitError } from '../../model/errors';
import { fencedLines, splitLines } from '../../model/lines';
import type { Problem } from '../base/model';
import type { Entry, Source } from './source';

/** Keep one per cockpit, starting as `new Map()`, and only the files that changed are read again. */
export type ReadCache = Map<string, { stamp: string; value: unknown; problems: Problem[] }>;

export type Parser<T> = (text: string, file: string, problems: Problem[]) => T;

/** One reading of a cockpit, in which whatever goes wrong becomes a problem and the reading goes on. */
export interface Reading {
  root: string;
  source: Source;
  problems: Problem[];
  missing: string[];
  cache?: ReadCache | undefined;
}

const MAX_FOLDER_DEPTH = 8;

export function parseFile<T>(reading: Reading, file: string, parse: Parser<T>): T | undefined {
  const problems: Problem[] = [];
  const value = guarded(reading, file, () => {
    const stamp = reading.cache && reading.source.stamp(file);
    const key = stamp ? `${parse.name} ${file}` : '';
    const cached = reading.cache?.get(key);
    if (cached && cached.stamp === stamp) {
      for (const problem of cached.problems) problems.push(problem);
      return cached.value as T;
    }
    const text = reading.source.read(file);
    if (text === undefined) {
      reading.missing.push(file);
      return undefined;
    }
    const conflict = conflictIn(text, file);
    // A conflict explains whatever else is wrong with the file.
    const parsed = parse(text, file, conflict ? [] : problems);
    if (conflict) problems.push(conflict);
    if (stamp) reading.cache?.set(key, { stamp, value: parsed, problems });
    return parsed;
  });
  for (const problem of problems) reading.problems.push(problem);
  return value;
}

/** For a file that `parseFile` has already judged. */
export function rereadFile(reading: Reading, file: string): string {
  return parseFile({ ...reading, problems: [], missing: [] }, file, wholeText) ?? '';
}

function wholeText(text: string): string {
  return text;
}

export function listFolder(reading: Reading, folder: string): Entry[] | undefined {
  const entries = guarded(reading, folder, () => reading.source.list(folder));
  return entries?.filter(({ name }) => !name.startsWith('.')).sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** The Markdown files in a folder and its subfolders, a README aside. */
export function listMarkdown(reading: Reading, folder: string, depth = 0): string[] {
  if (depth > MAX_FOLDER_DEPTH) {
    const message = `${folder} is more than ${MAX_FOLDER_DEPTH} folders deep, so it was not read.`;
    reading.problems.push({ kind: 'unreadable', file: folder, line: 1, message, fix: 'Move its files higher up.' });
    return [];
  }
  const entries = listFolder(reading, folder);
  if (!entries && !reading.source.kind(folder)) reading.missing.push(folder);
  const files: string[] = [];
  for (const { name, folder: isFolder } of entries ?? []) {
    if (/^readme\.md$/i.test(name)) continue;
    if (/\.md$/i.test(name)) files.push(`${folder}/${name}`);
    else if (isFolder) for (const file of listMarkdown(reading, `${folder}/${name}`, depth + 1)) files.push(file);
  }
  return files;
}

export function conflictIn(text: string, file: string): Problem | undefined {
  if (!text.includes('<<<<<<<') && !text.includes('>>>>>>> ')) return undefined;
  const lines = splitLines(text);
  const fenced = fencedLines(lines);
  const at = lines.findIndex((line, index) => !fenced[index] && /^(?:<{7}(?: |$)|>{7} )/.test(line));
  if (at < 0) return undefined;
  const fix = 'Keep what each side recorded, and delete the markers.';
  return {
    kind: 'conflict',
    file,
    line: at + 1,
    message: 'This file holds merge conflict markers.',
    fix,
    next: { action: 'sync' },
  };
}

function guarded<T>(reading: Reading, file: string, read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof CockpitError)) throw error;
    const message = error.message.replaceAll(`${reading.root}/`, '');
    reading.problems.push({ kind: 'unreadable', file, line: 1, message, fix: 'Repair it, or move it away.' });
    return undefined;
  }
}
