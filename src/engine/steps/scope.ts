// What a step is given, and what it gives back.

import type { RawSnapshot } from '../../git/raw/snapshot';
import type { Check } from '../../model/finding';
import type { Conclusion, FileChange, GateResult, RunRecord } from '../../model/record';
import type { Run } from '../../model/run';
import type { Subject } from '../../model/subject';
import type { ReadSide } from '../../verdict/checks/gates-intact';
import type { Report } from '../../verdict/report/parse';
import type { Execution } from '../agent/execution';
import type { StageName, Step } from '../plan/step';
import type { AgentPlan, GatePlan, Task } from '../plan/task';
import type { Scratch } from '../workspace/scratch';
import type { Progress } from './progress';

/** What the steps so far have established. A step returns what it adds. */
export interface Known {
  /** Those of the run that the step works on. */
  checks: Check[];
  /** The names of earlier checks that these take the place of. */
  replaces?: string[];
  /** The gates as they ran on a writer's work. */
  gates?: GateResult[];
  /** The workspace in which they ran on its commit, if they did, and how many milliseconds that took. */
  scratch?: Scratch & { gatesTook: number };
  /** How that run comes out, unless a later step says otherwise. */
  conclusion?: Conclusion;
  /** The rest of this sequence has nothing to do. */
  halted?: boolean;
  /** What a writer has finished in this run. */
  work?: Work;
  /** What is under review. */
  frozen?: { subject: Subject; frozenIn: string };
  /** What the experiments on that work leave to its reviewer. */
  asks?: string[];
  /** The review whose findings a judge would rule on. */
  review?: RunRecord;
  /** The family that wrote the work. */
  author?: string;
  /** The run that this one repeats or carries on. */
  earlier?: string;
  /** For a round after the first. */
  round?: {
    /** What its task gains. */
    task: Pick<Task, 'turn' | 'resume'>;
    /** The review whose findings it was handed. */
    review?: string;
    /** It was asked for a test, or for its reason to have none. */
    owesTest?: boolean;
    /** It goes on with the packages that it asked for, and may have nothing left to change. */
    afterInstall?: boolean;
  };
  /** The run was cut off, and is taken up again: with its writer's report if it had one, and perhaps its review too. */
  resumed?: Pick<Progress, 'reported'> & { reviewed?: boolean };
  /** The frozen work calls for an audit. */
  auditDue?: boolean;
  /** That round's writer changed nothing, and gave no reason that it was asked for. */
  idle?: boolean;
  /** The loop's stages that are done. */
  stages?: Partial<Record<StageName, Run>>;
}

export type Result = Partial<Known>;

export interface Work {
  /** What the agent changed, and the commit that it started from. */
  paths: string[];
  base?: string;
  claimedGates: Report['claimedGates'];
  written?: Written;
}

/** A writer's change, as it was measured. */
export interface Written {
  changes: FileChange[];
  before: RawSnapshot;
  read: ReadSide;
  /** Its reason for having added no test. */
  noTest?: string;
  writer: AgentPlan;
}

/** How a queue follows a slice's steps, and holds them back. */
export interface Overseer {
  /** May wait, and throws if the step is not to begin. */
  entering(step: Step): Promise<void>;
  /** An agent has ended. */
  spent(run: Pick<RunRecord, 'id' | 'backend' | 'outcome' | 'failure' | 'sessionId' | 'usage'>): void;
  /** Comes before any git call on what the writer left. */
  afterWriter(): Promise<void>;
  /** Installs the packages that the turn in run `id` asks for. `halts`: the gates would not be testing this work. */
  settleTurn(id: string): Promise<{ checks: Check[]; halts: boolean }>;
  /** Whether the writer has yet to hear of this change to its packages. From now on it has. */
  isNews(packages: string): boolean;
  gatesOnCommit(scope: StepScope, plan: GatePlan): Promise<GatesRun>;
  /** Fails while the work still holds a conflict that it was handed. */
  conflictsLeft(): Check | undefined;
}

export interface GatesRun extends Pick<RunRecord, 'gatedTree'>, Pick<Known, 'scratch'> {
  gates: GateResult[];
  /** They cast doubt on the results. */
  checks: Check[];
  /** The writer's ignored files that the gates made again. */
  remade?: string[];
}

export interface Workplace extends Execution {
  overseer?: Overseer;
}

export interface StepScope extends Workplace {
  /** The run that the step works on, as it was opened. */
  run: RunRecord;
  known: Known;
  /** Runs a tree as a child run. Its failure is its own record's, and never the parent's. */
  runChild(facts: Partial<RunRecord>, tree: Step, known?: Result): Promise<RunRecord>;
  /** Runs a tree on a run that the step has opened itself, and stores what it comes to. */
  runTree(place: Workplace, run: RunRecord, tree: Step, known: Known): Promise<void>;
}
