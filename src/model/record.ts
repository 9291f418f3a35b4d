import * as v from 'valibot';
import { CONFINEMENT, USAGE } from './agent';
import { ANSWERED_REQUIREMENT } from './asked-item';
import { CHECK_RESULT, CHECKLIST_ITEM, FINDING, FIXED_FINDING, RECHECK, VERDICT } from './finding';
import { MUTANT } from './mutant';
import { NEXT_STEP } from './next-step';
import { QUEUE_FACTS, QUEUED_SLICE } from './queue';
import { RELATION } from './relation';
import { OWN_ROLES, READING_ROLE, ROLE, WRITING_ROLE } from './roles';
import type { Infer } from './schema';
import { dictionary, optionalFlag, optionalText, text, texts, time } from './schema';
import { SCREEN } from './screen';
import { PATH_AND_REASON, SUBJECT } from './subject';

const OUTCOME = v.picklist([
  'running',
  'reported',
  'no-verdict',
  'usage-limit',
  'auth',
  'failed',
  'timed-out',
  'cancelled',
  'interrupted',
  // A loop's stage that is the user's or the caller's to do.
  'waiting',
]);
export type Outcome = Infer<typeof OUTCOME>;

/** A pid can be reused; with its start time it names one process for good. */
export const PROCESS_MARK = v.object({
  pid: v.pipe(v.number(), v.integer()),
  started: text,
  /** The machine and pid namespace in which the pid means something. */
  scope: text,
});
export type ProcessMark = Infer<typeof PROCESS_MARK>;

const GATE_RESULT = v.object({
  command: text,
  result: CHECK_RESULT.entries.result,
  detail: text,
  logPath: optionalText,
  /** For one that failed: the lines of its output that show why. */
  output: optionalText,
  /** It failed, and passed when it was run once more: the lines that showed the failure. */
  flaky: optionalText,
  /** What the agent said of this gate, when it said anything. */
  claimed: v.optional(v.picklist(['passed', 'failed'])),
});
export type GateResult = Infer<typeof GATE_RESULT>;

export const FILE_CHANGE = v.object({
  path: text,
  status: v.picklist(['added', 'modified', 'deleted']),
  /** `user`: saved in the editor during the run. `both`: the agent changed it too. */
  by: v.picklist(['agent', 'user', 'both']),
  /** Git ignores it, so no review and no commit shows it. */
  ignored: optionalFlag,
  /** It was not the agent that changed it, but a gate that ran on its work. */
  byGate: optionalFlag,
  /** The agent's report names it. */
  claimed: optionalFlag,
});
export type FileChange = Infer<typeof FILE_CHANGE>;

export const isAgents = ({ by, byGate }: FileChange): boolean => by !== 'user' && !byGate;

/** A writer's change that no stated path covers. `guarded`: the cockpit's state, agent settings, CI files or hooks. */
const UNSTATED_PATH = v.object({ path: text, kind: v.picklist(['outside', 'guarded', 'unmentioned']) });
export type UnstatedPath = Infer<typeof UNSTATED_PATH>;

