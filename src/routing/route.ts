import type { BackendInfo } from '../model/agent';
import { CockpitError } from '../model/errors';
import { ROLES, type Role } from '../model/roles';
import type { Author } from './author';
import { isToken, type UserConfig } from './config';

export interface RouteRequest {
  role: Role;
  /** A backend, alias or `self` that the request names. */
  requested?: string;
  /** One of the user's own `[defaults]` keys, when the request names it. */
  label?: string;
  caller?: string;
  author?: Author;
}

export interface Surroundings {
  config: UserConfig;
  backends: BackendInfo[];
  isInstalled(id: string): boolean;
}

export type Route =
  | { kind: 'run'; backend: string; model?: string; reason: string; sameVendor: boolean }
  | { kind: 'self'; reason: string }
  /** `keys` are those to write if the user wants the answer remembered. */
  | { kind: 'ask'; why: 'unset' | 'unusable' | 'caller' | 'author'; reason: string; keys: string[] };

const SELF = ['self', 'orchestrator', 'parent', 'you'];

/** The request decides; failing that the config; failing that the user is asked. */
export function route(request: RouteRequest, { config, backends, isInstalled }: Surroundings): Route {
  const { role, requested, caller, author } = request;
  const reviewsAuthor = (backend: string) => ROLES[role].kind === 'review' && backend === author?.family;
  const run = (named: Named, reason: string): Route => ({
    kind: 'run',
    ...named,
    reason,
    sameVendor: reviewsAuthor(named.backend),
  });

  if (requested !== undefined) {
    if (SELF.includes(requested.toLowerCase())) return { kind: 'self', reason: `you asked for ${requested}` };
    const named = backendNamed(requested, backends);
    if (named) return run(named, 'you named it');
    throw new CockpitError(
      'usage',
      `"${requested}" is not a backend. Use one of: ${backends.map(({ id }) => id).join(', ')}.`,
    );
  }

  const tiers = request.label ? [[request.label]] : ROLES[role].keys;
  const { author: writer } = config.settings;
  // A role that writes or plans, and has no key of its own, goes to whoever writes the code.
  const follows = !request.label && (ROLES[role].kind === 'write' || tiers.flat().includes('implement'));
  const keys = [...tiers, ...(follows ? ROLES.implement.keys : [])]
    .map((tier) => tier.filter((key) => config.defaults[key] !== undefined))
    .find((tier) => tier.length > 0);
  if (!keys) {
    if (role === 'coherence') return { kind: 'self', reason: 'by default, you do this stage yourself' };
    const named = follows && writer && backendNamed(writer, backends);
    if (named && isInstalled(named.backend) && named.backend !== caller)
      return run(named, `config.toml sets author = "${writer}"`);
    const missing = `$HARNESS_SUBAGENT_CONFIG names ${config.path}, which does not exist`;
    const reason = config.state === 'missing' ? missing : `no backend is set for ${role} yet`;
    return { kind: 'ask', why: 'unset', reason, keys: tiers[0]?.slice(0, 1) ?? [] };
  }

  const ask = (why: 'unusable' | 'caller' | 'author', reason: string): Route => ({ kind: 'ask', why, reason, keys });
  const values = keys.map((key) => wordOf(config.defaults[key]));
  const setting = `config.toml sets ${keys.map((key, at) => `${key} = "${values[at]}"`).join(', ')}`;
  const meanings = new Set(
    values.map((value) => (SELF.includes(value) ? 'self' : (backendNamed(value, backends)?.backend ?? value))),
  );
  if (meanings.size > 1) return ask('unusable', `${setting}, which disagree`);
  if (meanings.has('self')) return { kind: 'self', reason: setting };
  const named = backendNamed(values[0] ?? '', backends);
  if (!named) return ask('unusable', `${setting}, which is not a backend`);
  if (!isInstalled(named.backend)) return ask('unusable', `${setting}, which is not installed`);
  if (named.backend === caller)
    return ask('caller', `${setting}, but ${caller} is the agent that is running this command`);
  if (!author || !reviewsAuthor(named.backend)) {
    const other = author && ROLES[role].kind === 'review' ? `; the author is ${author.family} (${author.reason})` : '';
    return run(named, setting + other);
  }
  if (config.settings.sameVendor) return run(named, `${setting}, and allows the author's vendor`);
  const alone = !backends.some(({ id }) => id !== named.backend && isInstalled(id));
  if (alone) return run(named, `${setting}, and no other vendor is installed`);
  return ask('author', `${setting}, but ${author.family} wrote this change (${author.reason})`);
}

function wordOf(value: unknown): string {
  return typeof value === 'string' ? value.toLowerCase() : JSON.stringify(value);
}

interface Named {
  backend: string;
  model?: string;
}

export function backendNamed(word: string, backends: BackendInfo[]): Named | undefined {
  const name = word.toLowerCase();
  const backend = backends.find(({ id, aliases }) => id === name || Object.hasOwn(aliases, name));
  return backend && { backend: backend.id, model: backend.aliases[name]?.model };
}

/** The request's choice, else the config's, else the CLI's own setting, else our default. A pinned value is used as given. */
export function modelAndEffort(
  backend: BackendInfo & { noEffort?: string },
  config: UserConfig,
  chosen: { model?: string; effort?: string },
  own: { model?: string; effort?: string; provider?: string } = {},
): { model?: string; effort?: string } {
  const rule = 'one word, with no spaces, shell characters or leading dash';
  const pinned = (chosen.model ?? config.models[backend.id]) !== undefined;
  // Where we have no default, the CLI finds its own setting. Another provider may know neither of ours.
  const fallback = (what: 'model' | 'effort') => {
    if (!Object.hasOwn(backend.defaults, what)) return undefined;
    if (own[what] !== undefined) return isToken(own[what]) ? own[what] : undefined;
    return own.provider && !pinned ? undefined : backend.defaults[what];
  };
  const pick = (what: 'model' | 'effort', table: 'models' | 'effort') => {
    const value = chosen[what] ?? config[table][backend.id] ?? fallback(what);
    if (value === undefined || isToken(value)) return value;
    if (chosen[what] !== undefined) throw new CockpitError('usage', `The ${what} must be ${rule}, not "${value}".`);
    throw config.fault(table, backend.id, `must be ${rule}, not ${JSON.stringify(value)}`);
  };
  if (backend.noEffort && chosen.effort !== undefined)
    throw new CockpitError('usage', `${backend.noEffort} Leave the effort out.`);
  return { model: pick('model', 'models'), effort: backend.noEffort ? undefined : pick('effort', 'effort') };
}
