import { code } from '../brief/markdown';
import type { Cockpit } from '../cockpit/base/model';
import { FOLLOW_UP } from '../cockpit/read/memory';
import type { SessionWork } from '../cockpit/work';
import { CHECK } from '../evidence/checks';
import { waitsForReview } from '../evidence/experiments/asks';
import type { Check, Finding } from '../model/finding';
import { quote } from '../model/memory';
import type { RunRecord } from '../model/record';
import { related } from '../model/relation';
import { titleOf } from '../model/roles';
import type { Run } from '../model/run';
import { oneLine, someOf } from '../model/text';
import type { Project } from '../runs/project';
import { parentOf, timeOfId } from '../runs/store';
import { isDisputed } from '../verdict/finding-advice';
import { isSettled } from '../verdict/recommend';
import { type Attempt, OF_THE_SLICE } from './attempts';
import { backlogItem, deferredIn, findingRow } from './deferrals';
import { writersOpenChecks } from './open-checks';
import { openedAt } from './opened';
import { type SessionReview, sessionReviews } from './reviews';
import type { Session } from './session';
import { type AuditState, auditState, type GateRun, lastGateRun } from './state';

export interface Evidence {
  /** Markdown lines for the log. */
  evidence: string[];
  /** Rows for the backlog, from the session's reviews. */
  found: string[];
  /** What stops the close, unless the user overrides it. `job`, if any, would clear it, after what comes `first`. */
  obstacles: {
    job?: 'verify' | 'audit' | 'prove';
    problem: string;
    first?: string;
    /** The writer's run whose verdict this is. */
    run?: string;
  }[];
}

interface Measured {
  work: SessionWork;
  records: RunRecord[];
  attempts: Attempt[];
  /** Files that are not work, and work that stays uncommitted. Both are relative to the cockpit's project. */
  leaveOut: string[];
  left: string[];
  /** The close only records that a writer did not finish, and so vouches for nothing. */
  cutShort?: boolean | undefined;
}

const MOST_FILES_LISTED = 12;
const FLAGS: string[] = [
  CHECK.allowList,
  CHECK.guardedPaths,
  CHECK.gatesIntact,
  CHECK.testsRan,
  CHECK.testsNotice,
  CHECK.oldTests,
  CHECK.linesTested,
  CHECK.testsKept,
  CHECK.ignoredFiles,
  CHECK.noCommit,
  CHECK.exchange,
];

/** What the runs show of a session's work, and whether that is enough to close it. */
export async function sessionEvidence(project: Project, session: Session, measured: Measured): Promise<Evidence> {
  const { work, records, attempts, cutShort } = measured;
  const { files } = work;
  const drafts = measured.leaveOut.map(session.inTree);
  const leaveOut = [...drafts, ...measured.left.map(session.inTree)];
  const [gates, audit, reviews] = await Promise.all([
    lastGateRun(project, session, drafts, leaveOut.length > drafts.length ? leaveOut : []),
    auditState(project, session, leaveOut),
    sessionReviews(project, records, session, work),
  ]);
  const deferred = deferredIn(project, session).map(backlogItem);
  const canWait = (audit.run?.sections?.deferred ?? []).map((item) => `${FOLLOW_UP.deferred}: ${quote(item)}`);
  const fates = fatesOf(reviews);
  const open = fates.flatMap(({ finding, isOpen }) => (isOpen ? finding : []));
  const others = reviews.filter(({ run }) => run.id !== audit.run?.id).reverse();
  const evidence = [
    ...loopLines(attempts, records),
    ...runLines(attempts),
    entry('Files', someOf(files.map(code), MOST_FILES_LISTED) || 'none'),
    entry('Gates', gatesText(gates)),
    entry('Audit', auditText(audit)),
    ...reviewLines(others),
    ...fates.flatMap(({ line }) => line ?? []),
    ...[...new Set(deferred)].map((item) => entry('Deferred', item)),
  ];
  // Work that was taken back has nothing left to test.
  const tested = files.length > 0 || gates?.standing === 'failed';
  const due = cutShort ? [] : auditObstacle(audit);
  const objections = reviews.filter(({ run, objects }) => objects && !(due.length > 0 && run.id === audit.run?.id));
  const gated = tested && !(cutShort && gates?.standing === 'outdated');
  return {
    evidence,
    found: [...open.map(findingRow), ...canWait],
    obstacles: [...(gated ? gateObstacle(gates) : []), ...due, ...objections.map(objection)],
  };
}

