import type { RunRecord } from '../model/run';
import { type Fields, isFields } from '../model/unknown';

type Fits = (value: unknown) => boolean;

const text: Fits = (value) => typeof value === 'string';
const time: Fits = (value) => typeof value === 'string' && !Number.isNaN(Date.parse(value));
const optional = (fits: Fits) => (value: unknown) => value === undefined || fits(value);
const nullable = (fits: Fits) => (value: unknown) => value === null || fits(value);
const list = (fits: Fits) => (value: unknown) => Array.isArray(value) && value.every(fits);
const oneOf = (words: unknown[]) => (value: unknown) => words.includes(value);
const shape = (fields: Record<string, Fits>) => (value: unknown) =>
  isFields(value) && Object.entries(fields).every(([name, fits]) => fits(value[name]));

const files = list(shape({ path: text }));
const RECORD = shape({
  version: oneOf([1]),
  id: text,
  job: text,
  role: text,
  asked: text,
  outcome: text,
  startedAt: time,
  endedAt: optional(time),
  runner: shape({ pid: Number.isInteger, started: text, scope: text }),
  backend: nullable(text),
  failure: optional(shape({ message: text })),
  verdict: nullable(shape({ line: text })),
  findings: list(
    shape({ id: text, title: text, body: text, severity: oneOf(['high', 'medium', 'low']), raisedBy: list(text) }),
  ),
  checks: list(shape({ name: text, result: oneOf(['passed', 'failed', 'not-run']), detail: text })),
  sections: optional(
    shape({
      answer: text,
      unverified: text,
      checklist: list(shape({ item: text, result: oneOf(['PASS', 'WARN', 'FAIL']) })),
      topFive: list(text),
      deferred: list(text),
    }),
  ),
  subject: optional(shape({ label: text, target: shape({ kind: text }), files, leftOut: files })),
  changedFiles: list(text),
  changes: optional(files),
  notCovered: optional(files),
  unmetClaims: optional(list(text)),
  exchanges: optional(list(text)),
  gates: optional(list(shape({ command: text, result: text }))),
});

/** Whether a parsed run.json has all that readers rely on. One that has ended and yet runs would run for ever. */
export function isRunRecord(value: unknown): value is RunRecord {
  return isFields(value) && RECORD(value) && !(value.outcome === 'running' && value.endedAt);
}

export function hasText(value: unknown, ...keys: string[]): value is Fields {
  return isFields(value) && keys.every((key) => typeof value[key] === 'string');
}