/** A run of any kind. Whatever can change afterwards is computed on reading. */
const OF_ANY_RUN = {
  version: v.literal(1),
  /** A child's id is its parent's, a dot and a number. */
  id: text,
  /** What a child is to its parent. */
  relation: v.optional(RELATION),
  asked: text,
  startedAt: time,
  /** Absent while the run or a step that follows it, such as its judge, is going on. */
  endedAt: v.optional(time),
  /** The run whose runner executes this one: itself, or an ancestor. */
  job: text,
  runner: PROCESS_MARK,
  backend: v.nullable(text),
  /** The family that wrote the change, when it is known. */
  author: optionalText,
  outcome: OUTCOME,
  failure: v.optional(
    v.object({ message: text, resetsAt: optionalText, passing: optionalFlag, next: v.optional(NEXT_STEP) }),
  ),
  subject: v.optional(SUBJECT),
  /** The run whose folder holds the frozen subject. */
  frozenIn: optionalText,
  /** The run that this one repeats, resumes, fixes or undoes. */
  follows: optionalText,
  verdict: v.nullable(VERDICT),
  findings: v.array(FINDING),
  checks: v.array(CHECK_RESULT),
  changedFiles: texts,
  /** For a writer or a gate run: the key of the cockpit session that it belongs to. */
  session: optionalText,
  /** The cockpit prompt that a slice implements, relative to the working tree. */
  prompt: optionalText,
  /** A writer worked under a cockpit, so there is a session to close. */
  underCockpit: optionalFlag,
  /** For a stage of the full loop: its name. */
  stage: optionalText,
  /** For a stage whose objection the user sent to the writer: what the writer is told. */
  sentBack: optionalText,
  /** The checkout of our own that it works in. Its files are no part of the user's. */
  checkout: optionalText,
  /** The prompt of the queue's slice that it belongs to. A workspace serves one slice after another. */
  ofSlice: optionalText,
};

/** What any agent was, spent and reported. */
const OF_AN_AGENT = {
  model: optionalText,
  effort: optionalText,
  confinement: v.optional(CONFINEMENT),
  routeReason: optionalText,
  /** The backend is of the family that wrote the change. */
  sameVendor: optionalFlag,
  /** How many launches in a row, up to this one, failed to start. */
  failedStarts: v.optional(v.number()),
  /** The agent session: the CLI's own conversation. */
  sessionId: optionalText,
  usage: v.optional(USAGE),
  /** The exchange folders of its attempts. */
  exchanges: v.optional(texts),
  /** The rest of the report. */
  sections: v.optional(
    v.object({ answer: text, unverified: text, checklist: v.array(CHECKLIST_ITEM), topFive: texts, deferred: texts }),
  ),
};

const OF_A_READER = {
  /** The opinion that this one is a copy of, made when another reviewer was resumed or replaced. */
  keptFrom: optionalText,
  /** For a review: the earlier findings that the reviewer calls fixed, and whose code has changed. */
  gone: v.optional(v.array(FIXED_FINDING)),
  /** Its answers on the earlier findings, as far as they hold. */
  rechecks: v.optional(v.array(RECHECK)),
  /** The reviewed files whose changes did not all reach the model. */
  unread: v.optional(texts),
  /** The lines of an approval that have no place in the layout. */
  leftOver: v.optional(texts),
  /** The user's own question to a reviewer. */
  question: optionalText,
  /** For a reply: the finding it is about, and what the user wrote. */
  replyTo: v.optional(v.object({ findingId: text, text })),
};

const OF_A_WRITER = {
  /** For a later turn of a slice: the turn before it. */
  continues: optionalText,
  /** A turn that a queue asked for, since the work did not fit its branch. */
  refits: optionalFlag,
  /** How many times we handed failures back by ourselves, and why we stopped before they were mended. */
  rounds: v.optional(v.object({ used: v.number(), stopped: optionalText })),
  /** Earlier runs whose unfinished, uncommitted work this one's checks cover too. */
  covers: v.optional(texts),
  /** What a writer said of each of its prompt's requirements. */
  requirements: v.optional(v.array(ANSWERED_REQUIREMENT)),
  /** What a writer says that it decided, assumed and left undone. */
  account: v.optional(v.object({ decisions: texts, assumptions: texts, left: texts })),
  /** Files that the report says it changed, and that did not change. */
  unmetClaims: v.optional(texts),
  unstated: v.optional(v.array(UNSTATED_PATH)),
  /** The hooks in git's own folder that a writer changed. No snapshot holds them. */
  changedHooks: v.optional(texts),
  /** The profile says how the app starts. */
  hasApp: optionalFlag,
  /** The pages that it names, our pictures of them, and why there are not more. */
  pictures: v.optional(v.object({ pages: texts, screens: v.array(SCREEN), notes: texts })),
  /** The commands that a writer's CLI would not run. */
  refusedCommands: v.optional(texts),
};

