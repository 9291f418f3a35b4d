// Version 1 of plan.json had five kinds of plan. Each is read as the tree that the same job has today.

import * as v from 'valibot';
import { BRIEF_REQUEST } from '../../brief/request';
import { optionalFlag, optionalText, texts } from '../../model/schema';
import { TARGET } from '../../model/subject';
import type { Step } from './step';
import { STAGE_ORDER } from './step';
import { AGENT_PLAN, GATE_PLAN, TASK } from './task';
import { loopTree, reviewTree } from './trees';

const judge = v.optional(AGENT_PLAN);
const bounds = { gates: GATE_PLAN, companions: texts };

const FOLLOW_UP = v.pipe(
  v.object({
    agent: v.optional(AGENT_PLAN),
    others: v.optional(v.array(AGENT_PLAN), []),
    whyNot: optionalText,
    judge,
    brief: BRIEF_REQUEST,
    target: v.optional(TARGET),
    follows: optionalText,
    template: optionalText,
    withGates: v.boolean(),
  }),
  v.transform(({ agent, others, ...rest }) => ({ ...rest, reviewers: agent ? [agent, ...others] : [] })),
);

const STAGE = v.object({
  name: v.picklist(STAGE_ORDER),
  agent: v.optional(AGENT_PLAN),
  brief: BRIEF_REQUEST,
  network: optionalFlag,
  judge,
});

export const VERSION_1_PLAN = v.pipe(
  v.variant('kind', [
    v.object({
      kind: v.literal('read'),
      tasks: v.pipe(v.array(TASK), v.nonEmpty()),
      judge,
      gates: v.optional(v.object({ ...GATE_PLAN.entries, together: v.boolean() })),
    }),
    v.object({ kind: v.literal('judge'), agent: AGENT_PLAN }),
    v.object({
      kind: v.literal('write'),
      task: TASK,
      ...bounds,
      continues: optionalText,
      followUp: v.optional(FOLLOW_UP),
    }),
    v.object({ kind: v.literal('verify'), gates: GATE_PLAN }),
    v.object({ kind: v.literal('loop'), stages: v.array(STAGE), target: TARGET, write: v.object(bounds) }),
  ]),
  v.transform((plan): Step => {
    switch (plan.kind) {
      case 'read':
        return reviewTree(plan);
      case 'write':
        return { ...plan, kind: 'attempt' };
      case 'loop':
        return loopTree(plan);
      case 'verify':
        return { kind: 'gates', gates: plan.gates };
      default:
        return plan;
    }
  }),
);