/** Whatever keeps a writer's run from `ship` stops the close too. */
export async function writersObstacles(
  project: Project,
  records: RunRecord[],
  attempts: Attempt[],
): Promise<Evidence['obstacles']> {
  const open = await writersOpenChecks(project, records, attempts);
  return open.flatMap(({ attempt: { record, kept }, checks }) =>
    checks
      .filter((check) => kept && !isAskedAfresh(check))
      .map(({ name, detail }) => ({
        run: record.id,
        problem: `A check of run ${record.id} did not pass: ${oneLine(detail, 600).replace(/\.$/, '')}`,
        ...((name === CHECK.testsNotice || name === CHECK.linesTested) && {
          job: 'prove' as const,
          first: 'If you add a test yourself,',
        }),
      })),
  );
}

/** The close measures the work, its gates and its audit as they are now, and the user can say that a slice is finished. */
function isAskedAfresh(check: Check): boolean {
  const measured: string[] = [CHECK.changedSomething, CHECK.gate, CHECK.measured, CHECK.audit];
  return (
    measured.includes(check.name) ||
    waitsForReview(check) ||
    (OF_THE_SLICE.includes(check.name) && check.result === 'failed')
  );
}

/** A damaged record may hold a failed gate or an objection, and must not pass for a run that never was. */
export async function unreadableRuns(
  project: Project,
  cockpit: Cockpit,
  records: RunRecord[],
): Promise<Evidence['obstacles']> {
  const { store } = project;
  const read = new Set(records.map(({ id }) => id));
  const damaged = store
    .newest(Number.POSITIVE_INFINITY)
    .flatMap((id) => (read.has(id) ? store.family(id) : id))
    .filter((id) => !read.has(id) && !store.tryRead(id));
  if (damaged.length === 0) return [];
  const opened = await openedAt(project, cockpit);
  return damaged
    .filter((id) => timeOfId(id).getTime() >= opened)
    .map((id) => ({ problem: `The record of run ${id} (run.json) is damaged, so we cannot tell what that run found` }));
}

function objection({ run }: SessionReview): Evidence['obstacles'][number] {
  const titles = run.findings.filter((each) => !isSettled(each)).map(({ title }) => `"${oneLine(title, 80)}"`);
  return {
    job: 'audit',
    problem: `The ${titleOf(run.role).toLowerCase()} in run ${run.id} still objects to the work${titles.length > 0 ? `: ${someOf(titles)}` : ''}`,
    first:
      titles.length > 0
        ? `Dismiss or defer the findings of run ${run.id}, or fix them and`
        : 'Change the work to meet its report, and then',
  };
}

/** One entry for each thing that was reviewed, however often. `reviews` are oldest first. */
function reviewLines(reviews: SessionReview[]): string[] {
  return [...new Set(reviews.map(({ run }) => run.asked))].map((asked) => {
    const verdicts = reviews.filter(({ run }) => run.asked === asked).map(({ run }) => verdictsText(run));
    return entry('Review', `${oneLine(asked, 200)}; ${verdicts.join(', then ')}`);
  });
}

/** Each fault once, as the latest review left it. Open ones are follow-ups, and deferred ones have their own entry. */
function fatesOf(reviews: SessionReview[]): { finding: Finding; isOpen?: boolean; line?: string }[] {
  const fates = new Map<string, ReturnType<typeof fatesOf>[number]>();
  const keyOf = ({ file, title }: Finding) => `${file} ${title}`;
  for (const { run, superseded } of reviews.toReversed()) {
    for (const finding of run.gone ?? [])
      fates.set(keyOf(finding), { finding, line: entry('Fixed', quote(finding.title)) });
    for (const finding of run.findings) {
      const { state, stateReason, earlier } = finding;
      const before = reviews
        .find((each) => each.run.id === earlier?.run)
        ?.run.findings.find(({ id }) => id === earlier?.findingId);
      if (before) fates.delete(keyOf(before));
      const item = backlogItem(finding);
      const isOpen = !superseded && !isSettled(finding);
      const line =
        state === 'dismissed'
          ? entry('Dismissed', `${item}. Reason: ${stateReason}`)
          : entry('Finding', `${item}, ${isDisputed(finding) ? 'disputed' : 'raised'}`);
      fates.set(keyOf(finding), { finding, isOpen, line: isOpen || state === 'deferred' ? undefined : line });
    }
  }
  return [...fates.values()];
}

