import { existsSync, lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { readStored, requireStored, writeJson } from '../files/json';
import { isUnder } from '../files/paths';
import { changesBetween, type RawChange } from '../git/raw/changes';
import { RAW_SNAPSHOT, type RawSnapshot, takeSnapshot } from '../git/raw/snapshot';
import { CockpitError } from '../model/errors';
import type { FileChange } from '../model/record';
import { FILE_CHANGE } from '../model/record';
import { isOwnWrite, kindOf } from '../model/roles';
import type { Infer } from '../model/schema';
import { text } from '../model/schema';
import type { Project } from '../runs/project';
import type { RunStore } from '../runs/store';
import { userSavesSince } from '../runs/user-saves';
import type { TreeMovement } from '../verdict/coverage/review';
import { recentRecords } from './recent';
import { markFiles } from './staleness';

/** The raw snapshots around a run that could write. */
const SNAPSHOTS = v.object({
  before: RAW_SNAPSHOT,
  after: v.optional(RAW_SNAPSHOT),
  /** For a run that carries on an earlier one: where it began itself, since `before` is where the first did. */
  turnStart: v.optional(RAW_SNAPSHOT),
  /** For a run that carries on an earlier one: whose each change was before this attempt began. */
  inherited: v.optional(v.array(v.object({ ...FILE_CHANGE.entries, mark: v.nullable(text) }))),
});
export type Snapshots = Infer<typeof SNAPSHOTS>;

/** A dead runner's last pulse is this much older than its death, at most. */
const PULSE_SLACK_MS = 3000;

export function snapshotStore(store: RunStore): string {
  return store.shared('snapshots');
}

export function snapshotsOf(store: RunStore, id: string): Snapshots | undefined {
  return readStored(store.path(id, 'snapshots.json'), SNAPSHOTS);
}

/** For what needs them: a run whose snapshots are damaged is not one that never wrote. */
export function requireSnapshots(store: RunStore, id: string): Snapshots {
  const path = store.path(id, 'snapshots.json');
  if (existsSync(path)) return requireStored(path, SNAPSHOTS, "Use git's history to see or undo what the run changed.");
  throw new CockpitError(
    'refused',
    `Run ${id} has no snapshot of its own, so it has no changes to show or undo. Pick a run that changed files.`,
  );
}

interface Lineage {
  /** The attempt that this run carries on. It is measured from that one's start, so its undo covers the whole job. */
  continues?: string;
  /** The run whose files this one must cover, whatever has happened to the ignore rules since. */
  scopeOf?: string;
}

/** Answers with the files as they are now. */
export async function snapshotBefore(
  project: Project,
  id: string,
  { continues, scopeOf }: Lineage = {},
): Promise<RawSnapshot> {
  const { root, store } = project;
  const last = lastThatBegan(store, continues);
  const earlier = last === undefined ? undefined : await measuredSnapshots(project, last);
  // Or this run would hide the work of one whose last snapshot failed.
  const other = store.read(id).checkout ? undefined : unmeasuredWriter(store);
  if (other !== undefined) await measuredSnapshots(project, other);
  const scope = scopeOf === undefined ? earlier : snapshotsOf(store, scopeOf);
  const now = await takeSnapshot(root, snapshotStore(store), scope?.after);
  let snapshots: Snapshots = { before: now };
  if (last !== undefined && earlier) {
    const [sinceStart, sinceEnd] = await Promise.all(
      [earlier.before, earlier.after].map((from) => changesBetween(snapshotStore(store), from, now)),
    );
    const owners = new Map(store.read(last).changes?.map(({ path, by }) => [path, by]));
    for (const { path } of sinceEnd?.changes ?? [])
      owners.set(path, owners.has(path) && owners.get(path) !== 'user' ? 'both' : 'user');
    const changes = sinceStart?.changes ?? [];
    const marks = markFiles(
      root,
      changes.map(({ path }) => path),
    );
    const inherited = changes.map((change) => ({
      ...change,
      by: owners.get(change.path) ?? 'agent',
      mark: marks[change.path] ?? null,
    }));
    // The rounds of one run are one turn.
    snapshots = { before: earlier.before, inherited, turnStart: continues === id ? earlier.turnStart : now };
  }
  writeJson(store.path(id, 'snapshots.json'), snapshots);
  return now;
}

/** A run's snapshots. If its last one failed, on a full disk say, it is taken now. */
export async function measuredSnapshots(project: Project, id: string): Promise<Snapshots & { after: RawSnapshot }> {
  const { after, ...snapshots } = requireSnapshots(project.store, id);
  if (after) return { ...snapshots, after };
  const { endedAt, checkout } = project.store.read(id);
  // Nobody else edits a checkout of our own.
  const lastSeen = endedAt && !checkout ? Date.parse(endedAt) : undefined;
  return { ...snapshots, after: (await snapshotAfter(project, id, { lastSeen })).after };
}

/** A turn that failed before its first snapshot wrote nothing, and the one before it stands. */
function lastThatBegan(store: RunStore, turn?: string): string | undefined {
  const seen = new Set<string>();
  for (let id = turn; id && !seen.has(id); id = store.tryRead(id)?.continues) {
    if (existsSync(store.path(id, 'snapshots.json'))) return id;
    seen.add(id);
  }
  return undefined;
}

/** The last writer in the user's checkout, if it ended without being measured. */
function unmeasuredWriter(store: RunStore): string | undefined {
  const last = recentRecords(store).find(
    ({ id, role, checkout, endedAt }) => kindOf(role) === 'write' && !checkout && endedAt && snapshotsOf(store, id),
  );
  return last && !snapshotsOf(store, last.id)?.after ? last.id : undefined;
}

interface Clues {
  /** The files that the agent's own events show it writing. */
  agentWrote?: Set<string>;
  /** After a crash: when the run was last known to be alive. Later edits may be anyone's. */
  lastSeen?: number;
}

export interface Measured extends TreeMovement, Required<Pick<Snapshots, 'before' | 'after'>> {
  changes: FileChange[];
  /** What is new and ignored, and too large or too like a build's output to be among the changes. */
  newlyIgnored: string[];
}

/** Measures what changed on disk since `snapshotBefore`, whatever anyone claims, and records it. */
export async function snapshotAfter(project: Project, id: string, clues: Clues = {}): Promise<Measured> {
  const { root, store } = project;
  const snapshots = requireSnapshots(store, id);
  const { before } = snapshots;
  const after = await takeSnapshot(root, snapshotStore(store), before);
  const { changes, newlyIgnored, lost } = await changesBetween(snapshotStore(store), before, after);
  if (removeHalfWritten(project, id, changes)) return snapshotAfter(project, id, clues);
  const files = changes.map(({ path }) => path);
  const notCovered = new Map([...before.notCovered, ...after.notCovered].map((entry) => [entry.path, entry]));
  const owned = withOwners(project, id, changes, { ...clues, inherited: snapshots.inherited });
  const { checkout } = store.update(id, {
    changedFiles: files,
    changes: owned,
    notCovered: [
      ...lost,
      ...notCovered.values(),
      ...newlyIgnored.map((path) => ({ path, reason: 'new, and ignored by git' })),
    ],
  });
  // Last, since it is the sign that the run has been measured.
  writeJson(store.path(id, 'snapshots.json'), { ...snapshots, after });
  // Running a project's tests leaves ignored files behind, which is no change to the project.
  const moved = changes.filter(({ ignored, status }) => !(ignored && status === 'added')).map(({ path }) => path);
  const start = snapshots.turnStart ?? before;
  // The stash is the whole repository's, and the user goes on working beside a checkout of our own.
  const history = historyMoved(start, checkout ? { ...after, stash: start.stash } : after);
  return { files: moved, history, changes: owned, newlyIgnored, before, after };
}

/** An undo that was killed in the middle of a write leaves its temporary file in the project. */
function removeHalfWritten({ root, store }: Project, id: string, changes: RawChange[]): boolean {
  const { role, runner } = store.read(id);
  const ours = changes.filter(
    ({ path, status }) => isOwnWrite(role) && status === 'added' && path.endsWith(`.${runner.pid}.tmp`),
  );
  for (const { path } of ours) rmSync(join(root, path));
  return ours.length > 0;
}

function withOwners(
  { root, store }: Project,
  id: string,
  changes: RawChange[],
  clues: Clues & Pick<Snapshots, 'inherited'>,
): FileChange[] {
  const { job, startedAt } = store.read(id);
  const inherited = new Map(clues.inherited?.map(({ path, by }) => [path, by]));
  const saves = [
    ...(clues.inherited ?? []).filter(({ by }) => by === 'user'),
    ...userSavesSince(store, job, Date.parse(startedAt)),
  ];
  const usersVersions = new Map(saves.map(({ path, mark }) => [path, mark]));
  const now = markFiles(root, [...usersVersions.keys()]);
  const editedLater = (path: string) =>
    clues.lastSeen !== undefined && (modifiedAt(join(root, path)) ?? 0) > clues.lastSeen + PULSE_SLACK_MS;
  // A folder that the user moved or deleted took its files with it.
  const removed = new Set(saves.filter(({ mark }) => mark === null).map(({ path }) => path));
  return changes.map((change) => {
    const { path } = change;
    const agentsToo = clues.agentWrote?.has(path) || (inherited.get(path) ?? 'user') !== 'user';
    if (usersVersions.has(path))
      return { ...change, by: usersVersions.get(path) === now[path] && !agentsToo ? 'user' : 'both' };
    if (change.status === 'deleted' && isUnder(removed, path)) return { ...change, by: agentsToo ? 'both' : 'user' };
    return { ...change, by: inherited.get(path) === 'both' || editedLater(path) ? 'both' : 'agent' };
  });
}

export function historyMoved(before: RawSnapshot, after: RawSnapshot): string | undefined {
  const moves = [
    before.branch !== after.branch
      ? `the branch changed from ${before.branch ?? 'none'} to ${after.branch ?? 'none'}`
      : before.head !== after.head &&
        `HEAD moved from ${before.head?.slice(0, 7) ?? 'no commit'} to ${after.head?.slice(0, 7)}`,
    before.stash !== after.stash && 'the stash changed',
  ];
  return moves.filter(Boolean).join(' and ') || undefined;
}

function modifiedAt(path: string): number | undefined {
  try {
    return lstatSync(path).mtimeMs;
  } catch {
    return undefined;
  }
}
