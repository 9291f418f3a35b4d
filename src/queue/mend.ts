// What the user has changed by hand in a parked slice's workspace.

import { changesBetween } from '../git/raw/changes';
import { takeSnapshot } from '../git/raw/snapshot';
import { snapshotStore, snapshotsOf } from '../history/snapshots';
import { isLockfile } from '../model/file-kinds';
import type { QueuedSlice } from '../model/queue';
import type { Project } from '../runs/project';
import { keptAt } from '../workspace/pool';
import { restoreRepository } from '../workspace/repository';
import { type Notes, notesOf } from './notes';

export interface Mend {
  files: string[];
  /** The run at whose end the files were last measured. */
  from: string;
  /** The turn that was to come next, and has not begun. */
  waiting?: Notes['next'];
  /** The last review, whose findings the next one is asked about. */
  review?: string;
}

/** Undefined if they have changed nothing, or if a turn was cut off there: its writer then finds their changes. */
export async function mendOf({ root, store }: Project, job: string, slice: QueuedSlice): Promise<Mend | undefined> {
  const { prompt, runId } = slice;
  const checkout = slice.checkout && keptAt(store, job, prompt, slice.checkout);
  const { next, earned } = notesOf({ store, id: job }, prompt);
  const waiting = next && !next.run ? next : undefined;
  const last = runId === undefined ? undefined : store.tryRead(runId);
  if (!checkout || !last || earned || next?.unlaid || !['reported', 'no-verdict'].includes(last.outcome))
    return undefined;
  const from = waiting?.measureFrom ?? last.id;
  const after = snapshotsOf(store, from)?.after;
  if (!after) return undefined;
  await restoreRepository({ checkout, project: root });
  const { changes } = await changesBetween(
    snapshotStore(store),
    after,
    await takeSnapshot(checkout, snapshotStore(store), after),
  );
  const files = changes.flatMap(({ path, ignored }) => (ignored ? [] : path));
  // An install of ours may have brought a lockfile in line since.
  return files.every(isLockfile)
    ? undefined
    : { files, from, waiting, review: store.related(last, 'review').at(-1)?.id };
}
