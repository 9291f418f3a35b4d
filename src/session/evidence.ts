import { code } from '../brief/markdown';
import type { RunRecord } from '../model/record';
import { related } from '../model/relation';
import { oneLine, someOf } from '../model/text';
import type { Project } from '../runs/project';
import { CHECK } from '../verdict/checks/names';
import { backlogItem, deferredIn } from './deferrals';
import type { Session } from './session';
import { type AuditState, auditState, type GateRun, lastGateRun } from './state';

export interface Evidence {
  /** Markdown lines for the log. */
  evidence: string[];
  /** What stops the close, unless the user overrides it. `job` would clear it, after what comes `first`. */
  obstacles: { job: 'verify' | 'audit'; problem: string; first?: string }[];
}

interface Work {
  /** These paths, and those to leave out, are relative to the cockpit's project. */
  files: string[];
  leaveOut: string[];
  writers: RunRecord[];
}

const MOST_FILES_LISTED = 40;
const FLAGS: string[] = [CHECK.allowList, CHECK.guardedPaths, CHECK.gatesIntact, CHECK.noCommit, CHECK.exchange];

/** What the runs show of a session's work, and whether that is enough to close it. */
export async function sessionEvidence(project: Project, session: Session, work: Work): Promise<Evidence> {
  const { files, writers } = work;
  const leaveOut = work.leaveOut.map(session.inTree);
  const [gates, audit] = await Promise.all([
    lastGateRun(project, session, leaveOut),
    auditState(project, session, leaveOut),
  ]);
  const deferred = [...deferredIn(project, session).map(backlogItem), ...(audit.run?.sections?.deferred ?? [])];
  const dismissed = audit.run?.findings.filter(({ state }) => state === 'dismissed') ?? [];
  const evidence = [
    ...writers.toReversed().map((run) => entry('Run', writerText(run))),
    entry('Files', someOf(files.map(code), MOST_FILES_LISTED) || 'none'),
    entry('Gates', gatesText(gates)),
    entry('Audit', auditText(audit)),
    ...dismissed.map((finding) => entry('Dismissed', `${backlogItem(finding)}. Reason: ${finding.stateReason}`)),
    ...[...new Set(deferred)].map((item) => entry('Deferred', item)),
  ];
  // Work that was taken back has nothing left to test.
  const tested = files.length > 0 || gates?.standing === 'failed';
  return { evidence, obstacles: [...(tested ? gateObstacle(gates) : []), ...auditObstacle(audit)] };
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
          first: 'Put it right, then',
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

function writerText({ asked, backend, model, outcome, verdict, checks }: RunRecord): string {
  const flags = checks.filter(({ name, result }) => result === 'failed' && FLAGS.includes(name));
  const ending = outcome === 'reported' ? (verdict?.decision ?? 'no verdict') : outcome;
  return [
    `${asked} (${[backend, model, ending].filter(Boolean).join(', ')})`,
    ...flags.map(({ detail }) => detail),
  ].join('; ');
}

function gatesText(run: GateRun | undefined): string {
  if (!run) return 'none ran in this session';
  const results = run.gates.map(({ detail }) => detail).join('; ');
  return run.standing === 'outdated' ? `outdated, since the work changed after: ${results}` : results;
}

function auditText({ reasons, run, problem }: AuditState): string {
  const due = reasons.length > 0 ? `due (${reasons.join('; ')})` : 'not due';
  if (!run) return `${due}, not run`;
  const reviewers = run.backend === null ? related(run, 'opinion') : [run];
  const verdicts = reviewers.map(({ backend, verdict, outcome }) => `${verdict?.decision ?? outcome} from ${backend}`);
  const vendor = run.sameVendor ? ', the vendor that wrote the work' : '';
  return `${due}; ${verdicts.join(', ')}${vendor}; ${problem ?? `recommendation: ${run.recommendation}`}`;
}

function entry(label: string, text: string): string {
  return `- **${label}** : ${oneLine(text, 4000)}`;
}
