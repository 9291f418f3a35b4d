/** What the user asks to have reviewed. Paths are relative to the working tree, with forward slashes. */
export type Target =
  | { kind: 'uncommitted' | 'staged'; paths?: string[] }
  /** The current branch since it left `base` (by default, the main branch). */
  | { kind: 'branch'; base?: string; paths?: string[] }
  | { kind: 'commit'; rev: string; paths?: string[] }
  | { kind: 'range'; range: string; paths?: string[] }
  /** From a commit to the working tree: a session's work. `except` are folders or files to leave out. */
  | { kind: 'since'; rev: string; paths?: string[]; except?: string[] }
  /** Whole files as they are on disk; `lines` selects part of a single one. Works without git. */
  | { kind: 'files'; paths: string[]; lines?: LineRange }
  | { kind: 'question' };

/** One-based and inclusive. */
export interface LineRange {
  start: number;
  end: number;
}

export interface ReviewedFile {
  path: string;
  /** `whole`: reviewed in full rather than as a change. */
  status: 'added' | 'modified' | 'deleted' | 'renamed' | 'whole';
  oldPath?: string;
  added: number;
  removed: number;
  /** The changed lines, on the new side. */
  hunks: LineRange[];
  /** Identifies the reviewed content, to tell later whether the verdict is stale. Absent for a deleted file. */
  blob?: string;
  /** Identifies the bytes that were on disk, for targets whose source is the working tree. */
  disk?: string;
}

export interface LeftOut {
  path: string;
  reason: string;
  /** Lockfiles and the like: leaving them out does not stand in the way of `ship`. */
  generated: boolean;
}

/** A target frozen at one moment. Plain data: it is stored in the run's record. */
export interface Subject {
  target: Target;
  /** "uncommitted changes", "feature against origin/main". */
  label: string;
  /** The exact git range, where there is one. */
  range?: string;
  /** The tree or commit of the old side. */
  base?: string;
  /** The tree of the new side. */
  tree?: string;
  /** The branch whose tip decides staleness, for a branch target. */
  branch?: string;
  files: ReviewedFile[];
  leftOut: LeftOut[];
  /** Values of the `Co-authored-by` trailers of the reviewed commits, or of recent ones for uncommitted work. */
  coAuthors: string[];
}

/** The project as it was when the subject was frozen. Never reads outside the working tree. */
export interface FrozenProject {
  root: string;
  subject: Subject;
  /** Every path on the new side, plus the deleted ones. */
  paths(): Promise<string[]>;
  read(path: string, side: 'new' | 'old'): Promise<string | undefined>;
}
