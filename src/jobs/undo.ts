import { changesBetween, diffBetween, readAt } from '../git/raw/changes';
import { restore } from '../git/raw/restore';
import { type RawSnapshot, takeSnapshot } from '../git/raw/snapshot';
import { isRunning } from '../history/recover';
import {
  historyMoved,
  requireSnapshots,
  snapshotAfter,
  snapshotBefore,
  snapshotStore,
  snapshotsOf,
} from '../history/snapshots';
import { busy, lockForWriting } from '../history/writing-lock';
import type { FileChange } from '../model/record';
import { count, someOf } from '../model/text';
import { finishing } from '../runs/finishing';
import { markOf } from '../runs/processes';
import type { Project } from '../runs/project';
import { newRecord } from '../runs/store';
import { CHECK, failed, passed } from '../verdict/checks/names';
import { discardJob } from './setup/prepare';

export interface UndoPlan {
  /** `yours` says how the user has touched the file. Such a file starts unticked. */
  files: (Pick<FileChange, 'path' | 'status'> & { yours?: string })[];
  /** What an undo cannot bring back. */
  caveats: string[];
}

export async function planUndo(project: Project, runId: string): Promise<UndoPlan> {
  const { root, store } = project;
  const { id, before, after } = await measured(project, runId);
  const now = await takeSnapshot(root, snapshotStore(store), after);
  const changedFrom = async (from: RawSnapshot) =>
    new Set((await changesBetween(snapshotStore(store), from, now)).changes.map(({ path }) => path));
  const [sinceStart, sinceEnd] = await Promise.all([changedFrom(before), changedFrom(after)]);
  const { changes = [], notCovered = [] } = store.read(id);
  const history = historyMoved(before, after);
  return {
    files: changes
      .filter(({ path }) => sinceStart.has(path))
      .map(({ path, status, by }) => ({
        path,
        status,
        yours: sinceEnd.has(path)
          ? 'changed since the run'
          : by === 'agent'
            ? undefined
            : 'you may have edited it during the run',
      })),
    caveats: [
      'Files that git ignores, empty folders, and anything outside the project are not covered.',
      notCovered.length > 0 &&
        `Not covered either: ${someOf(notCovered.map(({ path, reason }) => `${path} (${reason})`))}.`,
      history && `During the run ${history}. That stays, and what was staged is not brought back.`,
    ].flatMap((caveat) => caveat || []),
  };
}

/** Puts the chosen files back as they were before the run. The undo is a run of its own, so it can be undone in turn. */
export async function undoRun(project: Project, runId: string, paths: string[]): Promise<string> {
  const { root, store } = project;
  const { id, before } = await measured(project, runId);
  const undo = store.reserve();
  try {
    const undone = store.read(id);
    const asked = `Undo ${count(paths.length, 'file')} of ${undone.role === 'undo' ? 'an undo' : `"${undone.asked}"`}`;
    store.write(newRecord({ id: undo, job: undo, role: 'undo', asked, follows: id, runner: markOf(process.pid) }));
    await lockForWriting(project, undo);
  } catch (error) {
    discardJob(project, undo);
    throw error;
  }
  await finishing(project.store, undo, async () => {
    await snapshotBefore(project, undo, { scopeOf: id });
    const { restored, left } = await restore(root, snapshotStore(store), before, paths).finally(() =>
      snapshotAfter(project, undo),
    );
    const check =
      left.length > 0
        ? failed(CHECK.restored, `left as they are: ${someOf(left.map(({ path, reason }) => `${path} (${reason})`))}`)
        : passed(CHECK.restored, `restored ${count(restored.length, 'file')}`);
    store.update(undo, { outcome: 'reported', checks: [check] });
  });
  return undo;
}

/** The run's changes, as a unified diff. */
export async function runDiff(project: Project, id: string): Promise<string> {
  const { before, after } = await measured(project, id);
  return diffBetween(snapshotStore(project.store), before, after);
}

export async function fileAround(
  project: Project,
  id: string,
  side: 'before' | 'after',
  path: string,
): Promise<Buffer | undefined> {
  return readAt(snapshotStore(project.store), (await measured(project, id))[side], path);
}

/** A loop stands for its stage that wrote. */
async function measured(
  project: Project,
  runId: string,
): Promise<{ id: string; before: RawSnapshot; after: RawSnapshot }> {
  const { store } = project;
  if (await isRunning(project, runId)) throw busy(runId);
  const wrote = (child: string) => store.tryRead(child)?.stage === 'implement' && snapshotsOf(store, child);
  const id = store.childIds(runId).findLast(wrote) ?? runId;
  const snapshots = requireSnapshots(store, id);
  if (snapshots.after) return { id, before: snapshots.before, after: snapshots.after };
  // The disk was full, say, when the run ended.
  await snapshotAfter(project, id, { lastSeen: Date.parse(project.store.read(id).endedAt ?? '') });
  return measured(project, id);
}