function loopLines(attempts: Attempt[], records: RunRecord[]): string[] {
  return [...new Set(attempts.flatMap(({ loop }) => loop ?? []))].map(({ id, asked }) => {
    const stages = records.filter((each) => each.stage && parentOf(each.id) === id).reverse();
    const endings = new Map(
      stages.map(({ stage, verdict, outcome }) => [stage, `${stage} ${verdict?.decision ?? outcome}`]),
    );
    return entry('Loop', `${asked}; ${[...endings.values()].join(', ')}`);
  });
}

function verdictsText(run: Run): string {
  const reviewers = run.backend === null ? related(run, 'opinion') : [run];
  return reviewers.map(({ backend, verdict, outcome }) => `${verdict?.decision ?? outcome} from ${backend}`).join(', ');
}

function gateObstacle(run: GateRun | undefined): Evidence['obstacles'] {
  if (!run || run.standing === 'passed') return [];
  const unpassed = run.gates.filter(({ result }) => result !== 'passed').map(({ command }) => code(command));
  return [
    run.standing === 'outdated'
      ? { job: 'verify', problem: 'The work has changed since the gates ran' }
      : {
          job: 'verify',
          problem: `${someOf(unpassed)} did not pass`,
          first: 'Fix the failure, then',
        },
  ];
}

function auditObstacle({ reasons, cleared, problem, run }: AuditState): Evidence['obstacles'] {
  if (reasons.length === 0 || cleared) return [];
  const settle = run?.findings.some(({ state }) => state === 'open' || state === 'accepted')
    ? `Fix, dismiss or defer the findings of run ${run.id}, or`
    : undefined;
  const due = `An audit is due (${reasons.join('; ')}), and ${problem}`;
  return [{ job: 'audit', problem: due, first: settle }];
}

/** One entry for a run and its later turns, oldest first. Turns that ended alike are counted. */
function runLines(attempts: Attempt[]): string[] {
  const runs: { last: RunRecord; endings: { text: string; turns: number }[] }[] = [];
  for (const attempt of attempts.toReversed()) {
    const { record } = attempt;
    const text = endingText(attempt);
    const run = runs.findLast(
      ({ last }) => last.asked === record.asked && (record.continues !== undefined || last.job === record.job),
    );
    const previous = run?.endings.at(-1);
    if (!run) runs.push({ last: record, endings: [{ text, turns: 1 }] });
    else if (previous?.text === text) previous.turns++;
    else run.endings.push({ text, turns: 1 });
    if (run) run.last = record;
  }
  return runs.map(({ last, endings }) => {
    const told = endings.map(({ text, turns }) => (turns > 1 ? `in ${turns} turns ${text}` : text));
    return entry('Run', `${last.asked} ${told.join(', then ')}`);
  });
}

function endingText({ record: { backend, model, outcome, verdict, checks }, undone }: Attempt): string {
  const flags = checks.filter(({ name, result }) => result === 'failed' && FLAGS.includes(name));
  const ending = outcome === 'reported' ? (verdict?.decision ?? 'no verdict') : outcome;
  return [
    `(${[backend ?? 'by hand', model, ending].filter(Boolean).join(', ')})`,
    ...flags.map(({ detail }) => detail),
    ...(undone ? ['undone'] : []),
  ].join('; ');
}

function gatesText(run: GateRun | undefined): string {
  if (!run) return 'none ran in this session';
  const results = run.gates.map(({ detail }) => detail).join('; ');
  return run.standing === 'outdated'
    ? `outdated, because the work changed after they ran. Their results were: ${results}`
    : results;
}

function auditText({ reasons, run, problem }: AuditState): string {
  const due = reasons.length > 0 ? `due (${reasons.join('; ')})` : 'not due';
  if (!run) return `${due}, not run`;
  const vendor = run.sameVendor ? ', the vendor that wrote the work' : '';
  return `${due}; ${verdictsText(run)}${vendor}; ${problem ?? `recommendation: ${run.recommendation}`}`;
}

function entry(label: string, text: string): string {
  return `- **${label}** : ${oneLine(text, 4000)}`;
}
