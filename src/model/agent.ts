export type Env = Record<string, string | undefined>;

/** How firmly a run is kept from writing in the project: by the OS, by the CLI's own rules, or not at all. */
export type Confinement = 'sandbox' | 'filter' | 'none';

export type ToolAction = 'read' | 'search' | 'run' | 'write' | 'web' | 'other';

/** What any agent CLI's stream is reduced to. */
export type AgentEvent =
  | { type: 'session'; sessionId: string }
  | { type: 'say'; text: string }
  /** `detail` is the whole command, path or query. `paths` are the files a read or write tool names. */
  | { type: 'tool'; id: string; action: ToolAction; detail: string; paths: string[] }
  | { type: 'tool-end'; id: string; ok: boolean }
  | { type: 'retry'; message: string }
  | { type: 'notice'; message: string };

export interface Usage {
  inputTokens?: number;
  outputTokens?: number;
  costUsd?: number;
}

export interface AgentFailure {
  /** `launch`: the CLI refused its arguments or lacks a prerequisite, so no model was called. */
  kind: 'usage-limit' | 'auth' | 'launch' | 'failed';
  message: string;
  /** ISO time at which a limit lifts. */
  resetsAt?: string;
}

export interface AgentResult {
  /** The agent's last message, and nothing else from the stream. */
  finalText: string;
  /** `unknown`: this CLI's stream looks the same whether or not the model finished. */
  stream: 'complete' | 'cut' | 'unknown';
  failure?: AgentFailure;
  sessionId?: string;
  usage?: Usage;
}

/** What routing and the pickers know about a backend. */
export interface BackendInfo {
  id: string;
  /** Short name for verdicts: "Codex". */
  name: string;
  /** Tells it apart in a picker: "OpenAI Codex CLI". */
  description: string;
  /** Other words a request may use for it, each with the model it implies, if any. */
  aliases: Record<string, { model?: string }>;
  defaults: { model?: string; effort?: string };
  /** Environment variables whose presence shows that this agent is calling us. */
  markers: string[];
  /** Matches the value of a `Co-authored-by` trailer that this agent writes. */
  trailer?: RegExp;
  /** Built from documentation, never run against the real CLI. */
  untested?: boolean;
}
