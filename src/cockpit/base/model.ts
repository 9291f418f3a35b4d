import type { NextStep } from '../../model/next-step';

/** A cockpit as plain data. Every `file` is relative to `root`, with forward slashes; lines count from 1. */
export interface Cockpit extends CockpitLocation {
  name: string;
  state: State;
  now: Now;
  roadmap: Roadmap;
  prompts: Prompt[];
  logs: Log[];
  /** The prompt that `next_prompt` names. */
  nextSlice?: Prompt & { goal: string; text: string };
  /** The log that `last_session_id` names. */
  lastLog?: Log & { text: string };
  /** `phases_shipped`, oldest first, each with the files of its logs. */
  shipped: (Item & { logs: string[] })[];
  /** The architecture and map pages that exist. */
  pages: Item[];
  /** Absent when there is no migrations folder. */
  migrations?: { folder: string; found: Migration[] };
  /** The expected files and folders that do not exist. */
  missing: string[];
  /** Files of other tools that we leave alone, and so do not check. */
  extras: string[];
  /** What could not be read, or not in one way only. Everything else in the model still holds. */
  problems: Problem[];
}

export interface CockpitLocation {
  /** The project: the absolute path of the cockpit folder's parent. */
  root: string;
  /** "cockpit" or "casp". */
  folder: string;
}

export interface Place {
  file: string;
  line: number;
}

export interface Item extends Place {
  text: string;
}

/** A reference as written. It is dead when it has no `target`. */
export interface Link extends Item {
  target?: string | undefined;
}

export interface Problem extends Place {
  kind: 'unreadable' | 'conflict' | 'syntax' | 'shape' | 'front-matter';
  message: string;
  fix: string;
  next?: NextStep;
  /** The meaning is plain all the same. */
  minor?: boolean;
  /** Removing one comma would mend it. */
  trailingComma?: boolean | undefined;
}

/** A key that is absent, null or of the wrong type is undefined, or an empty list. */
export interface State {
  file: string;
  /** False when the file is missing or broken; the values are then a best effort, for display only. */
  sound: boolean;
  /** The line of each top-level key. */
  lines: Record<string, number>;
  /** The keys that `problems` already reports. */
  faulty: string[];
  updatedAt?: Item | undefined;
  lastSessionId?: Item | undefined;
  lastCommit?: Item | undefined;
  currentPhase?: Item | undefined;
  nextPhase?: Item | undefined;
  nextPrompt?: Item | undefined;
  launchDate?: Item | undefined;
  migrationsDir?: string | undefined;
  migrationsApplied?: Item[] | undefined;
  shipped: Item[];
  queued: Item[];
  backlog: Item[];
  sessionsDir: string;
  logsDir: string;
}

export interface Now {
  file: string;
  /** Its text is the date, as YYYY-MM-DD. */
  updated?: Item | undefined;
  focus?: Item | undefined;
  actions: (Item & { budget: string })[];
  distractions: Item[];
  constraints: Item[];
}

export interface Roadmap {
  file: string;
  updated?: Item | undefined;
  /** Whether there is a section for `next`, which may be empty. */
  hasNext: boolean;
  next: Row[];
  inFlight: Row[];
  blocked: Row[];
  queue: Row[];
  backlog: Row[];
  shipped: Row[];
}

/** A table row or a list item. */
export interface Row extends Item {
  /** The other cells. */
  detail: string;
  status?: string | undefined;
  prompt?: Link | undefined;
  /** Struck through or ticked. */
  done: boolean;
}

/** Its line is that of its status. */
export interface Prompt extends Place {
  title: string;
  hasFrontMatter: boolean;
  /** In lower case with hyphens; empty when there is none. */
  status: string;
  /** A discussion needs a person, and yields decisions rather than code. */
  discussion: boolean;
  sessionId?: Item | undefined;
  logs: Link[];
  nextAfter?: Item | undefined;
  /** Undefined when the prompt does not say, and empty when it needs nothing. */
  dependsOn?: Item[] | undefined;
  /** Its `depends_on` only keeps what `next_after` once said, so a move may overrule it. */
  keepsOldOrder?: boolean | undefined;
  /** Its phase, for a prompt that is not named like it. */
  phase?: string | undefined;
  parent?: Link | undefined;
  /** The goal of the plan that it is a slice of. */
  planGoal?: string | undefined;
}

export interface Log extends Place {
  id: string;
  phases: string[];
  /** What its close committed, abbreviated. */
  workCommit?: string | undefined;
}

export interface Migration {
  id: string;
  file: string;
  /** Every spelling under which state.json may list it. */
  names: string[];
}
