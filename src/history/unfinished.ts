import { hiddenIn } from '../evidence/ignored-files';
import { hookMarks } from '../git/hook-files';
import { changesBetween } from '../git/raw/changes';
import type { RawSnapshot } from '../git/raw/snapshot';
import { treeState } from '../git/tree-state';
import { type FileChange, isAgents } from '../model/record';
import { kindOf } from '../model/roles';
import type { Run } from '../model/run';
import type { Project } from '../runs/project';
import { recommend } from '../verdict/recommend';
import { readRun } from './read-run';
import { snapshotStore, snapshotsOf } from './snapshots';

const RUNS_LOOKED_AT = 30;

export interface Unfinished {
  runs: string[];
  /** Where the first of them started, and what they have changed since. */
  before: RawSnapshot;
  changes: FileChange[];
  /** What they changed beyond their stated paths, as far as it is still there and the user has not accepted it. */
  unaccepted: string[];
  /** The code of theirs that git ignored. */
  hidden: string[];
}

/**
 * What earlier writers left uncommitted without earning `ship`. A new run builds on it, so its own `ship` would vouch
 * for code that nobody has checked. `own` is where the new run's slice began and ended.
 */
export async function unfinishedWork(
  project: Project,
  job: string,
  own: { before: RawSnapshot; after: RawSnapshot },
): Promise<Unfinished | undefined> {
  const { store } = project;
  const turns = new Set<string>();
  for (let id: string | undefined = job; id && !turns.has(id); id = store.tryRead(id)?.continues) turns.add(id);
  const writers = store
    .newest(RUNS_LOOKED_AT)
    .flatMap((id) => (turns.has(id) ? [] : (store.tryRead(id) ?? [])))
    .filter(({ role, changes }) => kindOf(role) === 'write' && changes?.length);
  if (writers.length === 0) return undefined;

  const dirty = new Set((await treeState(project.root)).dirty.map(({ path }) => path));
  const found: Unfinished = { runs: [], before: own.before, changes: [], unaccepted: [], hidden: [] };
  for (const { id, changes = [], unstated = [], checks } of writers) {
    const before = snapshotsOf(store, id)?.before;
    const left = changes.filter(isAgents).filter(({ path }) => dirty.has(path));
    if (!before || left.length === 0) continue;
    // One that shipped has covered those before it.
    if (hadShipped(await readRun(project, id))) break;
    const stillThere = await changesBetween(snapshotStore(store), before, own.before);
    const paths = new Set(stillThere.changes.map(({ path }) => path));
    if (!left.some(({ path }) => paths.has(path))) continue;
    found.runs.push(id);
    found.before = before;
    found.hidden.push(...hiddenIn(checks));
    found.changes.push(...left.filter(({ path }) => paths.has(path)));
    found.unaccepted.push(...unstated.flatMap(({ path, kind }) => (kind === 'unmentioned' ? [] : path)));
  }
  if (found.runs.length === 0) return undefined;
  const theirs = new Set(found.changes.map(({ path }) => path));
  const { changes } = await changesBetween(snapshotStore(store), found.before, own.after);
  // Ignored files and git's hooks are never uncommitted, and stay in force all the same.
  const hooks = found.unaccepted.length > 0 ? (await hookMarks(project.root)).keys() : [];
  const stands = new Set([...changes.map(({ path }) => path), ...hooks]);
  return {
    ...found,
    changes: changes.filter(({ path }) => theirs.has(path)).map((change) => ({ ...change, by: 'agent' })),
    unaccepted: found.unaccepted.filter((path) => stands.has(path)),
  };
}

/** Being built upon makes a run stale, and takes nothing from what it had earned. */
function hadShipped(run: Run): boolean {
  const asItWas = (each: Run): Run => {
    const facts = { ...each, stale: false, children: each.children.map(asItWas) };
    return { ...facts, ...recommend(facts) };
  };
  return asItWas(run).recommendation === 'ship';
}
