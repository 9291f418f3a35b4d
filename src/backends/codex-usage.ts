import { join } from 'node:path';
import { namesIn } from '../files/json';
import { MEGABYTE, readBytes } from '../files/read';
import type { Usage } from '../model/agent';
import { fieldsOf, parseJson } from '../model/unknown';
import type { Host } from './backend';
import { ownFile } from './launch';
import { usageOf } from './reader';

const LARGEST_LOG = 256 * MEGABYTE;

/** A failed turn's stream has no count. The session's log has one after each answer, in sessions/YEAR/MONTH/DAY. */
export function savedCodexUsage(host: Host, sessionId: string): Usage | undefined {
  const inside = (folder: string) => namesIn(folder).map((name) => join(folder, name));
  try {
    const days = inside(ownFile(host, 'CODEX_HOME', '.codex', 'sessions'))
      .flatMap(inside)
      .flatMap(inside);
    const log = days.flatMap(inside).find((file) => file.endsWith(`-${sessionId}.jsonl`));
    const lines = (log && readBytes(log, LARGEST_LOG)?.toString().split('\n')) || [];
    return lines
      .filter((line) => line.includes('"token_count"'))
      .map((line) => usageOf(fieldsOf(fieldsOf(fieldsOf(parseJson(line)).payload).info).total_token_usage))
      .findLast(Boolean);
  } catch {
    return undefined;
  }
}
