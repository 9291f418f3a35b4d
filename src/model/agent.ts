import * as v from 'valibot';
import type { Infer } from './schema';
import { givenNumber, optionalText, text, texts } from './schema';
import { LINE_RANGE } from './subject';

export type Env = Record<string, string | undefined>;

/** How firmly a run is kept from writing in the project: by the OS, by the CLI's own rules, or not at all. */
export const CONFINEMENT = v.picklist(['sandbox', 'filter', 'none']);
export type Confinement = Infer<typeof CONFINEMENT>;

const TOOL_ACTION = v.picklist(['read', 'search', 'run', 'write', 'web', 'other']);
export type ToolAction = Infer<typeof TOOL_ACTION>;

/** What any agent CLI's stream is reduced to. */
export const AGENT_EVENT = v.variant('type', [
  v.object({ type: v.literal('session'), sessionId: text }),
  v.object({ type: v.literal('say'), text }),
  // `detail` is the whole command, path or query. `paths` are the files a read or write tool names.
  v.object({ type: v.literal('tool'), id: text, action: TOOL_ACTION, detail: text, paths: texts }),
  v.object({
    type: v.literal('tool-end'),
    id: text,
    ok: v.boolean(),
    /** What the model was given of the result. Absent where the CLI's events do not show it. */
    output: optionalText,
    /** For a read whose result is not shown: the lines that it gave, when that was not the whole file. */
    lines: v.optional(LINE_RANGE),
  }),
  v.object({ type: v.literal('retry'), message: text }),
  v.object({ type: v.literal('notice'), message: text }),
]);
export type AgentEvent = Infer<typeof AGENT_EVENT>;

export const USAGE = v.object({ inputTokens: givenNumber, outputTokens: givenNumber, costUsd: givenNumber });
export type Usage = Infer<typeof USAGE>;

export interface AgentFailure {
  /** `launch`: the CLI refused its arguments or lacks a prerequisite, so no model was called. */
  kind: 'usage-limit' | 'auth' | 'launch' | 'failed';
  message: string;
  /** ISO time at which a limit lifts. */
  resetsAt?: string;
  /** The vendor is overloaded, out of reach or throttling, so the same request is likely to work later. */
  passing?: boolean;
  /** The limit is on the model that ran, and leaves the backend's others free. */
  ofOneModel?: boolean;
  /** The account or the provider has no such model. */
  refusedModel?: boolean;
}

export interface AgentResult {
  /** The agent's last message, and nothing else from the stream. */
  finalText: string;
  /** `unknown`: this CLI's stream looks the same whether or not the model finished. */
  stream: 'complete' | 'cut' | 'unknown';
  failure?: AgentFailure;
  /** The commands that the CLI would not run. */
  refused?: string[];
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
  /** For each key that is here, the CLI's own setting is passed on. With no such setting and no value, the CLI chooses. */
  defaults: { model?: string; effort?: string };
  /** Environment variables whose presence shows that this agent is calling us. */
  markers: string[];
  /** Variables that its editor extension also sets in a person's terminal. They count only where there is none. */
  sharedMarkers?: string[];
  /** Matches the value of a `Co-authored-by` trailer that this agent writes. */
  trailer?: RegExp;
  /** Built from documentation, never run against the real CLI. */
  untested?: boolean;
}