/** What the raw snapshots around a run show. A reader has them too where nothing stops it from writing. */
const MEASURED = {
  changes: v.optional(v.array(FILE_CHANGE)),
  /** Paths that those snapshots leave out. */
  notCovered: v.optional(v.array(PATH_AND_REASON)),
};

const GATED = {
  /** The hash of each file that a writer left, or null where it left none. */
  written: v.optional(dictionary(v.nullable(text))),
  gates: v.optional(v.array(GATE_RESULT)),
  /** What could not be tried of the experiments on the tests, and the test run behind each one that was. */
  experiments: v.optional(v.object({ notes: texts, runs: v.optional(dictionary(GATE_RESULT)) })),
  mutants: v.optional(v.array(MUTANT)),
  /** The tree that the gates ran on, and the folders left out of that fingerprint. */
  gatedTree: v.optional(v.object({ fingerprint: text, except: texts })),
};

const OF_AN_UNDO = {
  /** The files that it was to put back, so that it can be finished if it is cut off. */
  undoes: v.optional(texts),
  /** It takes back one turn, and not the whole slice. */
  undoesTurn: optionalFlag,
};

const OF_A_QUEUE = {
  branch: optionalText,
  /** In the queue's order. */
  slices: v.optional(v.array(QUEUED_SLICE)),
  queue: v.optional(QUEUE_FACTS),
};

/** A run.json has the fields of its kind, which its role tells. */
const KINDS = v.variant('role', [
  v.object({ role: READING_ROLE, ...OF_ANY_RUN, ...OF_AN_AGENT, ...OF_A_READER, ...MEASURED }),
  v.object({ role: WRITING_ROLE, ...OF_ANY_RUN, ...OF_AN_AGENT, ...OF_A_WRITER, ...MEASURED, ...GATED }),
  v.object({ role: v.picklist(['verify', 'prove']), ...OF_ANY_RUN, ...MEASURED, ...GATED }),
  v.object({ role: v.picklist(['apply', 'undo']), ...OF_ANY_RUN, ...OF_AN_UNDO, ...MEASURED, ...GATED }),
  v.object({ role: v.picklist(['loop', 'proofs', 'unknown']), ...OF_ANY_RUN }),
  v.object({ role: v.literal('queue'), ...OF_ANY_RUN, ...OF_A_QUEUE }),
]);

export const RUN_RECORD = v.pipe(
  KINDS,
  // Such a run would be waited for for ever.
  v.check(({ outcome, endedAt }) => !(outcome === 'running' && endedAt), 'It has ended, and yet it runs'),
);

type FieldOf<Kinds> = Kinds extends unknown ? keyof Kinds : never;

/** A field of another kind reads as undefined, and cannot be given. */
type Apart<Kinds, Field extends PropertyKey = FieldOf<Kinds>> = Kinds extends unknown
  ? Kinds & { [Other in Exclude<Field, keyof Kinds>]?: undefined }
  : never;

export type RunRecord = Apart<Infer<typeof KINDS>>;

/** What a step has to add to a record. */
export const FACTS = v.partial(
  v.object({
    role: v.union([ROLE, v.picklist(OWN_ROLES)]),
    ...OF_ANY_RUN,
    ...OF_AN_AGENT,
    ...OF_A_READER,
    ...OF_A_WRITER,
    ...MEASURED,
    ...GATED,
    ...OF_AN_UNDO,
    ...OF_A_QUEUE,
  }),
);
export type RunFacts = Infer<typeof FACTS>;

/** Reading a record drops what its kind has no field for. */
export function withFacts(record: RunFacts & Pick<RunRecord, 'version'>, facts: RunFacts): RunRecord {
  return { ...record, ...facts } as RunRecord;
}

/** How a run came out. */
export type Conclusion = Pick<RunRecord, 'outcome' | 'failure'>;
