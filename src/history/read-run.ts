import { existsSync } from 'node:fs';
import { tryGit } from '../git/git';
import { readStatus } from '../git/listings';
import { messageOf, withNextStep } from '../model/errors';
import { isUnderWay } from '../model/queue';
import type { RunRecord } from '../model/record';
import { kindOf } from '../model/roles';
import type { Run, RunFinding } from '../model/run';
import type { Project } from '../runs/project';
import { newRecord, parentOf, timeOfId } from '../runs/store';
import { compareFindings } from '../verdict/memory/compare';
import { type Facts, isSettled, recommend } from '../verdict/recommend';
import { isOfSession } from '../verdict/show/next-actions';
import { isLanded } from '../verdict/show/queue-offers';
import { withApplied } from './applied';
import { findingsOf, remembering } from './findings';
import { hasLanded, stillLanded } from './landed';
import { type Standing, standingFindings } from './open-findings';
import { provingIn } from './proving';
import { settle } from './recover';
import { stalenessReader } from './staleness';
import { fixedRef, keyOf, refOf } from './trails';
import { writersWord } from './writers-word';

/** What several runs are set against. Each part is looked up once, and only if a run needs it. */
interface Reading {
  staleness: ReturnType<typeof stalenessReader>;
  standing(): Promise<Standing[]>;
  uncommitted(): Promise<Set<string>>;
  lastClose(): Promise<number>;
}

export function readingOf(project: Project): Reading {
  let standing: Promise<Standing[]> | undefined;
  let uncommitted: Promise<Set<string>> | undefined;
  let lastClose: Promise<number> | undefined;
  return {
    staleness: stalenessReader(project),
    standing: () => (standing ??= standingFindings(project)),
    uncommitted: () =>
      (uncommitted ??= readStatus(project.root).then(({ entries }) => new Set(entries.map(({ path }) => path)))),
    lastClose: () => (lastClose ??= lastCloseIn(project.root)),
  };
}

/** When a session of any cockpit was last closed on this branch, or 0. */
async function lastCloseIn(root: string): Promise<number> {
  const seconds = await tryGit(root, [
    'log',
    '-1',
    '--format=%ct',
    '-G"last_session_id"',
    '--',
    ':(glob)**/state.json',
  ]);
  return Number(seconds || 0) * 1000;
}

/** A run as it stands now: its stored facts, and the staleness and recommendation that follow from them. */
export async function readRun(project: Project, id: string, reading = readingOf(project)): Promise<Run> {
  const run = await assemble(project, id, reading);
  const queue = run.relation === 'slice' && project.store.tryRead(run.job);
  if (queue) return inItsQueue(run, queue, await stillLanded(project, queue));
  const group = run.relation === 'opinion' ? parentOf(id) : undefined;
  if (group === undefined) return run;
  const { recommendation, reason } = await assemble(project, group, reading);
  return { ...run, joint: { id: group, recommendation, reason } };
}

/** The newest runs first. */
export function listRuns(project: Project, limit: number, reading = readingOf(project)): Promise<Run[]> {
  return Promise.all(project.store.newest(limit).map((id) => assemble(project, id, reading)));
}

export interface ListedFinding {
  /** The latest review that holds it. */
  run: Run;
  finding: RunFinding;
  /** Where its code is now. */
  line?: number;
}

/** The checkout's findings, newest review first, each with its run. `known` are runs that have been read already. */
export async function listFindings(
  project: Project,
  reading = readingOf(project),
  known: Run[] = [],
): Promise<ListedFinding[]> {
  const runAt = remembering(async (id) => known.find((run) => run.id === id) ?? readRun(project, id, reading));
  const listed = await Promise.all(
    (await reading.standing()).map(async ({ trail, finding, line }) => {
      const run = await runAt(trail.latest.review.id);
      return { run, finding: run.findings.find(({ id }) => id === finding.id) ?? finding, line };
    }),
  );
  return listed.sort((a, b) => b.run.startedAt.localeCompare(a.run.startedAt) || +a.finding.id - +b.finding.id);
}

