import type { ReadSide } from '../../evidence/gates-intact';
import { decodeText } from '../../files/decode';
import { MEGABYTE } from '../../files/read';
import { readAllAt, readAt } from '../../git/raw/changes';
import type { Measured } from '../../history/snapshots';
import { snapshotStore } from '../../history/snapshots';
import { isTest } from '../../model/file-kinds';
import type { FileChange } from '../../model/record';
import type { RunStore } from '../../runs/store';

const MOST_READ_AHEAD = 64 * MEGABYTE;

/** Reads files before and after a run. Edited tests are all compared, so they are read in one go. */
export async function sideReader(store: RunStore, snapshots: Measured, changes: FileChange[]): Promise<ReadSide> {
  const folder = snapshotStore(store);
  const tests = changes.filter(({ path, status }) => status === 'modified' && isTest(path)).map(({ path }) => path);
  const ahead = {
    before: await readAllAt(folder, snapshots.before, tests, MOST_READ_AHEAD),
    after: await readAllAt(folder, snapshots.after, tests, MOST_READ_AHEAD),
  };
  return async (path, side) => {
    const bytes = ahead[side].get(path) ?? (await readAt(folder, snapshots[side], path));
    return bytes ? decodeText(bytes).text : '';
  };
}
