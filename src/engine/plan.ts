import type { Address, BriefRequest } from '../brief/request';
import type { WorkingTree } from '../git/repository';
import type { RunRecord } from '../model/run';
import type { Target } from '../model/subject';

/** A job with every route and consent settled. It is stored as plan.json, and the runner never asks. */
export type Plan = ReadPlan | JudgePlan | WritePlan | VerifyPlan | LoopPlan;

export interface StoredPlan {
  version: 1;
  tree: WorkingTree;
  plan: Plan;
  retention: { keepRuns: number; keepDays: number };
}

export interface AgentPlan {
  backend: string;
  /** The CLI that was found. */
  program: string;
  model?: string;
  effort?: string;
  permissions: 'strict' | 'auto';
  timeoutSeconds: number;
  routeReason: string;
  sameVendor: boolean;
}

/** One agent and what it is told. */
export interface Task {
  agent: AgentPlan;
  brief: BriefRequest;
  /** The brief as the user rewrote it. */
  edited?: { text: string; address: Address };
  /** The session to go on with. `cutShort`: it stopped before it had done this same job. */
  resume?: { sessionId: string; cutShort: boolean };
  network?: boolean;
}

/** A read-only job: several tasks are several opinions on one snapshot. */
export interface ReadPlan {
  kind: 'read';
  tasks: Task[];
  judge?: AgentPlan;
  /** Gates to run before an audit, or beside it. */
  gates?: GatePlan & { together: boolean };
}

export interface JudgePlan {
  kind: 'judge';
  agent: AgentPlan;
}

export interface GatePlan {
  commands: string[];
  /** For each command that the profile approves: the scripts that it ran when the user saw it. */
  approved: Record<string, string>;
  cwd: string;
  timeoutSeconds: number;
  /** The cockpit's own folders: editing them does not outdate a gate run. */
  except: string[];
  /** The key of the session that the work belongs to. */
  session: string;
}

export interface WritePlan {
  kind: 'write';
  task: Task;
  gates: GatePlan;
  /** Paths that may change beside the allow-list, such as lockfiles. */
  companions: string[];
  /** The earlier attempt whose work this one carries on, and is measured from. */
  continues?: string;
  followUp?: FollowUp;
}

/** The review that follows a writer. It is frozen and briefed only once the work exists. */
export interface FollowUp {
  /** Absent when no reviewer is known; `whyNot` then says so. */
  agent?: AgentPlan;
  whyNot?: string;
  /** The other reviewers, when several opinions are to be repeated. */
  others?: AgentPlan[];
  judge?: AgentPlan;
  brief: BriefRequest;
  /** By default, the files that the writer changed. */
  target?: Target;
  /** The review whose findings the writer was fixing. Without one, the review runs only when an audit is due. */
  follows?: string;
  /** The project's audit template. */
  template?: string;
  withGates: boolean;
}

export interface VerifyPlan {
  kind: 'verify';
  gates: GatePlan;
}

export interface LoopPlan {
  kind: 'loop';
  stages: LoopStage[];
  /** The work that the later stages look at. */
  target: Target;
  /** How the implement stage is bounded and gated, whoever does it. */
  write: Pick<WritePlan, 'gates' | 'companions'>;
}

export type StageName = 'practices' | 'implement' | 'validate' | 'visual' | 'coherence';

export interface LoopStage {
  name: StageName;
  /** Absent for a stage that the user or the caller does. */
  agent?: AgentPlan;
  brief: BriefRequest;
  network?: boolean;
  judge?: AgentPlan;
}

/** A prepared job. Its folder exists, but nothing runs and no reader sees it until it is started. */
export interface PreparedJob<Kind extends Plan = Plan> {
  id: string;
  plan: Kind;
  facts: Pick<RunRecord, 'role' | 'asked'> & Partial<RunRecord>;
  /** Two drafts with the same key are the same request, and the second joins the first's run. */
  sameAs?: string;
}

export function tasksOf(plan: Plan): Task[] {
  if (plan.kind === 'read') return plan.tasks;
  if (plan.kind === 'loop')
    return plan.stages.flatMap(({ agent, brief, network }) => (agent ? { agent, brief, network } : []));
  return plan.kind === 'write' ? [plan.task] : [];
}

/** What a record says of the agent that makes it. */
export function agentFacts({ backend, model, effort, routeReason, sameVendor }: AgentPlan): Partial<RunRecord> {
  return { backend, model, effort, routeReason, sameVendor };
}

export const STAGE_ORDER: StageName[] = ['practices', 'implement', 'validate', 'visual', 'coherence'];
