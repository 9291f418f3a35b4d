// What a step is given, and what it gives back.

import type { ReadSide } from '../../evidence/gates-intact';
import type { RawSnapshot } from '../../git/raw/snapshot';
import type { Check } from '../../model/finding';
import type { SliceStage } from '../../model/queue';
import type { Conclusion, FileChange, GateResult, RunFacts, RunRecord } from '../../model/record';
import type { Run } from '../../model/run';
import type { Subject } from '../../model/subject';
import type { Report } from '../../verdict/report/parse';
import type { Workspace } from '../../workspace/workspace';
import type { Execution } from '../agent/execution';
import type { StageName, Step } from '../plan/step';
import type { AgentPlan, Task } from '../plan/task';
import type { Scratch } from '../workspace/scratch';
import type { Given } from '../workspace/use';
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
  /** The writer's run, whose evidence the review is told. */
  writer?: string;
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
    /** It was handed the lines that its tests miss. */
    heardLines?: boolean;
    /** It goes on with the packages that it asked for, and may have nothing left to change. */
    afterInstall?: boolean;
  };
  /** A round is left, and the writer has not been told of the lines that its tests miss. */
  mayHandLinesBack?: boolean;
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

/** What an attempt has when it is made in a workspace, with nobody there. */
export interface Away {
  /** The commit that its work starts from. */
  base: string;
  /** The files in which it was handed conflict markers. */
  conflicts?: string[];
  /** The user's ignored files. */
  given(): Promise<Given>;
  /** A second workspace, in which its commit is tried. It is the attempt's until an agent starts. */
  spare(): Promise<Workspace>;
  /** Before each stage, with the backend that is about to be paid. It may wait, and throws if that is not to begin. */
  entering(stage: SliceStage, backend?: string): Promise<void>;
  /** An agent has ended. */
  spent(run: Pick<RunRecord, 'id' | 'backend' | 'outcome' | 'failure' | 'sessionId' | 'usage'>): void;
}

export interface GatesRun extends Pick<RunRecord, 'gatedTree'>, Pick<Known, 'scratch'> {
  gates: GateResult[];
  /** They cast doubt on the results. */
  checks: Check[];
  /** The writer's ignored files that the gates made again. */
  remade?: string[];
}

export interface Workplace extends Execution {
  away?: Away;
}

export interface StepScope extends Workplace {
  /** The run that the step works on, as it was opened. */
  run: RunRecord;
  known: Known;
  /** Runs a tree as a child run. Its failure is its own record's, and never the parent's. */
  runChild(facts: RunFacts, tree: Step, known?: Result): Promise<RunRecord>;
}
