import { existsSync } from 'node:fs';
import { messageOf, withNextStep } from '../model/errors';
import type { RunRecord } from '../model/record';
import { kindOf } from '../model/roles';
import type { Run } from '../model/run';
import type { Project } from '../runs/project';
import { newRecord, parentOf, timeOfId } from '../runs/store';
import { compareFindings } from '../verdict/memory/compare';
import { type Facts, isSettled, recommend } from '../verdict/recommend';
import { findingsOf } from './findings';
import { landedOf } from './landed';
import { settle } from './recover';
import { stalenessReader } from './staleness';
import { writersWord } from './writers-word';

/** A run as it stands now: its stored facts, and the staleness and recommendation that follow from them. */
export async function readRun(project: Project, id: string): Promise<Run> {
  const staleness = stalenessReader(project);
  const run = await assemble(project, id, staleness);
  const group = run.relation === 'opinion' ? parentOf(id) : undefined;
  if (group === undefined) return run;
  const { recommendation, reason } = await assemble(project, group, staleness);
  return { ...run, joint: { id: group, recommendation, reason } };
}

/** The newest runs first. */
export function listRuns(project: Project, limit: number): Promise<Run[]> {
  const staleness = stalenessReader(project);
  return Promise.all(project.store.newest(limit).map((id) => assemble(project, id, staleness)));
}

async function assemble(project: Project, id: string, staleness: ReturnType<typeof stalenessReader>): Promise<Run> {
  const { store } = project;
  const record = await settle(project, id).catch((error: unknown) => damaged(id, error));
  const { runner, written, gatedTree, exchanges, frozenIn, ...shown } = record;
  const [children, stale] = await Promise.all([
    Promise.all(store.childIds(id).map((child) => assemble(project, child, staleness))),
    staleness(record),
  ]);
  const kept = (name: string) => (existsSync(store.path(id, name)) ? store.path(id, name) : undefined);
  const facts: Facts = {
    ...shown,
    relation: store.relationOf(record),
    ...stale,
    ...findingsAgainstEarlier(project, record),
    stillStanding: stillStanding(project, record),
    outcome: record.endedAt ? record.outcome : 'running',
    children,
    ...(kindOf(record.role) === 'write' && record.backend && writersWord(store, id)),
    slices: record.slices?.map((slice) => ({ ...slice, ...writersWord(store, slice.runId) })),
    landed: record.queue && landedOf(store, id),
    reportPath: kept('report.md'),
    briefPath: kept('brief.md'),
  };
  const { next, reason, ...advice } = recommend(facts);
  return { ...facts, ...advice, reason: withNextStep(reason, next, project.wording) };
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
