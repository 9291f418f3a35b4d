import * as v from 'valibot';
import type { Infer } from './schema';
import { optionalText, text, texts } from './schema';

/** One-based and inclusive. */
export const LINE_RANGE = v.object({ start: v.number(), end: v.number() });
export type LineRange = Infer<typeof LINE_RANGE>;

const paths = v.optional(texts);

/** What the user asks to have reviewed. Paths are relative to the working tree, with forward slashes. */
export const TARGET = v.variant('kind', [
  v.object({ kind: v.picklist(['uncommitted', 'staged']), paths }),
  // The current branch since it left `base` (by default, the main branch).
  v.object({ kind: v.literal('branch'), base: optionalText, paths }),
  v.object({ kind: v.literal('commit'), rev: text, paths }),
  v.object({ kind: v.literal('range'), range: text, paths }),
  // From a commit to the working tree: a session's work. `except` are folders or files to leave out.
  v.object({ kind: v.literal('since'), rev: text, paths, except: paths }),
  // Whole files as they are on disk; `lines` selects part of a single one. Works without git.
  v.object({ kind: v.literal('files'), paths: texts, lines: v.optional(LINE_RANGE) }),
  v.object({ kind: v.literal('question') }),
]);
export type Target = Infer<typeof TARGET>;

const REVIEWED_FILE = v.object({
  path: text,
  /** `whole`: reviewed in full rather than as a change. */
  status: v.picklist(['added', 'modified', 'deleted', 'renamed', 'whole']),
  oldPath: optionalText,
  added: v.number(),
  removed: v.number(),
  /** The changed lines, on the new side. */
  hunks: v.array(LINE_RANGE),
  /** Identifies the reviewed content, to tell later whether the verdict is stale. Absent for a deleted file. */
  blob: optionalText,
  /** Identifies the bytes that were on disk, for targets whose source is the working tree. */
  disk: optionalText,
});
export type ReviewedFile = Infer<typeof REVIEWED_FILE>;

export const PATH_AND_REASON = v.object({ path: text, reason: text });

const LEFT_OUT = v.object({
  ...PATH_AND_REASON.entries,
  /** Lockfiles and the like: leaving them out does not stand in the way of `ship`. */
  generated: v.boolean(),
  /** Nor does one that the user has let go unread. */
  accepted: v.optional(v.boolean()),
});
export type LeftOut = Infer<typeof LEFT_OUT>;

/** A target frozen at one moment. */
export const SUBJECT = v.object({
  target: TARGET,
  /** "uncommitted changes", "feature against origin/main". */
  label: text,
  /** The exact git range, where there is one. */
  range: optionalText,
  /** The tree or commit of the old side. */
  base: optionalText,
  /** The tree of the new side. */
  tree: optionalText,
  /** The branch whose tip decides staleness, for a branch target. */
  branch: optionalText,
  files: v.array(REVIEWED_FILE),
  leftOut: v.array(LEFT_OUT),
  /** Values of the `Co-authored-by` trailers of the reviewed commits, or of recent ones for uncommitted work. */
  coAuthors: texts,
});
export type Subject = Infer<typeof SUBJECT>;

/** The project as it was when the subject was frozen. Never reads outside the working tree. */
export interface FrozenProject {
  root: string;
  subject: Subject;
  /** Every path on the new side, plus the deleted ones. */
  paths(): Promise<string[]>;
  read(path: string, side: 'new' | 'old'): Promise<string | undefined>;
}

/** Its new side is the files as they were saved, and not the index or a commit. */
export function readsWorkingTree({ target }: Subject): boolean {
  return target.kind === 'uncommitted' || target.kind === 'since' || target.kind === 'files';
}

/** The file name of one part of a change that is too long for one read. */
export function partName(number: number): string {
  return `part-${number}.diff`;
}

/** A target that was settled before a writer began must leave out no file that it then changed. */
export function takingIn(target: Target, changed: string[] = []): Target {
  return target.kind === 'since' && target.except
    ? { ...target, except: target.except.filter((path) => !changed.includes(path)) }
    : target;
}
