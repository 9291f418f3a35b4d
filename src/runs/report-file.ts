import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { MEGABYTE, readText } from '../files/read';
import { messageOf } from '../model/errors';

export const MAX_REPORT_BYTES = MEGABYTE;

/** A link is no report: it could lead to any file of the user's. */
export function readReportFile(exchange: string): { text?: string; problem?: string } {
  const path = join(exchange, 'report.md');
  try {
    const text = lstatSync(path, { throwIfNoEntry: false })?.isFile()
      ? readText(path, MAX_REPORT_BYTES)?.text
      : undefined;
    return text?.trim() ? { text } : {};
  } catch (error) {
    return { problem: `The agent's report could not be read. ${messageOf(error)}` };
  }
}
