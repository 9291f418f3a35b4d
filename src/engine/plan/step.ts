// A job other than a queue is one tree of steps, with every route and consent settled.

import * as v from 'valibot';
import { BRIEF_REQUEST } from '../../brief/request';
import type { Relation } from '../../model/relation';
import { RELATION } from '../../model/relation';
import type { Infer } from '../../model/schema';
import { optionalFlag, optionalText, text, texts } from '../../model/schema';
import { SITE } from '../../model/site';
import { TARGET } from '../../model/subject';
import { ATTEMPT, EXPERIMENTS } from './attempt';
import { AGENT_PLAN, GATE_PLAN, TASK } from './task';

export const STAGE_ORDER = ['practices', 'implement', 'validate', 'visual', 'coherence'] as const;
export type StageName = (typeof STAGE_ORDER)[number];

/** The install and the gates on a commit, in a workspace. With `titles`, the commit hooks are tried too, with those as messages. */
export const TRIAL = v.object({
  kind: v.literal('trial'),
  site: SITE,
  commit: text,
  gates: GATE_PLAN,
  writer: v.optional(AGENT_PLAN),
  titles: v.optional(texts),
});

/** The steps that do something. */
const ACTION = v.variant('kind', [
  // Agents read and report. Several tasks are several opinions on one snapshot.
  v.object({
    kind: v.literal('read'),
    tasks: v.pipe(v.array(TASK), v.nonEmpty()),
    /** What to freeze first, when it did not exist yet as the job was prepared. */
    target: v.optional(TARGET),
    /** The project's audit template, for a brief that is finished only once the work is frozen. */
    template: optionalText,
    /** The run of several opinions that this one completes. */
    completes: optionalText,
    /** A judge that will be given the same files. */
    sharedWith: v.optional(AGENT_PLAN),
    /** The answer has to cite each vendor's own guidance. */
    needsGuidance: optionalFlag,
    /** The answer is a plan. This agent reads it, and the planner then revises it. */
    critic: v.optional(TASK),
  }),
  ATTEMPT,
  TRIAL,
  v.object({
    kind: v.literal('gates'),
    gates: GATE_PLAN,
    /** Having no gate is fine, as it is for prose. */
    optional: optionalFlag,
  }),
  // Runs the test gates on variations of the frozen change, in a workspace.
  v.object({ kind: v.literal('experiments'), gates: GATE_PLAN, ...EXPERIMENTS.entries }),
  // An agent rules on the open findings of the run above.
  v.object({ kind: v.literal('judge'), agent: AGENT_PLAN }),
  // For each of these findings of the run above, an agent writes a test and a fix, and we run them.
  v.object({
    kind: v.literal('proof'),
    /** `approved` names the run of a proof that is written already, and whose command the user has now allowed. */
    findings: v.array(v.union([v.object({ id: text, task: TASK }), v.object({ id: text, approved: text })])),
    gates: GATE_PLAN,
    network: optionalFlag,
  }),
  // The user or the caller is given a brief, and the job waits for their result.
  v.object({ kind: v.literal('hand-back'), brief: BRIEF_REQUEST }),
  // Gives a loop the result of its stages.
  v.object({ kind: v.literal('sum-up') }),
]);
export type Action = Infer<typeof ACTION>;

const CONDITION = v.picklist(['open-findings', 'screens-changed']);
export type Condition = Infer<typeof CONDITION>;

/** A recursive type cannot be inferred, so the steps that hold others are spelled out, and `STEP` is held to them. */
export type Step =
  | Action
  /** In order, until one halts. */
  | { kind: 'sequence'; steps: Step[] }
  | { kind: 'together'; steps: Step[] }
  | { kind: 'when'; condition: Condition; step: Step }
  /** With a record and a verdict of its own. */
  | { kind: 'child'; relation: Relation; step: Step }
  /** A child that is not run again once it is done, and that halts its sequence until then. A `mandatory` one cannot be waived. */
  | { kind: 'stage'; name: StageName; step: Step; mandatory?: boolean };

const inner = v.lazy(() => STEP);

export const STEP: v.GenericSchema<unknown, Step> = v.variant('kind', [
  ACTION,
  v.object({ kind: v.literal('sequence'), steps: v.array(inner) }),
  v.object({ kind: v.literal('together'), steps: v.array(inner) }),
  v.object({ kind: v.literal('when'), condition: CONDITION, step: inner }),
  v.object({ kind: v.literal('child'), relation: RELATION, step: inner }),
  v.object({ kind: v.literal('stage'), name: v.picklist(STAGE_ORDER), step: inner, mandatory: optionalFlag }),
]);

export type StepOf<Kind extends Step['kind']> = Extract<Step, { kind: Kind }>;
