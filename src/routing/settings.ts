import type { CockpitError } from '../model/errors';
import { type Fields, isFields } from '../model/unknown';

/** The `[cockpit]` table of config.toml. docs/configuration.md describes each key. */
export interface Settings {
  author?: string;
  sameVendor: boolean;
  judge?: string;
  permissions: 'strict' | 'auto';
  timeoutSeconds: number;
  gateTimeoutSeconds: number;
  audit: 'auto' | 'ask';
  auditWithGates: boolean;
  experiments: boolean;
  mutantSeconds?: number;
  rounds: number;
  excludeRules: string[];
  /** Undefined until the user has been asked. */
  sendOutsideRules?: boolean;
  afterClose?: string;
  notify?: string;
  keepRuns: number;
  keepDays: number;
  paths: Record<string, string>;
}

/** Node's timers overflow at about 24 days. */
export const MAX_TIMEOUT_SECONDS = 7 * 24 * 3600;

export const MAX_ROUNDS = 20;

export function isRounds(value: unknown): value is number {
  return typeof value === 'number' && Number.isInteger(value) && value >= 0 && value <= MAX_ROUNDS;
}

type Fault = (table: string, key: string, problem: string) => CockpitError;

export function readSettings(table: Fields, fault: Fault): { settings: Settings; known: string[] } {
  const known = new Set<string>();
  const take = <T>(key: string, expected: string, fits: (value: unknown) => value is T): T | undefined => {
    known.add(key);
    const value = table[key];
    if (value === undefined || fits(value)) return value;
    throw fault('cockpit', key, `must be ${expected}, not ${JSON.stringify(value)}`);
  };
  const text = (key: string) => take(key, 'text in quotes', isText);
  const yesNo = (key: string) => take(key, 'true or false', (value) => typeof value === 'boolean');
  const amount = (key: string, most: number, least = 1) =>
    take(
      key,
      `a number from ${least} to ${most}`,
      (value): value is number => typeof value === 'number' && value >= least && value <= most,
    );
  const oneOf = <T extends string>(key: string, ...words: T[]) =>
    take(key, words.map((word) => `"${word}"`).join(' or '), (value): value is T =>
      words.some((word) => word === value),
    );

  const settings: Settings = {
    author: text('author')?.toLowerCase(),
    sameVendor: yesNo('same_vendor') ?? false,
    judge: text('judge')?.toLowerCase(),
    permissions: oneOf('permissions', 'strict', 'auto') ?? 'strict',
    timeoutSeconds: amount('timeout_seconds', MAX_TIMEOUT_SECONDS) ?? 3600,
    gateTimeoutSeconds: amount('gate_timeout_seconds', MAX_TIMEOUT_SECONDS) ?? 900,
    audit: oneOf('audit', 'auto', 'ask') ?? 'auto',
    auditWithGates: yesNo('audit_with_gates') ?? false,
    experiments: yesNo('experiments') ?? true,
    mutantSeconds: amount('mutant_seconds', MAX_TIMEOUT_SECONDS, 0),
    rounds: take('rounds', `a whole number from 0 to ${MAX_ROUNDS}`, isRounds) ?? 0,
    excludeRules: take('exclude_rules', 'a list of rule ids', isTextList) ?? [],
    sendOutsideRules: yesNo('send_outside_rules'),
    afterClose: text('after_close'),
    notify: text('notify'),
    keepRuns: amount('keep_runs', 1_000_000) ?? 200,
    keepDays: amount('keep_days', 36_500) ?? 30,
    paths: take('paths', 'a table of backend = "path"', isTextTable) ?? {},
  };
  return { settings, known: [...known] };
}

function isText(value: unknown): value is string {
  return typeof value === 'string';
}

function isTextList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every(isText);
}

function isTextTable(value: unknown): value is Record<string, string> {
  return isFields(value) && Object.values(value).every(isText);
}
