import type { AgentEvent, Confinement, Usage } from './agent';
import type { Check, CheckedCitation, ChecklistItem, Finding, Ruling, Verdict } from './finding';
import type { RunRole } from './roles';
import type { Subject } from './subject';

export type Outcome =
  | 'running'
  | 'reported'
  | 'no-verdict'
  | 'usage-limit'
  | 'auth'
  | 'failed'
  | 'timed-out'
  | 'cancelled'
  | 'interrupted'
  /** A loop's stage that is the user's or the caller's to do. */
  | 'waiting';

export type Recommendation = 'ship' | 'fix' | 'decide' | 'read' | 'unverified';

/** A pid can be reused; with its start time it names one process for good. */
export interface ProcessMark {
  pid: number;
  started: string;
  /** The machine and pid namespace in which the pid means something. */
  scope: string;
}

export interface GateResult {
  command: string;
  result: Check['result'];
  detail: string;
  logPath?: string;
  /** What the agent said of this gate, when it said anything. */
  claimed?: 'passed' | 'failed';
}

export interface FileChange {
  path: string;
  status: 'added' | 'modified' | 'deleted';
  /** `user`: saved in the editor during the run. `both`: the agent changed it too. */
  by: 'agent' | 'user' | 'both';
  /** The agent's report names it. */
  claimed?: boolean;
}

/** The facts of a run, as stored in its run.json. Whatever can change afterwards is computed on reading. */
export interface RunRecord {
  version: 1;
  /** A child's id is its parent's, a dot and a number. */
  id: string;
  role: RunRole;
  asked: string;
  startedAt: string;
  /** Absent while the run or a stage that follows it, such as its judge, is going on. */
  endedAt?: string;
  /** The run whose runner executes this one: itself, or an ancestor. */
  job: string;
  runner: ProcessMark;
  backend: string | null;
  model?: string;
  effort?: string;
  confinement?: Confinement;
  routeReason?: string;
  /** The backend is of the family that wrote the change. */
  sameVendor?: boolean;
  /** The family that wrote the change, when it is known. */
  author?: string;
  outcome: Outcome;
  failure?: { message: string; resetsAt?: string };
  /** How many launches in a row, up to this one, failed to start. */
  failedStarts?: number;
  sessionId?: string;
  usage?: Usage;
  /** The exchange folders of its attempts. */
  exchanges?: string[];
  subject?: Subject;
  /** The run whose folder holds the frozen subject. */
  frozenIn?: string;
  /** The run that this one repeats, resumes, fixes or undoes. */
  follows?: string;
  verdict: Verdict | null;
  findings: Finding[];
  /** The rest of the report. */
  sections?: { answer: string; unverified: string; checklist: ChecklistItem[]; topFive: string[]; deferred: string[] };
  checks: Check[];
  changedFiles: string[];
  /** Present for a run that could write, and so has raw snapshots around it. */
  changes?: FileChange[];
  /** Files that the report says it changed, and that did not change. */
  unmetClaims?: string[];
  /** Paths that those snapshots leave out. */
  notCovered?: { path: string; reason: string }[];
  /** The hash of each file that a writer left, or null where it left none. */
  written?: Record<string, string | null>;
  gates?: GateResult[];
  /** The tree that the gates ran on, and the folders left out of that fingerprint. */
  gatedTree?: { fingerprint: string; except: string[] };
  /** For a writer or a gate run: the key of the cockpit session that it belongs to. */
  session?: string;
  /** For a reply: the finding it is about, and what the user wrote. */
  replyTo?: { findingId: string; text: string };
  /** The cockpit prompt that a slice implements, relative to the working tree. */
  prompt?: string;
  /** For a stage of the full loop: its name. */
  stage?: string;
}

export type FindingState = 'open' | 'accepted' | 'dismissed' | 'deferred';

export interface StoredRuling extends Ruling {
  /** A backend's id, or the name of the editor's model. */
  by: string;
  /** The judge is of the family that wrote the code. */
  byAuthor: boolean;
}

export interface RunFinding extends Finding {
  state: FindingState;
  stateReason?: string;
  dismissalId?: string;
  ruling?: Ruling['ruling'];
  judgement?: { by: string; byAuthor: boolean; reason: string; evidence?: CheckedCitation; unsupported?: boolean };
  /** Against the review that this one repeats. */
  since?: 'still-there' | 'new';
}

/** A run as every front end sees it, and as `--json` prints it. */
export interface Run
  extends Omit<RunRecord, 'findings' | 'runner' | 'written' | 'gatedTree' | 'exchanges' | 'frozenIn'> {
  findings: RunFinding[];
  /** Findings of the earlier review that this one no longer raises. */
  gone?: Finding[];
  children: Run[];
  reportPath?: string;
  briefPath?: string;
  stale: boolean;
  staleFiles: string[];
  recommendation: Recommendation | null;
  reason: string;
}

/** One line of a run's live log. */
export type LogEvent = (AgentEvent | { type: 'stage'; text: string }) & {
  at: number;
  run: string;
  /** Who acts, when several agents run side by side. */
  by?: string;
};
