import { join } from 'node:path';
import { CHECK, failed } from '../../evidence/checks';
import { readText } from '../../files/read';
import type { Check } from '../../model/finding';
import { someOf } from '../../model/text';

const CONFLICT_MARKER = /^(?:<{7}|>{7}) /m;

/** Left out unless one of the files that a writer was handed with a conflict still holds it. */
export function markersLeft(root: string, conflicts: string[] = []): Check | undefined {
  const left = conflicts.filter((path) => CONFLICT_MARKER.test(readText(join(root, path))?.text ?? ''));
  return left.length > 0 ? failed(CHECK.conflicts, `conflict markers are left in ${someOf(left)}`) : undefined;
}