async function assemble(project: Project, id: string, reading: Reading): Promise<Run> {
  const { store } = project;
  const record = await settle(project, id).catch((error: unknown) => damaged(id, error));
  const { runner, written, gatedTree, exchanges, frozenIn, ...shown } = record;
  const [children, stale] = await Promise.all([
    Promise.all(store.childIds(id).map((child) => assemble(project, child, reading))),
    reading.staleness(record),
  ]);
  const kept = (name: string) => (existsSync(store.path(id, name)) ? store.path(id, name) : undefined);
  const landed = record.queue && (await stillLanded(project, record));
  const { findings, gone } = { ...record, ...findingsAgainstEarlier(project, record) };
  const proving = provingIn(store, children, findings);
  const isHere = record.checkout !== undefined && hasLanded(store, record);
  const stored: Facts = {
    ...shown,
    ...stale,
    ...(isHere && { checkout: undefined }),
    findings: findings.map((finding) => (proving.has(finding.id) ? { ...finding, proving: true } : finding)),
    gone,
    stillStanding: stillStanding(project, record),
    outcome: record.endedAt ? record.outcome : 'running',
    children: landed ? children.map((child) => inItsQueue(child, record, landed)) : children,
    ...(kindOf(record.role) === 'write' && record.backend && writersWord(store, id)),
    slices: record.slices?.map((slice) => ({ ...slice, ...writersWord(store, slice.runId) })),
    landed,
    reportPath: kept('report.md'),
    briefPath: kept('brief.md'),
  };
  const facts = stored.checkout ? stored : await amongOpenFindings(project, stored, reading);
  const { next, reason, ...advice } = recommend(facts);
  const mayClose = advice.recommendation === 'ship' && !facts.checkout && isOfSession(facts);
  const isClosed = mayClose && (await reading.lastClose()) > Date.parse(facts.startedAt);
  return { ...facts, ...advice, ...(isClosed && { isClosed }), reason: withNextStep(reason, next, project.wording) };
}

function inItsQueue(turn: Run, record: RunRecord, landed: Run['landed']): Run {
  const slice = record.queue?.discarded ? undefined : record.slices?.find(({ runId }) => runId === turn.id);
  if (!slice || slice.result === 'not-started' || slice.outdated || isUnderWay(slice)) return turn;
  return isLanded({ landed }, slice) ? turn : { ...turn, waitsAs: slice.result };
}

/** "Applied", "fixed" and "go ahead" hold only while the code and the checkout's other findings bear them out. */
async function amongOpenFindings(project: Project, stored: Facts, reading: Reading): Promise<Facts> {
  const run = { ...stored, findings: stored.findings.map((finding) => withApplied(project, finding)) };
  const fixed = run.gone?.filter(({ fixedBy }) => fixedBy !== undefined) ?? [];
  const mayGoAhead = run.role !== 'verify' && run.role !== 'prove' && run.relation !== 'opinion' && !run.queue;
  if (!mayGoAhead || (fixed.length === 0 && recommend(run).recommendation !== 'ship')) return run;
  const open = (await reading.standing()).filter(({ finding }) => !isSettled(finding));
  const keys = new Set(open.flatMap(({ trail }) => trail.sightings.map((each) => keyOf(refOf(each)))));
  const reopened = fixed.filter((each) => keys.has(keyOf(fixedRef(project.store, run, each))));
  const others = open
    .filter(({ trail }) => !trail.sightings.some(({ review }) => review.id === run.id))
    .map(({ trail, finding }) => ({ ...refOf(trail.latest), file: finding.file }));
  return {
    ...run,
    ...(reopened.length > 0 && { reopened, gone: run.gone?.filter((each) => !reopened.includes(each)) }),
    ...(others.length > 0 && { openElsewhere: others }),
    ...((await isCommitted(run, reading)) && { isCommitted: true }),
  };
}

async function isCommitted({ changes, subject }: Facts, reading: Reading): Promise<boolean> {
  const files = changes ?? subject?.files ?? [];
  const uncommitted = files.length > 0 ? await reading.uncommitted().catch(() => undefined) : undefined;
  return uncommitted !== undefined && files.every(({ path }) => !uncommitted.has(path));
}

function stillStanding({ store }: Project, { role, follows }: RunRecord): Run['stillStanding'] {
  const audit = role === 'verify' && follows !== undefined ? store.tryRead(follows) : undefined;
  const standing = audit ? findingsOf(store, audit).filter((finding) => !isSettled(finding)) : [];
  return audit && standing.length > 0 ? { run: audit.id, findings: standing.map(({ id }) => id) } : undefined;
}

function findingsAgainstEarlier({ store }: Project, record: RunRecord): Pick<Run, 'findings' | 'gone'> {
  const findings = findingsOf(store, record);
  if (record.gone) return { findings };
  const repeats = record.outcome === 'reported' && kindOf(record.role) === 'review' ? record.follows : undefined;
  const earlier = repeats === undefined ? undefined : store.tryRead(repeats);
  if (earlier?.outcome !== 'reported') return { findings };
  const { gone, status } = compareFindings(earlier.findings, findings);
  // The brief told the reviewer to leave dismissed findings out, so their absence says nothing.
  const dismissed = findingsOf(store, earlier).filter(({ state }) => state === 'dismissed');
  return {
    findings: findings.map((finding) => ({ ...finding, since: status[finding.id] })),
    gone: gone.filter(({ id }) => !dismissed.some((each) => each.id === id)),
  };
}

/** One damaged record must not hide the others, nor pass for a result. */
function damaged(id: string, error: unknown): RunRecord {
  const at = new Date(timeOfId(id).getTime() || 0).toISOString();
  return newRecord({
    id,
    job: id,
    role: 'unknown',
    asked: 'A run whose record cannot be read',
    runner: { pid: 0, started: '', scope: '' },
    startedAt: at,
    endedAt: at,
    outcome: 'failed',
    failure: { message: messageOf(error) },
  });
}
