import type { AgentEvent, AgentResult, BackendInfo, Confinement, Env, Usage } from '../model/agent';

/** The contract of an agent CLI: arguments out, common events and a result in. It starts no process itself. */
export interface Backend extends BackendInfo {
  /** The command's name on PATH. */
  program: string;
  /** How to install it, and how to log in: each one short instruction. */
  install: string;
  login: string;
  /** One honest sentence on how firmly a review is held read-only. */
  readOnly: string;
  /** Every variable it exports to its tools that must not leak into another run. Includes `markers`. */
  exported: string[];
  /** What a writer's commands cannot do while the network is off, where that goes beyond the network. */
  offline?: string;
  /** The address that its vendor gives it as the co-author of a commit. */
  coAuthor?: string;
  /** Why a session cannot be resumed, for a CLI that cannot. */
  noResume?: string;
  /** A resumed session works in the folder that it is launched in. Most go back to the one where they began. */
  resumesElsewhere?: true;
  /** Why an effort cannot be passed on, for a CLI that has no such setting. */
  noEffort?: string;
  /** The arguments that go before a first prompt to start an interactive session, where they are known. */
  interactive?: string[];
  /** The newest version that is known to reject our flags, and the one that the tests run. */
  versions?: { tooOld?: string; tested: string };
  /** How to update it, where installing it again is not the way. */
  update?: string;
  /** What to know about the vendor's terms or billing before the first run. */
  caution?: Caution;
  /** Reads the user's own settings for this CLI. A file that cannot be read is an error, since it may hold a deny rule. */
  settings(place: Place): OwnSettings;
  launch(request: LaunchRequest): Launch;
  reader(): StreamReader;
  /** What a session has used so far, from the CLI's own files, for a turn whose stream did not say. */
  savedUsage?(host: Host, sessionId: string): Usage | undefined;
  /** For a CLI whose aliases name a family of models: the command that lists them, and the newest in its output. */
  catalogue?: { args: string[]; newest(output: string, family: string): string | undefined };
  /** Asks the installed CLI about its login and models, with commands that call no model. */
  probe(ask: AskProgram, host: Host): Promise<Offer>;
  /** Programs that its review sandbox needs, by platform, each with how to install it. */
  needs?: Partial<Record<NodeJS.Platform, Need[]>>;
}

export interface Caution {
  text: string;
  /** The account is at stake, so a person who is there is asked first. */
  needsYes?: boolean;
  /** It does not concern a user who has set this variable. */
  unless?: string;
}

export interface Host {
  /** The user's environment, to find their home and settings. */
  env: Env;
  platform: NodeJS.Platform;
}

/** Where a CLI runs, and so whose settings hold. */
export interface Place extends Host {
  /** Absolute; the process runs here. */
  project: string;
  /** Other checkouts of the project, whose settings hold here too. The main worktree comes first. */
  origins?: string[];
  /** The folder that the job was asked from, relative to the project. */
  startedIn?: string;
  /** Whether git tracks a file. Undefined outside a repository. */
  isTracked?(file: string): boolean | undefined;
  /** The settings files that the change under review alters, by absolute path, with the text that each had before. */
  altered?: Map<string, string>;
  /** Read those files as they were. */
  asBefore?: boolean;
}

/** What the user has set up in a CLI, as far as it bears on a run. */
export interface OwnSettings {
  model?: string;
  effort?: string;
  /** A provider other than the vendor, where our default model may not exist. */
  provider?: string;
  /** The settings file that keeps it from reading a path of the project, if any does. Absent when there is no such rule. */
  deniedBy?: { (path: string): string | undefined; rules?: PathRule[] };
  /** A file of the project says where requests go. */
  routedByProject?: boolean;
  /** The files of an administrator that are in force. */
  managed?: string[];
  /** What a run does differently from the plain CLI with these settings. */
  notes?: string[];
  /** Programs that a sandbox of the user's own needs. */
  needs?: Need[];
}

/** A rule about files, in the one form that every CLI's own spelling is turned into. */
export interface PathRule {
  /** The settings file that holds it. */
  source: string;
  /** Absolute, and never a pattern. */
  base: string;
  /** Relative to `base`. It covers a folder's content too. */
  glob: string;
  /** Takes back what an earlier rule of the same file denied. */
  exception?: boolean;
}

export interface Need {
  program: string;
  install: string;
}

/** Runs the CLI briefly. It never rejects: a failure or a timeout is `ok: false`. */
export type AskProgram = (args: string[], input?: string) => Promise<{ ok: boolean; stdout: string; stderr: string }>;

export interface Offer {
  login: 'yes' | 'no' | 'unknown';
  models: string[];
  /** What a test of its sandbox found wanting, with the way to mend it. */
  sandboxFault?: string;
}

export interface LaunchRequest extends Place {
  /** The attempt's exchange folder. It holds `brief.md`, and the agent writes `report.md` there. */
  exchange: string;
  /** A private folder that the agent is not given, for settings and policy files. */
  scratch: string;
  writes: boolean;
  /** `auto` takes the vendor's automatic approvals, so a reviewer can run tests and is no longer confined. */
  permissions: 'strict' | 'auto';
  /** Gives the agent web search and fetch. */
  web: boolean;
  /** A writer's own commands may use the network. */
  network: boolean;
  /** The command lines a writer may run: its gates and whatever else the user approved. */
  commands: string[];
  /** Some of those are no gates: the user approved them for the writer itself. */
  approvedBeyondGates?: boolean;
  /** The machine has what Claude Code's sandbox needs. It is only asked when the answer matters. */
  canSandbox?(): boolean;
  /** Absolute paths of screenshots, inside the exchange folder. */
  images: string[];
  model?: string;
  effort?: string;
  /** What must outlast a summary of the conversation, for a CLI that takes additions to its system prompt. */
  standing?(writesReport: boolean): string;
  /** A fresh UUID, for CLIs that let the caller name a new session. */
  newSessionId: string;
  /** Continue this session instead of starting one. */
  resume?: string;
  /** Paths in the project that it may not read, for a CLI whose rules do not reach its shell. A folder ends in `/`. */
  denied?: string[];
}

export interface Launch {
  args: string[];
  /** Laid over the user's environment; an undefined value removes the variable. */
  env: Env;
  /** What to write to standard input, which is then closed. */
  stdin(brief: string): string;
  /** Files to create before the launch, by absolute path. They may hold a login, and are removed afterwards. */
  files: Record<string, string>;
  /** A folder to make for it, and to remove afterwards with all that it holds. */
  temporary?: string;
  confinement: Confinement;
  /** For a writer whose commands run in a sandbox: whether none can leave it, or some are let out. */
  writerSandbox?: 'closed' | 'with-exits';
  /** False when the agent cannot write `report.md`, so the brief asks for the report as its final message. */
  writesReport: boolean;
  /** The session's id, when it is known before the launch. */
  sessionId?: string;
  /** What the brief must say about this CLI's limits. */
  advice?: string;
}

export interface ProcessExit {
  /** Undefined when a signal ended it. */
  code?: number;
  signal?: string;
}

/** Reads one launch's output, line by line, in bounded memory. It never throws on what it is given. */
export interface StreamReader {
  read(line: string, stream: 'stdout' | 'stderr'): AgentEvent[];
  /** A limit that the CLI would wait out in silence. When this is set, the runner ends the process. */
  stuck?(): AgentResult['failure'];
  /** Whether the CLI has printed its last event, and has nothing left to do but exit. */
  isOver(): boolean;
  /** `now` anchors reset times that are given as prose. */
  finish(exit: ProcessExit, now: Date): AgentResult;
}
