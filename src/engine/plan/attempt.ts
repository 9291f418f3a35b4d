// An attempt is a writer's job with all that checks it, as data. Every later turn is made from the same data.

import { join } from 'node:path';
import * as v from 'valibot';
import { BRIEF_REQUEST, type BriefRequest } from '../../brief/request';
import { pathInside } from '../../files/paths';
import type { Requirement } from '../../model/asked-item';
import { PLACE } from '../../model/mutant';
import type { Infer } from '../../model/schema';
import { optionalFlag, optionalText, texts } from '../../model/schema';
import { TARGET } from '../../model/subject';
import { AGENT_PLAN, type AgentPlan, GATE_PLAN, TASK, type Task } from './task';

export const TESTS = v.picklist(['required', 'optional']);
export type Tests = Infer<typeof TESTS>;

export const EXPERIMENTS = v.object({
  /** By default a writer's own reason for having no test is enough. */
  tests: v.optional(TESTS),
  network: optionalFlag,
  /** The user has turned them off, which the verdict says. */
  off: optionalFlag,
  /** The time for breaking the changed lines. By default it follows from the gate's own. */
  mutantSeconds: v.optional(v.number()),
  /** Lines that the writer is to test, though it does not change them. */
  lines: v.optional(v.array(PLACE)),
});

/** The review that follows a writer. It is frozen and briefed only once the work exists. */
const FOLLOW_UP = v.object({
  /** Empty when no reviewer is known, and `whyNot` then says so. */
  reviewers: v.array(AGENT_PLAN),
  whyNot: optionalText,
  judge: v.optional(AGENT_PLAN),
  brief: BRIEF_REQUEST,
  /** The project's audit template. */
  template: optionalText,
  /** It runs beside the gates. */
  withGates: v.boolean(),
  /** By default, the files that the writer changed. */
  target: v.optional(TARGET),
  /** The review whose findings the writer was fixing. Without one, a review is due only as an audit. */
  follows: optionalText,
  /** A later stage reviews the work, so one is due here only for what an experiment leaves to a reviewer. */
  onlyToAsk: optionalFlag,
  /** The review that there always is, when no audit is due. */
  otherwise: v.optional(TASK),
});
export type FollowUp = Infer<typeof FOLLOW_UP>;

export const ATTEMPT = v.object({
  kind: v.literal('attempt'),
  task: TASK,
  gates: GATE_PLAN,
  experiments: v.optional(EXPERIMENTS),
  followUp: v.optional(FOLLOW_UP),
  /** Paths that may change beside the allow-list, such as lockfiles. */
  companions: texts,
  /** Paths that the user accepted after the fact. If the gates depend on them, the reviewer settles that. */
  accepted: v.optional(texts),
  /** The run whose work this turn carries on, and is measured from. */
  continues: optionalText,
  /** How many times its failures go back to the writer. */
  rounds: v.optional(v.number()),
  /** The user has done this turn's work, so no writer starts. */
  byUser: optionalFlag,
});
export type Attempt = Infer<typeof ATTEMPT>;

/** What the user has added to an attempt since it began. */
export const TOLD = v.object({
  later: texts,
  allow: texts,
  commands: texts,
  /** Their comments on lines. The writer and the reviewer answer for each, as for a requirement. */
  comments: v.optional(texts),
  tests: v.optional(TESTS),
  /** The prompt, as they have rewritten it. */
  ...v.pick(BRIEF_REQUEST, ['prompt', 'requirements']).entries,
});
export type Told = Infer<typeof TOLD>;

export const NOTHING_TOLD: Told = { later: [], allow: [], commands: [] };

const both = (one: string[] = [], other: string[] = []) => [...new Set([...one, ...other])];

export function allTold(before: Told = NOTHING_TOLD, now: Told): Told {
  const joined = (key: 'later' | 'allow' | 'commands' | 'comments') => both(before[key], now[key]);
  return {
    ...before,
    ...now,
    later: joined('later'),
    allow: joined('allow'),
    commands: joined('commands'),
    comments: joined('comments'),
  };
}

export function withTold(
  given: Attempt,
  { later, allow, commands, comments = [], tests, ...prompt }: Told = NOTHING_TOLD,
): Attempt {
  // The reviewer judges the work by what was asked in the end.
  const attempt = withBriefs(given, (brief) => ({
    ...brief,
    ...(later.length > 0 && { later: both(brief.later, later) }),
    ...(prompt.prompt && prompt),
    ...(comments.length > 0 && { requirements: withComments((prompt.prompt ? prompt : brief).requirements, comments) }),
  }));
  const { task, experiments } = attempt;
  const { bounds } = task.brief;
  const wider = bounds && {
    ...bounds,
    // An empty list is the whole project, which a path must not narrow.
    allow: bounds.allow.length > 0 ? both(bounds.allow, allow) : [],
    commands: both(bounds.commands, commands),
  };
  return {
    ...attempt,
    task: { ...task, brief: { ...task.brief, bounds: wider } },
    experiments: experiments && { ...experiments, tests: tests ?? experiments.tests },
    accepted: both(attempt.accepted, allow),
  };
}

function withComments(requirements: Requirement[] = [], comments: string[]): Requirement[] {
  const added = comments.map((text, at) => ({ id: `R${requirements.length + at + 1}`, text, kind: 'must' as const }));
  return [...requirements, ...added];
}

/** Its next turn. `follows` is the review whose findings the writer is handed. */
export function withTurn(attempt: Attempt, task: Task, continues: string, follows?: string): Attempt {
  const { followUp } = attempt;
  const [reviewer] = followUp?.reviewers ?? [];
  // The audit was routed away from the first writer. If its reviewer now does the writing, the user decides again.
  const reviewsItself = reviewer?.backend === task.agent.backend && !reviewer.sameVendor;
  const whyNot = reviewsItself ? `${task.agent.backend}, the usual reviewer, wrote this work` : followUp?.whyNot;
  return {
    ...attempt,
    task,
    continues,
    followUp: followUp && { ...followUp, whyNot, follows: follows ?? followUp.follows },
  };
}

/** The same attempt in another checkout. `folder` is where its gates run there. */
export function inCheckout(attempt: Attempt, checkout: string, folder: string): Attempt {
  const moved = withBriefs(attempt, (brief) => ({
    ...brief,
    project: checkout,
    rules: brief.rules.map((rule) => {
      const inside = pathInside(brief.project, rule.file);
      return inside === undefined ? rule : { ...rule, file: join(checkout, inside) };
    }),
  }));
  return { ...moved, gates: { ...attempt.gates, cwd: join(checkout, folder) } };
}

export function withBriefs(attempt: Attempt, change: (brief: BriefRequest) => BriefRequest): Attempt {
  const { task, followUp } = attempt;
  const changed = (each: Task) => ({ ...each, brief: change(each.brief) });
  const otherwise = followUp?.otherwise && changed(followUp.otherwise);
  return {
    ...attempt,
    task: changed(task),
    followUp: followUp && { ...followUp, brief: change(followUp.brief), otherwise },
  };
}

/** The reviews that may follow it. */
export function reviewTasksOf({ followUp }: Attempt): Task[] {
  if (!followUp) return [];
  const { reviewers, brief, otherwise } = followUp;
  return [...reviewers.map((agent) => ({ agent, brief })), ...(otherwise ? [otherwise] : [])];
}

/** Every agent that it may start. */
export function crewOf(attempt: Attempt): AgentPlan[] {
  const judge = attempt.followUp?.judge;
  return [...[attempt.task, ...reviewTasksOf(attempt)].map(({ agent }) => agent), ...(judge ? [judge] : [])];
}
