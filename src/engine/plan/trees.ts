// The trees of the jobs. "Gates, then review, then judge" is put together here, and nowhere else.

import type { BriefRequest } from '../../brief/request';
import type { Relation } from '../../model/relation';
import { ROLES } from '../../model/roles';
import type { Site } from '../../model/site';
import type { Target } from '../../model/subject';
import type { Condition, StageName, Step, StepOf } from './step';
import { STAGE_ORDER } from './step';
import type { AgentPlan, GatePlan, Task } from './task';

export interface Review extends Omit<StepOf<'read'>, 'kind'> {
  judge?: AgentPlan;
  /** Gates to run before an audit, or beside it. */
  gates?: GatePlan & { together: boolean };
}

export interface Writing {
  task: Task;
  gates: GatePlan;
  experiments?: Omit<StepOf<'experiments'>, 'kind' | 'gates'>;
  companions: string[];
  continues?: string;
  followUp?: FollowUp;
}

/** The review that follows a writer. It is frozen and briefed only once the work exists. */
export interface FollowUp extends Omit<StepOf<'review-due'>, 'kind'> {
  /** Empty when no reviewer is known; `whyNot` then says so. */
  reviewers: AgentPlan[];
  judge?: AgentPlan;
  brief: BriefRequest;
  template?: string;
  withGates: boolean;
  /** The review that there always is, when no audit is due. */
  otherwise?: Task;
}

export interface Loop {
  stages: LoopStage[];
  /** The work that the later stages look at. */
  target: Target;
  /** How the implement stage is bounded and gated, whoever does it. */
  write: Pick<Writing, 'gates' | 'experiments' | 'companions'>;
}

export interface LoopStage {
  name: StageName;
  /** Absent for a stage that the user or the caller does. */
  agent?: AgentPlan;
  brief: BriefRequest;
  network?: boolean;
  judge?: AgentPlan;
}

export function reviewTree({ judge, gates, ...reading }: Review): Step {
  const read: Step = { ...reading, kind: 'read', sharedWith: judge };
  const judging = judge && when('open-findings', child('judge', { kind: 'judge', agent: judge }));
  if (!gates) return sequence(read, judging);
  const { together, ...plan } = gates;
  return sequence(...gatesThen(child('gates', { kind: 'gates', gates: plan }), read, together), judging);
}

export function writingTree({ task, gates, experiments, companions, continues, followUp }: Writing): Step {
  const write: Step = { kind: 'write', task, companions, state: gates.except, session: gates.session, continues };
  const gating: Step = { kind: 'gates', gates, optional: ROLES[task.brief.role].card !== 'implement' };
  // A review is asked about what the experiments show, so it waits for them even when it does not wait for the gates.
  const checking = sequence(
    experiments && { ...experiments, kind: 'experiments', gates },
    followUp && followUpTree(followUp),
  );
  return sequence(write, ...gatesThen(gating, checking, followUp?.withGates ?? false));
}

/** A writer's tree with this many rounds, whatever it had. Without a number it stays as it is. */
export function withRounds(tree: Step, most?: number): Step {
  if (most === undefined) return tree;
  const step = tree.kind === 'rounds' ? tree.step : tree;
  return most > 0 ? { kind: 'rounds', most, step } : step;
}

/** The gates on a commit, away from the user's files. */
export function trialTree(site: Site, commit: string, gates: GatePlan, writer?: AgentPlan, titles?: string[]): Step {
  return { kind: 'in-checkout', site, commit, writer, titles, step: { kind: 'gates', gates, optional: true } };
}

export function queueTree(opening: StepOf<'open-branch'>, building: StepOf<'side-by-side'>): Step {
  return sequence(opening, building);
}

export function loopTree(loop: Loop): Step {
  const { gates } = loop.write;
  const gating: StepOf<'stage'> = { kind: 'stage', name: 'implement', step: { kind: 'gates', gates } };
  const steps = STAGE_ORDER.flatMap((name): Step[] => {
    const planned = loop.stages.find((each) => each.name === name);
    // Work that was done before the loop, or by hand, passes the same gates.
    if (!planned) return name === 'implement' && gates.commands.length > 0 ? [{ ...gating, mandatory: true }] : [];
    const stage: Step = { kind: 'stage', name, step: stageTree(planned, loop) };
    if (name === 'implement' && !planned.agent) return [stage, gating];
    return [name === 'visual' ? when('screens-changed', stage) : stage];
  });
  return sequence(...steps, { kind: 'sum-up' });
}

function stageTree({ name, agent, brief, network, judge }: LoopStage, { stages, target, write }: Loop): Step {
  if (!agent) return { kind: 'hand-back', brief };
  if (name === 'implement') {
    const { agent: reviewer, brief: review } = stages.find((each) => each.name === 'validate') ?? {};
    const followUp = reviewer && review && { reviewers: [reviewer], brief: review, onlyToAsk: true, withGates: false };
    return writingTree({ task: { agent, brief, network }, ...write, followUp });
  }
  const tasks = [{ agent, brief }];
  return reviewTree(name === 'practices' ? { tasks, needsGuidance: true } : { tasks, target, judge });
}

function followUpTree({ reviewers, brief, judge, template, otherwise, withGates: _, ...due }: FollowUp): Step {
  const tasks = reviewers.map((agent) => ({ agent, brief }));
  const review = tasks.length > 0 ? child('review', reviewTree({ tasks, judge, template })) : undefined;
  if (!otherwise || !review) return sequence({ ...due, kind: 'review-due' }, review);
  return sequence(
    { ...due, kind: 'review-due', always: true },
    when('audit-due', review),
    when('no-audit-due', child('review', reviewTree({ tasks: [otherwise], judge }))),
  );
}

function gatesThen(gates: Step, review: Step, together: boolean): Step[] {
  return together ? [{ kind: 'together', steps: [gates, review] }] : [gates, review];
}

function sequence(...steps: (Step | undefined)[]): Step {
  return { kind: 'sequence', steps: steps.filter((step) => step !== undefined) };
}

function child(relation: Relation, step: Step): Step {
  return { kind: 'child', relation, step };
}

function when(condition: Condition, step: Step): Step {
  return { kind: 'when', condition, step };
}
