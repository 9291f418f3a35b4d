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
import type { Task } from '../plan/task';

/** What the steps so far have established. A step returns what it adds. */
export interface Known {
  /** Those of the run that the step works on. */
  checks: Check[];
  /** The names of earlier checks that these take the place of. */
  replaces?: string[];
  /** The gates as they ran on a writer's work. */
  gates?: GateResult[];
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
  /** For a round after the first: what its task gains, and the review whose findings it was handed. */
  round?: { task: Pick<Task, 'turn' | 'resume'>; review?: string };
  /** That round's writer changed nothing. */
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
}

export interface StepScope extends Execution {
  /** The run that the step works on, as it was opened. */
  run: RunRecord;
  known: Known;
  /** Runs a tree as a child run. Its failure is its own record's, and never the parent's. */
  runChild(facts: Partial<RunRecord>, tree: Step, known?: Result): Promise<RunRecord>;
}
