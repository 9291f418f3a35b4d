// A frozen change as a reviewer is given it, and the record of how much of it has arrived.

import { statSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { decodeText } from '../../files/decode';
import { MEGABYTE, readBytes, readText } from '../../files/read';
import { writeAtomic } from '../../files/write';
import { frozenCopy } from '../../git/run-folder';
import { fitting } from '../../model/schema';
import type { Subject } from '../../model/subject';
import { partName } from '../../model/subject';
import { parseJson } from '../../model/unknown';
import { appendQuietly } from '../../runs/output';
import type { ReviewedChange } from '../../verdict/coverage/change';
import { changeOf, unmeasuredChange } from '../../verdict/coverage/change';

/** The units that a run's agent session has seen, a line for each call. A resumed run starts from it. */
export const SEEN = 'seen.jsonl';

const MOST_MEASURED_BYTES = 32 * MEGABYTE;

export function frozenChange(subject: Subject, folder: string): ReviewedChange {
  const read = (path: string) => readBytes(path, Number.POSITIVE_INFINITY) ?? Buffer.alloc(0);
  if (changeBytes(subject, folder) > MOST_MEASURED_BYTES) return unmeasuredChange(subject);
  // As a CLI reads it: one byte that is not UTF-8 does not change what the others mean.
  const textOf = (bytes: Buffer) =>
    decodeText(bytes).encoding.startsWith('utf16') ? decodeText(bytes).text : `${bytes}`;
  return changeOf(subject, `${read(join(folder, 'changes.diff'))}`, (path) => textOf(read(frozenCopy(folder, path))));
}

/** How much there is to read: the diff, or files that are reviewed whole. */
export function changeBytes({ target, files }: Subject, folder: string): number {
  const paths =
    target.kind === 'files' ? files.map(({ path }) => frozenCopy(folder, path)) : [join(folder, 'changes.diff')];
  return paths.reduce((sum, path) => sum + (statSync(path, { throwIfNoEntry: false })?.size ?? 0), 0);
}

/** For the brief: how many parts a reviewer is to read, if the change has to be split. */
export function partsIn({ isSplit, parts }: ReviewedChange): number | undefined {
  return isSplit ? parts.length : undefined;
}

export function giveParts({ parts }: ReviewedChange, exchange: string): void {
  for (const [at, rows] of parts.entries())
    writeAtomic(join(exchange, partName(at + 1)), `${rows.map(({ text }) => text).join('\n')}\n`, 0o600);
}

export function noteSeen(path: string, units: number[]): void {
  if (units.length > 0) appendQuietly(path, `${JSON.stringify(units)}\n`);
}

export function seenBefore(path: string): number[] {
  const lines = readText(path, Number.POSITIVE_INFINITY)?.text.split('\n') ?? [];
  return lines.flatMap((line) => fitting(v.array(v.number()), parseJson(line)) ?? []);
}
