import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CHECK, failed, notRun, passed } from '../evidence/checks';
import { changesBetween, diffBetween, readAt } from '../git/raw/changes';
import { restore } from '../git/raw/restore';
import { type RawSnapshot, takeSnapshot } from '../git/raw/snapshot';
import { isRunning, settle } from '../history/recover';
import { historyMoved, measuredSnapshots, requireSnapshots, snapshotStore, snapshotsOf } from '../history/snapshots';
import { requireUsersCheckout } from '../history/users-checkout';
import { busy } from '../history/writing-lock';
import type { Check } from '../model/finding';
import type { FileChange, RunRecord } from '../model/record';
import { count, someOf } from '../model/text';
import type { Project } from '../runs/project';
import { changeNote } from '../verdict/show/view';
import { writeAsRun } from './setup/own-write';

export interface UndoPlan {
  /** `yours` says how the user has touched the file. Such a file starts unticked. `note` is a clue to whose it is. */
  files: (Pick<FileChange, 'path' | 'status'> & { yours?: string; note?: string })[];
  /** What an undo cannot bring back. */
  caveats: string[];
}

/** `oneTurn` takes back only what this turn of a slice did, and leaves the turns before it. */
export async function planUndo(project: Project, runId: string, oneTurn = false): Promise<UndoPlan> {
  const { root, store } = project;
  const { undone, only, turn = oneTurn } = await toUndo(project, runId);
  const { id, before, after } = await measured(project, undone, turn);
  const now = await takeSnapshot(root, snapshotStore(store), after);
  const changedFrom = async (from: RawSnapshot) =>
    new Set((await changesBetween(snapshotStore(store), from, now)).changes.map(({ path }) => path));
  const [sinceStart, sinceEnd] = await Promise.all([changedFrom(before), changedFrom(after)]);
  const record = store.read(id);
  const { changes: ofSlice = [] } = record;
  const notCovered = [...(record.notCovered ?? []), ...hooksOf(record)];
  const changes = turn ? await changesOfTurn(project, before, after, ofSlice) : ofSlice;
  const history = historyMoved(before, after);
  return {
    files: changes
      .filter(({ path }) => sinceStart.has(path) && (only?.includes(path) ?? true))
      .map(({ path, status, by, ...marks }) => ({
        path,
        status,
        note: changeNote({ ...marks, path, status, by: 'agent' }) || undefined,
        yours: sinceEnd.has(path)
          ? 'changed since the run'
          : by === 'agent'
            ? undefined
            : 'you may have edited it during the run',
      })),
    caveats: [
      'Undo restores a file that git ignores only if it is small, and outside dependency and build folders. It does not restore empty folders, or anything outside the project.',
      notCovered.length > 0 &&
        `Undo cannot restore these either: ${someOf(notCovered.map(({ path, reason }) => `${path} (${reason})`))}.`,
      history && `During the run ${history}. Undo does not reverse that, and does not restore what was staged.`,
    ].flatMap((caveat) => caveat || []),
  };
}

async function changesOfTurn(
  { store }: Project,
  start: RawSnapshot,
  end: RawSnapshot,
  ofSlice: FileChange[],
): Promise<FileChange[]> {
  const known = new Map(ofSlice.map((change) => [change.path, change]));
  const { changes } = await changesBetween(snapshotStore(store), start, end);
  return changes.map((change) => ({ by: 'agent', ...known.get(change.path), ...change }));
}

/** Puts the chosen files back as they were before the run. The undo is a run of its own, so it can be undone in turn. */
export async function undoRun(project: Project, runId: string, paths: string[], oneTurn = false): Promise<string> {
  const { root, store } = project;
  const { undone: target, turn = oneTurn } = await toUndo(project, runId);
  const { id, before, after } = await measured(project, target, turn);
  const undone = store.read(id);
  const asked = `Undo ${count(paths.length, 'file')} of ${turn ? 'one turn of ' : ''}${undone.role === 'undo' ? 'an undo' : `"${undone.asked}"`}`;
  return writeAsRun(project, {
    facts: { role: 'undo', asked, follows: id, undoes: paths, undoesTurn: turn || undefined },
    scopeOf: id,
    write: () => restore(root, snapshotStore(store), before, paths),
    async check({ restored, left }, undo) {
      const remains = await whatRemains(project, id, before, undo, new Set(left.map(({ path }) => path)));
      const { newlyIgnored } = await changesBetween(snapshotStore(store), before, after);
      const strays = newlyIgnored.filter((path) => existsSync(join(root, path)));
      const besides = strays.length > 0 ? `, and left these new files, which git ignores: ${someOf(strays, 10)}` : '';
      const check =
        left.length > 0
          ? failed(
              CHECK.restored,
              `we could not restore ${someOf(left.map(({ path, reason }) => `${path} (${reason})`))}`,
            )
          : passed(CHECK.restored, `restored ${count(restored.length, 'file')}${besides}`);
      return remains ? [check, remains] : [check];
    },
  });
}

/** To undo an undo that was cut off is to finish it: nobody wants half of it taken back. */
async function toUndo(project: Project, runId: string): Promise<{ undone: string; only?: string[]; turn?: boolean }> {
  await requireUsersCheckout(project, runId, 'undo');
  const record = project.store.tryRead(runId) && (await settle(project, runId));
  const isUnfinished = record?.role === 'undo' && record.endedAt && record.outcome !== 'reported';
  return isUnfinished && record.follows
    ? { undone: record.follows, only: record.undoes, turn: record.undoesTurn }
    : { undone: runId };
}

/** What is not as it was before the run, though nothing failed: files that were not picked, and what has no copy. */
async function whatRemains(
  { store }: Project,
  id: string,
  before: RawSnapshot,
  undo: string,
  refused: Set<string>,
): Promise<Check | undefined> {
  const { after: now } = requireSnapshots(store, undo);
  if (!now) return undefined;
  const { changes, lost } = await changesBetween(snapshotStore(store), before, now);
  const record = store.read(id);
  const ofRun = new Set(record.changedFiles);
  const kept = changes.map(({ path }) => path).filter((path) => ofRun.has(path) && !refused.has(path));
  const named = [...[...hooksOf(record), ...lost].map(({ path, reason }) => `${path} (${reason})`), ...kept];
  return named.length > 0 ? notRun(CHECK.restored, `different from before the run: ${someOf(named, 10)}`) : undefined;
}

function hooksOf({ changedHooks = [] }: RunRecord): { path: string; reason: string }[] {
  return changedHooks.map((path) => ({ path, reason: 'we keep no copy of git hooks or their settings' }));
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
  oneTurn = false,
): Promise<{ id: string; before: RawSnapshot; after: RawSnapshot }> {
  const { store } = project;
  if (await isRunning(project, runId)) throw busy(runId);
  const wrote = (child: string) => store.tryRead(child)?.stage === 'implement' && snapshotsOf(store, child);
  const id = store.childIds(runId).findLast(wrote) ?? runId;
  const { before, after, turnStart } = await measuredSnapshots(project, id);
  return { id, before: (oneTurn && turnStart) || before, after };
}
