import type { Env } from '../../model/agent';
import type { Ask } from '../../model/ask';
import type { Line } from '../../verdict/show/styled';

export type Format = 'text' | 'json' | 'markdown' | 'sarif';

export interface Option {
  help: string;
  /** The value's name in the help. An option without one is a switch. */
  value?: string;
  repeats?: boolean;
}

export interface Command {
  name: string;
  /** What follows the name in the help: "[PATH...]". A command without it takes no arguments. */
  args?: string;
  summary: string;
  /** Shown in the command's own help, below the summary. */
  details?: string;
  options?: Record<string, Option>;
  /** Beside text, which every command has. */
  formats?: Format[];
  /** Imported on use, so that one command never pays for loading another. */
  load(): Promise<Handler>;
}

/** Resolves to the exit code. */
export type Handler = (call: Call) => Promise<number>;

export interface Call {
  cwd: string;
  env: Env;
  args: string[];
  format: Format;
  ask: Ask;
  /** The options on the command line. Looking here is not using one, as the next three are. */
  given: string[];
  flag(name: string): boolean;
  value(name: string): string | undefined;
  values(name: string): string[];
  /** A line of the result, on stdout. Control characters are replaced. */
  print(text: string): void;
  /** Styled lines of the result, in colour on a terminal. */
  printLines(lines: Line[]): void;
  printJson(value: unknown): void;
  printMarkdown(text: string): void;
  /** Names each option that was given and that nothing has used, once. The format counts only `atEnd`. */
  nameUnused(atEnd?: boolean): void;
  /** Progress or advice, on stderr. Control characters are replaced. */
  note(text: string): void;
}

export const EXIT = { ok: 0, attention: 1, notStarted: 2, unverified: 3 } as const;
