import { stripVTControlCharacters } from 'node:util';
import type { AgentEvent, AgentResult, Usage } from '../model/agent';
import { type Fields, fieldsOf, isFields, numberOf, parseJson, stringOf } from '../model/unknown';
import type { StreamReader } from './backend';
import { failureOf, failureOfExit, type StatedError } from './failure';

/** What a stream has shown so far. */
export interface Transcript extends Omit<AgentResult, 'failure'> {
  error?: StatedError;
}

export interface Dialect {
  /** Turns one JSON line into events, and notes in `transcript` what the result needs. */
  event(event: Fields, transcript: Transcript): AgentEvent[];
  /** Whether this event closes the stream. */
  isLast(event: Fields): boolean;
  /** Events for a line that is not JSON. */
  plain?(line: string, transcript: Transcript): AgentEvent[];
  /** Plain lines that say nothing about why a run ended: warnings, and echoes of what a tool printed. */
  noise?: RegExp;
}

const KEPT_LINES = 40;
const KEPT_WIDTH = 1000;

/** A reader for a CLI that prints one JSON object per line, and its own complaints as plain text. */
export function jsonLinesReader(dialect: Dialect): StreamReader {
  const transcript: Transcript = { finalText: '', stream: 'cut' };
  const complaints: string[] = [];
  let answeredInPlainText = false;
  let over = false;

  function readPlain(raw: string, stream: 'stdout' | 'stderr'): AgentEvent[] {
    const line = stripVTControlCharacters(raw.slice(0, KEPT_WIDTH)).trim();
    if (stream === 'stdout') {
      // A torn event or a report holds the agent's words, which prove nothing about the CLI's state.
      answeredInPlainText ||= /\bVERDICT\b/.test(line);
      if (answeredInPlainText || /^[{["]/.test(line)) return [];
    }
    if (!line || dialect.noise?.test(line)) return [];
    // The first lines name a bad flag and the last ones a fatal error, so the middle is dropped.
    if (complaints.push(line) > KEPT_LINES) complaints.splice(KEPT_LINES / 2, 1);
    return dialect.plain?.(line, transcript) ?? [];
  }

  return {
    read(line, stream) {
      const event = stream === 'stdout' ? parseJson(line) : undefined;
      if (!isFields(event)) return readPlain(line, stream);
      const events = dialect.event(event, transcript);
      // A CLI may start another turn after all.
      over =
        dialect.isLast(event) || (over && events.length === 0 && (transcript.stream !== 'cut' || !!transcript.error));
      return events;
    },
    isOver: () => over,
    finish(exit, now) {
      const { error, ...result } = transcript;
      const failure = error ? failureOf(error, now) : failureOfExit(exit, complaints, result, now);
      return failure ? { ...result, failure } : result;
    },
  };
}

/** Notes the session's id, and announces it once. */
export function session(transcript: Transcript, id: unknown): AgentEvent[] {
  const sessionId = stringOf(id);
  if (!sessionId || sessionId === transcript.sessionId) return [];
  transcript.sessionId = sessionId;
  return [{ type: 'session', sessionId }];
}

/** A whole message from the agent. It is the answer until another follows. */
export function say(transcript: Transcript, message: unknown): AgentEvent[] {
  const text = stringOf(message);
  if (!text?.trim()) return [];
  transcript.finalText = text;
  return [{ type: 'say', text }];
}

const MOST_REFUSALS = 50;

/** Notes a command that the CLI would not run. */
export function refuse(transcript: Transcript, command: unknown): void {
  const line = stringOf(command)?.trim().slice(0, KEPT_WIDTH);
  if (line) transcript.refused = [...new Set([...(transcript.refused ?? []), line])].slice(0, MOST_REFUSALS);
}

export function remark(type: 'retry' | 'notice', text: unknown): AgentEvent[] {
  const message = stringOf(text);
  return message ? [{ type, message }] : [];
}

/** Token counts in either usual spelling. */
export function usageOf(counts: unknown): Usage | undefined {
  const fields = fieldsOf(counts);
  const inputTokens = numberOf(fields.input_tokens ?? fields.inputTokens);
  const outputTokens = numberOf(fields.output_tokens ?? fields.outputTokens);
  return inputTokens === undefined && outputTokens === undefined ? undefined : { inputTokens, outputTokens };
}

/** The first group of every match. */
export function captures(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].flatMap((match) => match[1] ?? []);
}

const LONGEST_MESSAGE = 4_000_000;

/** For a CLI that streams its words in pieces. The answer is what follows the last tool call. */
export function pieceByPiece() {
  let pending = '';
  return {
    add(transcript: Transcript, piece: unknown): AgentEvent[] {
      if (pending.length < LONGEST_MESSAGE) pending += stringOf(piece) ?? '';
      transcript.finalText = pending;
      return [];
    },
    end(transcript: Transcript): AgentEvent[] {
      const message = pending;
      pending = '';
      transcript.finalText = '';
      return say(transcript, message);
    },
  };
}
