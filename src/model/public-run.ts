// What `--json` prints of a run. docs/cli.md lists every field, and none may change its meaning.

import type { Usage } from './agent';
import type { Decision, FindingState, LocationStatus, Severity } from './finding';
import type { ProofResult } from './proof';
import type { Outcome } from './record';
import type { Recommendation, WritersWord } from './run';
import type { Target } from './subject';

type Result = 'passed' | 'failed' | 'not-run';

export interface PublicRun extends Partial<WritersWord> {
  version: 1;
  id: string;
  role: string;
  asked: string;
  startedAt: string;
  endedAt?: string;
  backend: string | null;
  model?: string;
  effort?: string;
  confinement?: 'sandbox' | 'filter' | 'none';
  sameVendor?: boolean;
  sessionId?: string;
  usage?: Usage;
  children: PublicRun[];
  relation?: string;
  stage?: string;
  outcome: Outcome;
  failure?: { message: string; resetsAt?: string };
  briefPath?: string;
  reportPath?: string;
  verdict: { line: string; decision: Decision | null } | null;
  sections?: {
    answer: string;
    unverified: string;
    checklist: { id?: string; item: string; result: string; note: string }[];
  };
  findings: PublicFinding[];
  checks: { name: string; result: Result; detail: string; files?: string[] }[];
  gates?: { command: string; result: Result; detail: string; logPath?: string; output?: string; claimed?: string }[];
  mutants?: { file: string; line: number; change: string; result: 'caught' | 'missed' | 'not-tried' }[];
  changedFiles: string[];
  stale: boolean;
  staleFiles: string[];
  recommendation: Recommendation | null;
  reason: string;

  subject?: {
    target: Target;
    files: { path: string; status: string }[];
    leftOut: { path: string; reason: string; generated: boolean }[];
  };
  unread?: string[];
  joint?: { id: string; recommendation: Recommendation | null; reason: string };
  gone?: FixedClaim[];
  reopened?: FixedClaim[];
  openElsewhere?: { run: string; findingId: string; file?: string }[];

  prompt?: string;
  continues?: string;
  rounds?: { used: number; stopped?: string };
  changes?: { path: string; status: string; by: string; ignored?: boolean; byGate?: boolean; claimed?: boolean }[];
  unstated?: { path: string; kind: string }[];
  requirements?: { id: string; text: string; answer: string; note: string }[];
  refusedCommands?: string[];
  screens?: PublicScreen[];

  branch?: string;
  slices?: PublicSlice[];
  landed?: { prompt: string; into: string; commit: string }[];
  queue?: { stopped?: { by: string; message: string }; strays?: string[] };
}

export interface PublicClaim {
  id: string;
  title: string;
  body: string;
  severity: Severity;
  failureCase?: string;
  raisedBy: string[];
  rule?: string;
  file?: string;
  line?: number;
  endLine?: number;
  quote?: string;
  inDiff: boolean;
  location: LocationStatus;
}

type FixedClaim = PublicClaim & { run?: string; fixedBy?: string };

export interface PublicFinding extends PublicClaim {
  since?: 'still-there' | 'not-rechecked' | 'new';
  ruling?: 'agree' | 'disagree' | 'unsure';
  judgement?: { by: string; reason: string; unsupported?: boolean };
  proof?: ProofResult;
  proofDetails?: {
    summary: string;
    command?: string;
    test?: string;
    fix?: string;
    failure?: string;
    appliedIn?: string;
  };
  applied?: boolean;
  state: FindingState;
  stateReason?: string;
}

export interface PublicScreen {
  page: string;
  image: string;
  before?: string;
  errors: string[];
}

export interface PublicSlice extends Partial<WritersWord> {
  screens: PublicScreen[];
  prompt: string;
  title: string;
  needs: string[];
  stage: string;
  result: 'shipped' | 'parked' | 'not-started';
  reason: string;
  runId?: string;
  question?: string;
  toAllow?: string[];
  paused?: boolean;
  dropped?: boolean;
  checkout?: string;
  base?: string;
  workCommit?: string;
  tip?: string;
  logFile?: string;
  tokens?: number;
  tokensUnknown?: boolean;
  milliseconds?: number;
}
