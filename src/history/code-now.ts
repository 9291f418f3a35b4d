// Sets a finding against one version of the code: the saved files, or what a review has frozen.

import { join } from 'node:path';
import { readText } from '../files/read';
import { isPlainPath } from '../git/disk';
import { openFrozen } from '../git/frozen';
import { fileOf } from '../model/finding';
import type { RunRecord } from '../model/record';
import type { LineRange } from '../model/subject';
import { frozenFolder } from '../runs/frozen-folder';
import type { Project } from '../runs/project';
import { relocate } from '../verdict/citations/relocate';
import { citedLines } from '../verdict/memory/likeness';
import { holdsExcerpt, linesOf, placesOfFix, presenceOf } from '../verdict/memory/presence';
import { remembering } from './findings';
import { rangeMover } from './selection';
import type { Sighting, Trail } from './trails';

/** A file's text in that version, or undefined if it has no such file. */
export type ReadCode = (path: string) => Promise<string | undefined>;

/** Code that is neither intact nor gone has been rewritten, which may or may not have mended it. */
export interface Place {
  intact: boolean;
  line?: number;
}

export function savedText(root: string, path: string): string | undefined {
  try {
    return isPlainPath(path) ? readText(join(root, path))?.text : undefined;
  } catch {
    return undefined;
  }
}

/** Each file is read, split and compared once, however many findings it has. */
export class CodeNow {
  readonly read: ReadCode;
  private readonly lines: (path: string) => Promise<string[] | undefined>;
  private readonly known = new Map<string, Promise<unknown>>();

  constructor(
    private readonly project: Project,
    read: ReadCode,
  ) {
    this.read = remembering(read);
    this.lines = remembering(async (path) => (await this.read(path))?.split(/\r?\n/));
  }

  /** Undefined when its code is gone: deleted with nothing in its place, or put back as it was before the change. */
  async placeOf({ review, finding }: Sighting): Promise<Place | undefined> {
    const { line, endLine, excerpt, oldSide } = finding;
    const path = fileOf(finding);
    if (path === undefined) return this.placeOfChange(review, pathsOf(review));
    const lines = await this.lines(path);
    const cited = citedLines(finding);
    if (oldSide && cited) {
      const [old, reviewed] = [await this.frozen(review, path, 'old'), await this.frozen(review, path)];
      const deletion = presenceOf(old, reviewed, await this.read(path), cited);
      return deletion === 'absent' ? undefined : { intact: deletion === 'present' };
    }
    if (!lines) return undefined;
    if (!line || !excerpt) return this.placeOfChange(review, [path]);
    if (excerpt.lines.every((text, at) => lines[excerpt.startLine - 1 + at] === text)) return { intact: true, line };

    const [now, reviewed] = [await this.read(path), await this.frozen(review, path)];
    const found = relocate(finding, lines);
    if (reviewed === undefined) return { intact: found !== undefined, line: found };
    const range = { start: line, end: endLine ?? line };
    const moved = await this.moved(`${review.id} now ${path}`, reviewed, now ?? '', range);
    const isAtPlace = moved !== undefined && textAt(now, moved) === textAt(reviewed, range);
    if (isAtPlace) return { intact: true, line: moved.start };
    // A like line that was there all along is not this one, moved.
    if (found && !presenceOf(reviewed, now, now, cited)) return { intact: true, line: found };
    if (!moved) return undefined;
    const old = await this.frozen(review, path, 'old');
    const before = old === undefined ? undefined : await this.moved(`${review.id} old ${path}`, reviewed, old, range);
    const isReverted = before !== undefined && textAt(old, before) === textAt(now, moved);
    return isReverted ? undefined : { intact: false, line: Math.min(Math.max(line, moved.start), moved.end) };
  }

  /** Whether the code is back as this sighting had it, without what a later review took for its fix. */
  async lacksFix({ review, finding }: Sighting, fix: NonNullable<Trail['fixed']>): Promise<boolean> {
    const own = fileOf(finding);
    const cited = finding.oldSide ? undefined : citedLines(finding);
    const versions = async (path: string) =>
      [await this.frozen(review, path), await this.frozen(fix.review, path), await this.read(path)] as const;
    if (own !== undefined && cited) {
      if (!relocate(finding, (await this.lines(own)) ?? [])) return false;
      const [was, fixed, now] = await versions(own);
      if (fixed !== undefined && holdsExcerpt(now, finding) && !holdsExcerpt(fixed, finding)) return true;
      const onItsLines = was === undefined ? undefined : presenceOf(was, fixed, now, cited);
      if (onItsLines) return onItsLines === 'absent';
    }
    const paths = placesOfFix(finding, [...new Set([review, fix.review].flatMap(pathsOf))], fix.how);
    const isKnown = (path: string) => [review, fix.review].every((each) => hasFrozen(each, path));
    const changes = await Promise.all(paths.filter(isKnown).map(async (path) => presenceOf(...(await versions(path)))));
    // With no line to go by, only the whole change can show that the fault is back.
    return changes.includes('absent') && (Boolean(cited) || changes.every((each) => (each ?? 'absent') === 'absent'));
  }

  /** A file as a review had it. */
  async frozen(review: RunRecord, path: string, side: 'new' | 'old' = 'new'): Promise<string | undefined> {
    const { id, subject, frozenIn = id } = review;
    if (!subject || !hasFrozen(review, path)) return undefined;
    const open = () => openFrozen(this.project, subject, frozenFolder(this.project, frozenIn));
    return this.once(`text ${frozenIn} ${side} ${path}`, () => open().read(path, side));
  }

  /** A finding with no line is about what the review saw in these files, and stands until all that is taken back. */
  private async placeOfChange(review: RunRecord, paths: string[]): Promise<Place | undefined> {
    for (const path of paths) {
      const [now, reviewed] = [await this.read(path), await this.frozen(review, path)];
      if (now === reviewed) return { intact: true };
      if (now !== undefined && now !== (await this.frozen(review, path, 'old'))) return { intact: false };
    }
    return undefined;
  }

  private async moved(key: string, before: string, now: string, range: LineRange): Promise<LineRange | undefined> {
    return (await this.once(`moves ${key}`, async () => rangeMover(before, now)))(range);
  }

  private once<Value>(key: string, make: () => Promise<Value>): Promise<Value> {
    if (!this.known.has(key)) this.known.set(key, make());
    return this.known.get(key) as Promise<Value>;
  }
}

export const pathsOf = ({ subject }: RunRecord) => subject?.files.map(({ path }) => path) ?? [];

/** A review of whole files froze no others. */
export const hasFrozen = (review: RunRecord, path: string) =>
  Boolean(review.subject?.tree) || pathsOf(review).includes(path);

function textAt(text: string | undefined, { start, end }: LineRange): string {
  const lines = text?.split('\n', end).slice(start - 1);
  return linesOf(lines?.map((line) => line.trim()).join('\n')).join('\n');
}
