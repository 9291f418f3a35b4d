import { lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readJson, writeJson } from '../files/json';
import { changesBetween, type RawChange } from '../git/raw/changes';
import { type RawSnapshot, takeSnapshot } from '../git/raw/snapshot';
import type { FileChange } from '../model/run';
import type { Project } from '../runs/project';
import { hasText } from '../runs/record-shape';
import type { RunStore } from '../runs/store';
import { userSavesSince } from '../runs/user-saves';
import type { TreeMovement } from '../verdict/checks/review';
import { markFiles } from './staleness';

/** The raw snapshots around a run that could write. */
export interface Snapshots {
  before: RawSnapshot;
  after?: RawSnapshot;
  /** For a run that carries on an earlier one: whose each change was before this attempt began. */
  inherited?: (FileChange & { mark: string | null })[];
}

/** A dead runner's last pulse is this much older than its death, at most. */
const PULSE_SLACK_MS = 3000;

export function snapshotStore(store: RunStore): string {
  return store.shared('snapshots');
}

export function snapshotsOf(store: RunStore, id: string): Snapshots | undefined {
  const stored = readJson(store.path(id, 'snapshots.json'));
  return isSnapshots(stored) ? stored : undefined;
}

interface Lineage {
  /** The attempt that this run carries on. It is measured from that one's start, so its undo covers the whole job. */
  continues?: string;
  /** The run whose files this one must cover, whatever has happened to the ignore rules since. */
  scopeOf?: string;
}

export async function snapshotBefore(
  { root, store }: Project,
  id: string,
  { continues, scopeOf = continues }: Lineage = {},
): Promise<void> {
  const earlier = scopeOf === undefined ? undefined : snapshotsOf(store, scopeOf);
  const now = await takeSnapshot(root, snapshotStore(store), earlier?.after);
  let snapshots: Snapshots = { before: now };
  if (continues !== undefined && earlier?.after) {
    const [sinceStart, sinceEnd] = await Promise.all(
      [earlier.before, earlier.after].map((from) => changesBetween(snapshotStore(store), from, now)),
    );
    const owners = new Map(store.read(continues).changes?.map(({ path, by }) => [path, by]));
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
    snapshots = { before: earlier.before, inherited };
  }
  writeJson(store.path(id, 'snapshots.json'), snapshots);
}

interface Clues {
  /** The files that the agent's own events show it writing. */
  agentWrote?: Set<string>;
  /** After a crash: when the run was last known to be alive. Later edits may be anyone's. */
  lastSeen?: number;
}

/** Measures what changed on disk since `snapshotBefore`, whatever anyone claims, and records it. */
export async function snapshotAfter(project: Project, id: string, clues: Clues = {}): Promise<TreeMovement> {
  const { root, store } = project;
  const snapshots = snapshotsOf(store, id);
  if (!snapshots) throw new Error('its first snapshot is missing');
  const { before } = snapshots;
  const after = await takeSnapshot(root, snapshotStore(store), before);
  const { changes, newlyIgnored } = await changesBetween(snapshotStore(store), before, after);
  if (removeHalfWritten(project, id, changes)) return snapshotAfter(project, id, clues);
  const files = changes.map(({ path }) => path);
  const notCovered = new Map([...before.notCovered, ...after.notCovered].map((entry) => [entry.path, entry]));
  store.update(id, {
    changedFiles: files,
    changes: withOwners(project, id, changes, { ...clues, inherited: snapshots.inherited }),
    notCovered: [...notCovered.values(), ...newlyIgnored.map((path) => ({ path, reason: 'new, and ignored by git' }))],
  });
  // Last, since it is the sign that the run has been measured.
  writeJson(store.path(id, 'snapshots.json'), { ...snapshots, after });
  return { files, history: historyMoved(before, after) };
}

/** An undo that was killed in the middle of a write leaves its temporary file in the project. */
function removeHalfWritten({ root, store }: Project, id: string, changes: RawChange[]): boolean {
  const { role, runner } = store.read(id);
  const ours = changes.filter(
    ({ path, status }) => role === 'undo' && status === 'added' && path.endsWith(`.${runner.pid}.tmp`),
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
  return changes.map((change) => {
    const { path } = change;
    const agentsToo = clues.agentWrote?.has(path) || (inherited.get(path) ?? 'user') !== 'user';
    if (usersVersions.has(path))
      return { ...change, by: usersVersions.get(path) === now[path] && !agentsToo ? 'user' : 'both' };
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

function isSnapshots(value: unknown): value is Snapshots {
  return hasText(value) && hasText(value.before, 'id');
}
