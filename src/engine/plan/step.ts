// A plan is one tree of steps, with every route and consent settled.

import * as v from 'valibot';
import { BRIEF_REQUEST } from '../../brief/request';
import type { Relation } from '../../model/relation';
import { RELATION } from '../../model/relation';
import type { Infer } from '../../model/schema';
import { dictionary, optionalFlag, optionalText, text, texts } from '../../model/schema';
import { SITE, type Site } from '../../model/site';
import { TARGET } from '../../model/subject';
import { LIMITS, type Limits } from './limits';
import { AGENT_PLAN, type AgentPlan, GATE_PLAN, TASK } from './task';

export const STAGE_ORDER = ['practices', 'implement', 'validate', 'visual', 'coherence'] as const;
export type StageName = (typeof STAGE_ORDER)[number];

export const TESTS = v.picklist(['required', 'optional']);
export type Tests = Infer<typeof TESTS>;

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
  }),
  // An agent writes, and we measure it. Its sequence goes on only if there is finished work to check.
  v.object({
    kind: v.literal('write'),
    task: TASK,
    /** Paths that may change beside the allow-list, such as lockfiles. */
    companions: texts,
    /** Paths that the user accepted after the fact. */
    accepted: v.optional(texts),
    /** The cockpit's own folders, which a writer has no business in unless they are stated. */
    state: v.optional(texts),
    /** The key of the session that the work belongs to. */
    session: text,
    /** The earlier attempt whose work this one carries on, and is measured from. */
    continues: optionalText,
  }),
  v.object({
    kind: v.literal('gates'),
    gates: GATE_PLAN,
    /** Having no gate is fine, as it is for prose. */
    optional: optionalFlag,
  }),
  // Runs the test gates on variations of a writer's work, or of the frozen change, in a workspace.
  v.object({
    kind: v.literal('experiments'),
    gates: GATE_PLAN,
    /** By default a writer's own reason for having no test is enough. */
    tests: v.optional(TESTS),
    network: optionalFlag,
    /** The user has turned them off, which the verdict says. */
    off: optionalFlag,
  }),
  // Freezes a writer's work. Its sequence goes on only if a review of that is due and can run.
  v.object({
    kind: v.literal('review-due'),
    /** By default, the files that the writer changed. */
    target: v.optional(TARGET),
    /** The review whose findings the writer was fixing. Without one, a review is due only as an audit. */
    follows: optionalText,
    /** A later stage reviews the work, so one is due here only for what an experiment leaves to a reviewer. */
    onlyToAsk: optionalFlag,
    /** Paths that the user has accepted. If the gates depend on them, the reviewer settles that too. */
    accepted: v.optional(texts),
    /** It is due whatever the work is. */
    always: optionalFlag,
    /** Why no reviewer can follow. */
    whyNot: optionalText,
  }),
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

const CONDITION = v.picklist(['open-findings', 'screens-changed', 'audit-due', 'no-audit-due']);
export type Condition = Infer<typeof CONDITION>;

const BRANCHING = v.object({
  /** The user's commit, where the branch is now if it exists, and where it is to be. */
  base: text,
  from: optionalText,
  start: text,
  /** `start` is a commit of the user's uncommitted prompts. */
  holdsPrompts: optionalFlag,
  /** A digest of each prompt, as `start` holds it. */
  prompts: dictionary(text),
  /** The branch starts again from the user's commit, and these shipped slices join it again. */
  rejoin: v.optional(texts),
  /** The branch stays as it is, unchecked: this sitting only goes on with what was confirmed before. */
  atRest: optionalFlag,
});

/** A recursive type cannot be inferred, so the steps that hold others are spelled out, and `STEP` is held to them. */
export type Step =
  | Action
  /** In order, until one halts. */
  | { kind: 'sequence'; steps: Step[] }
  | { kind: 'together'; steps: Step[] }
  /** Runs a writer's tree again with its failures handed back, up to `most` times. */
  | { kind: 'rounds'; most: number; step: Step }
  | { kind: 'when'; condition: Condition; step: Step }
  /** With a record and a verdict of its own. */
  | { kind: 'child'; relation: Relation; step: Step }
  /** A child that is not run again once it is done, and that halts its sequence until then. A `mandatory` one cannot be waived. */
  | { kind: 'stage'; name: StageName; step: Step; mandatory?: boolean }
  /** The gates on a commit, in a workspace. With `titles`, the commit hooks are tried too, with those as messages. */
  | { kind: 'in-checkout'; site: Site; commit: string; step: Step; writer?: AgentPlan; titles?: string[] }
  /** Puts a queue's branch at its start, unless the `check` on that commit is red. */
  | ({ kind: 'open-branch'; check?: Step } & Infer<typeof BRANCHING>)
  /** Builds the slices named in `take`, each in a workspace, and closes those that ship onto the branch. */
  | { kind: 'side-by-side'; site: Site; limits: Limits; slices: PlannedSlice[]; take: string[] };

/** A writer's tree, planned for the user's checkout. No walk enters it: it is a job of its own once it is moved. */
export interface PlannedSlice {
  prompt: string;
  asked: string;
  /** It is a prompt of the cockpit, and so is closed. */
  inCockpit?: boolean;
  step: Step;
}

const inner = v.lazy(() => STEP);

export const STEP: v.GenericSchema<unknown, Step> = v.variant('kind', [
  ACTION,
  v.object({ kind: v.literal('sequence'), steps: v.array(inner) }),
  v.object({ kind: v.literal('together'), steps: v.array(inner) }),
  v.object({ kind: v.literal('rounds'), most: v.number(), step: inner }),
  v.object({ kind: v.literal('when'), condition: CONDITION, step: inner }),
  v.object({ kind: v.literal('child'), relation: RELATION, step: inner }),
  v.object({ kind: v.literal('stage'), name: v.picklist(STAGE_ORDER), step: inner, mandatory: optionalFlag }),
  v.object({
    kind: v.literal('in-checkout'),
    site: SITE,
    commit: text,
    step: inner,
    writer: v.optional(AGENT_PLAN),
    titles: v.optional(texts),
  }),
  v.object({ kind: v.literal('open-branch'), check: v.optional(inner), ...BRANCHING.entries }),
  v.object({
    kind: v.literal('side-by-side'),
    site: SITE,
    limits: LIMITS,
    slices: v.array(v.object({ prompt: text, asked: text, inCockpit: optionalFlag, step: inner })),
    take: texts,
  }),
]);

export type StepOf<Kind extends Step['kind']> = Extract<Step, { kind: Kind }>;
