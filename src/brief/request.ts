import * as v from 'valibot';
import { ASKED_ITEM, REQUIREMENT } from '../model/asked-item';
import { CRITICAL_RULE } from '../model/critical-rule';
import { DISMISSAL } from '../model/finding';
import { MEMORY } from '../model/memory';
import type { Role } from '../model/roles';
import { ROLE } from '../model/roles';
import type { Infer } from '../model/schema';
import { optionalText, text, texts } from '../model/schema';
import { SUBJECT } from '../model/subject';

/** Everything that a brief says, as plain data. The lists hold Markdown paragraphs. */
export const BRIEF_REQUEST = v.object({
  role: ROLE,
  /** What must come back, in one sentence. */
  objective: text,
  /** The user's own question or task, which may run to many lines. */
  question: optionalText,
  project: text,
  subject: v.optional(SUBJECT),
  /** Instruction files such as CLAUDE.md, which our launch flags keep the CLI from loading. */
  guides: texts,
  rules: v.array(CRITICAL_RULE),
  dismissals: v.array(DISMISSAL),
  /** A checklist, to be answered item by item. */
  items: v.optional(v.array(ASKED_ITEM)),
  /** The prompt as it was when the user confirmed the run, and its path from the project's root or its full path. */
  prompt: v.optional(v.object({ path: text, text })),
  /** That prompt's items, for which a writer and a reviewer each answer. */
  requirements: v.optional(v.array(REQUIREMENT)),
  /** What the user has said since the slice began. It outranks the rest. */
  later: v.optional(texts),
  memory: v.optional(MEMORY),
  /** The open findings that it is asked about. In an older plan they are all of one `run`. */
  earlier: v.optional(
    v.object({
      run: optionalText,
      items: v.array(v.object({ ...ASKED_ITEM.entries, run: optionalText, findingId: text, file: optionalText })),
    }),
  ),
  /** How many parts the change is given in, when one file would not arrive whole. */
  parts: v.optional(v.number()),
  /** Files under review that the writer's task did not name. */
  unstated: v.optional(texts),
  /** The lines that the user added to, or took out of, the brief of this review or of one that it repeats. */
  edits: v.optional(v.object({ added: texts, removed: texts })),
  where: texts,
  tried: texts,
  wouldChange: texts,
  /** File names in the exchange folder's `images`. */
  images: texts,
  /** A writer's bounds. An empty allow-list means the whole project, and `hints` do not bind. */
  bounds: v.optional(v.object({ allow: texts, hints: v.optional(texts), gates: texts, commands: texts })),
});
export type BriefRequest = Infer<typeof BRIEF_REQUEST>;

/** The parts of a brief that belong to one attempt. */
export const ADDRESS = v.object({ exchange: text, writesReport: v.boolean() });
export type Address = Infer<typeof ADDRESS>;

export function bareBrief(project: string, role: Role, objective: string): BriefRequest {
  return {
    role,
    objective,
    project,
    guides: [],
    rules: [],
    dismissals: [],
    where: [],
    tried: [],
    wouldChange: [],
    images: [],
  };
}
