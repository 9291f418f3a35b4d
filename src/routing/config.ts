import { isAbsolute, join } from 'node:path';
import { nearest } from '../files/nearest';
import { readText } from '../files/read';
import { homeFolder } from '../files/state-folder';
import type { Env } from '../model/agent';
import { CockpitError, messageOf } from '../model/errors';
import { ROLES } from '../model/roles';
import { type Fields, fieldsOf, isFields, numberOf } from '../model/unknown';
import { lineOfKey } from './config-text';
import { readSettings, type Settings } from './settings';

export interface UserConfig {
  path: string;
  /** `missing`: $HARNESS_SUBAGENT_CONFIG names a file that is not there. */
  state: 'read' | 'absent' | 'missing';
  defaults: Fields;
  models: Fields;
  effort: Fields;
  settings: Settings;
  /** Keys of `[cockpit]` that mean nothing to this version. */
  unknownSettings: string[];
  /** Tables and keys that do nothing, and are a slip away from one that would. */
  slips(backends: string[]): CockpitError[];
  /** An error about one key, with its line. */
  fault(table: string, key: string, problem: string): CockpitError;
}

/** A fault in config.toml, with its line when that is known. */
export class ConfigError extends CockpitError {
  constructor(
    path: string,
    readonly line: number | undefined,
    problem: string,
    options?: ErrorOptions,
  ) {
    super('config', `${path}${line ? `:${line}` : ''}: ${problem}`, options);
  }
}

export async function loadConfig(env: Env): Promise<UserConfig> {
  const path = configPath(env);
  const text = readText(path)?.text;
  const document = text === undefined ? {} : await parseToml(text, path);
  const fault = (table: string, key: string, problem: string) => {
    const line = lineOfKey(text ?? '', table, key);
    const name = table ? `[${table}] ${key}` : key;
    return new ConfigError(path, line, `${name} ${problem}. Correct it and try again.`);
  };
  const table = (name: string): Fields => {
    if (document[name] !== undefined && !isFields(document[name])) throw fault('', name, `must be a table, [${name}]`);
    return fieldsOf(document[name]);
  };
  const absent = env.HARNESS_SUBAGENT_CONFIG ? 'missing' : 'absent';
  const { settings, known } = readSettings(table('cockpit'), fault);
  const slipsIn = (name: string, keys: string[]) =>
    Object.keys(name ? table(name) : document).flatMap((key) => {
      const meant = nearest(key, keys);
      return meant ? fault(name, key, `looks like a misspelling of ${meant}`) : [];
    });
  return {
    path,
    state: text === undefined ? absent : 'read',
    defaults: table('defaults'),
    models: table('models'),
    effort: table('effort'),
    settings,
    unknownSettings: Object.keys(table('cockpit')).filter((key) => !known.includes(key)),
    slips: (backends) => [
      ...known.filter((key) => key in document).map((key) => fault('', key, 'belongs under [cockpit]')),
      ...['models', 'effort'].flatMap((name) => slipsIn(name, backends)),
      ...[nearest(settings.author ?? '', backends) ?? []]
        .flat()
        .map((meant) => fault('cockpit', 'author', `looks like a misspelling of "${meant}"`)),
      ...slipsIn('', ['defaults', 'models', 'effort', 'cockpit']),
      ...slipsIn(
        'defaults',
        Object.values(ROLES).flatMap(({ keys }) => keys.flat()),
      ),
      ...slipsIn('cockpit', known),
    ],
    fault,
  };
}

export function configPath(env: Env): string {
  // A relative XDG folder would resolve inside the project, and let a repository supply the config.
  const base = env.XDG_CONFIG_HOME;
  const folder = base && isAbsolute(base) ? base : join(homeFolder(env), '.config');
  return env.HARNESS_SUBAGENT_CONFIG || join(folder, 'harness-subagent', 'config.toml');
}

/** Safe as a CLI argument: no spaces, no shell characters and no leading dash. */
export function isToken(value: unknown): value is string {
  return typeof value === 'string' && /^[\w@][\w./:@[\]+-]*$/.test(value);
}

export async function parseToml(text: string, path: string): Promise<Fields> {
  const { parse } = await import('smol-toml');
  try {
    return parse(text);
  } catch (error) {
    const line = numberOf(fieldsOf(error).line);
    const cause = messageOf(error)
      .split('\n', 1)
      .join('')
      .replace(/^Invalid TOML document: /, '');
    throw new ConfigError(path, line, `not valid TOML (${cause}). Correct that line and try again.`, { cause: error });
  }
}
