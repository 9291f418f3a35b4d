import * as v from 'valibot';
import { code } from '../../brief/markdown';
import { ADDRESS, BRIEF_REQUEST } from '../../brief/request';
import type { RunFacts } from '../../model/record';
import type { Infer } from '../../model/schema';
import { dictionary, optionalFlag, optionalText, text, texts } from '../../model/schema';
import { PREVIEW } from '../../model/screen';
import { FILE_KINDS, INSTALLING } from '../../model/site';
import { ASKED_FROM } from '../../runs/place';

/** Who does a step, and how. */
export const AGENT_PLAN = v.object({
  backend: text,
  /** The CLI that was found. */
  program: text,
  model: optionalText,
  effort: optionalText,
  permissions: v.picklist(['strict', 'auto']),
  timeoutSeconds: v.number(),
  routeReason: text,
  sameVendor: v.boolean(),
  from: v.optional(ASKED_FROM),
});
export type AgentPlan = Infer<typeof AGENT_PLAN>;

/** What opens a later turn of a slice: what came of the one before, and that one's report for a fresh session. */
export const TURN = v.object({ news: texts, report: optionalText });
export type Turn = Infer<typeof TURN>;

/** One agent and what it is told. */
export const TASK = v.object({
  agent: AGENT_PLAN,
  brief: BRIEF_REQUEST,
  /** The brief as the user rewrote it. */
  edited: v.optional(v.object({ text, address: ADDRESS })),
  /** The agent session to go on with. `cutShort`: it stopped before it had done this same job, in `run`. */
  resume: v.optional(v.object({ sessionId: text, cutShort: v.boolean(), run: optionalText })),
  /** One of several opinions that was given already, in this run, and stands. */
  keptFrom: optionalText,
  turn: v.optional(TURN),
  network: optionalFlag,
});
export type Task = Infer<typeof TASK>;

export const GATE_PLAN = v.object({
  commands: texts,
  /** For each command that the profile approves: the scripts that it ran when the user saw it. */
  approved: dictionary(text),
  cwd: text,
  timeoutSeconds: v.number(),
  /** The cockpit's own folders: editing them does not outdate a gate run. */
  except: texts,
  /** The key of the session that the work belongs to. */
  session: text,
  /** How a workspace gets what they need. */
  install: v.optional(INSTALLING),
  kinds: v.optional(FILE_KINDS),
  preview: v.optional(PREVIEW),
});
export type GatePlan = Infer<typeof GATE_PLAN>;

/** What a record says of the agent that makes it. */
export function agentFacts({ backend, model, effort, routeReason, sameVendor }: AgentPlan): RunFacts {
  return { backend, model, effort, routeReason, sameVendor };
}

/** The same task for an agent that works in another folder. */
export function movedTo({ brief, edited, ...task }: Task, project: string): Task {
  const text = edited?.text.replaceAll(code(brief.project), () => code(project)) ?? '';
  return { ...task, brief: { ...brief, project }, edited: edited && { ...edited, text } };
}
