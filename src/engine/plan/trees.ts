// The trees of a review and of the full loop.

import type { BriefRequest } from '../../brief/request';
import type { Relation } from '../../model/relation';
import type { Target } from '../../model/subject';
import type { Attempt } from './attempt';
import type { Condition, StageName, Step, StepOf } from './step';
import { STAGE_ORDER } from './step';
import type { AgentPlan, GatePlan } from './task';

export interface Review extends Omit<StepOf<'read'>, 'kind'> {
  judge?: AgentPlan;
  /** Gates to run before an audit, or beside it. */
  gates?: GatePlan & { together: boolean };
}

export interface Loop {
  stages: LoopStage[];
  /** The work that the later stages look at. */
  target: Target;
  /** How the implement stage is bounded and gated, whoever does it. */
  write: Pick<Attempt, 'gates' | 'experiments' | 'companions'>;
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
  const steps = [child('gates', { kind: 'gates', gates: plan }), read];
  return sequence(...(together ? [{ kind: 'together' as const, steps }] : steps), judging);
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
    return { kind: 'attempt', task: { agent, brief, network }, ...write, followUp };
  }
  const tasks = [{ agent, brief }];
  return reviewTree(name === 'practices' ? { tasks, needsGuidance: true } : { tasks, target, judge });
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
