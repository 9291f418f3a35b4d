import { CockpitError } from '../model/errors';
import { type Fields, fieldsOf, isFields, stringOf, stringsOf } from '../model/unknown';
import type { OwnSettings, PathRule, Place } from './backend';
import { realDisk } from './disk';
import { ownFile, pathsOn } from './launch';
import { denier, pathRules } from './path-rules';
import {
  beforeAndAfter,
  checkoutsOf,
  filesIn,
  type Layer,
  lastText,
  layersIn,
  mergedTable,
  projectLayers,
  projectPaths,
  valueAt,
} from './settings-files';

const WORKSPACE = [':workspace_roots', ':project_roots'];
const RESTRICTS = /decision\s*=\s*["'](?:forbidden|prompt)["']/;

/** One line of a permission profile: a path, or a glob under the workspace, and `read`, `write` or `deny`. */
export interface Grant {
  path: string;
  inWorkspace: boolean;
  access: string;
  layer: Layer;
}

/** The user's permission profile, with the profiles that it extends folded in. */
export interface Profile {
  grants: Grant[];
  /** It starts from one of Codex's own profiles, which can read everywhere. */
  readsEverywhere: boolean;
  scanDepth?: unknown;
  network: Fields;
}

export function codexSettings(place: Place): OwnSettings {
  const managed = managedLayers(place);
  const layers = [...ownLayers(place), ...(isTrusted(place) ? codexProjectLayers(place) : []), ...managed];
  const provider = lastText(ownLayers(place), 'model_provider');
  const required = managed.flatMap((layer) =>
    stringsOf(valueAt(layer.fields, 'permissions.filesystem.deny_read')).flatMap((glob) =>
      pathRules(place, layer, glob),
    ),
  );
  return {
    model: lastText(layers, 'model'),
    effort: lastText(layers, 'model_reasoning_effort'),
    provider: provider === 'openai' ? undefined : provider,
    deniedBy: denier(place, [...required, ...readRules(place)]),
    managed: managed.map(({ file }) => file),
  };
}

function systemFile({ platform, env }: Place, name: string): string {
  return platform === 'win32'
    ? `${env.ProgramData ?? 'C:\\ProgramData'}\\OpenAI\\Codex\\${name}`
    : `/etc/codex/${name}`;
}

function managedLayers(place: Place): Layer[] {
  return layersIn(systemFile(place, 'managed_config.toml'), systemFile(place, 'requirements.toml'));
}

function ownLayers(place: Place): Layer[] {
  return layersIn(systemFile(place, 'config.toml'), ownFile(place, 'CODEX_HOME', '.codex', 'config.toml'));
}

function codexProjectLayers(place: Place): Layer[] {
  return projectLayers(place, '.codex/config.toml');
}

export function isTrusted(place: Place): boolean {
  const projects = mergedTable(ownLayers(place), 'projects');
  return checkoutsOf(place).some((checkout) => fieldsOf(projects[checkout]).trust_level === 'trusted');
}

/** The profile that the user's own Codex would use. A project's config adds its denials, and can grant nothing. */
export function profileOf(place: Place): Profile {
  const own = ownLayers(place);
  const profile = resolve(own);
  const fromProject = beforeAndAfter(place).flatMap((each) =>
    resolve([...own, ...codexProjectLayers(each)]).grants.filter(isDenial),
  );
  return { ...profile, grants: [...profile.grants, ...fromProject] };
}

function resolve(layers: Layer[]): Profile {
  const definitions = (name: string) =>
    layers.map((layer) => ({ layer, table: fieldsOf(fieldsOf(layer.fields.permissions)[name]) }));
  const names: string[] = [];
  let name = lastText(layers, 'default_permissions') ?? ':read-only';
  while (name && !name.startsWith(':') && !names.includes(name)) {
    names.unshift(name);
    name =
      definitions(name)
        .map(({ table }) => stringOf(table.extends))
        .findLast(Boolean) ?? '';
  }
  const tables = names.flatMap(definitions);
  return {
    grants: tables.flatMap(({ layer, table }) => grantsIn(fieldsOf(table.filesystem), layer)),
    readsEverywhere: name.startsWith(':'),
    scanDepth: tables.map(({ table }) => valueAt(table, 'filesystem.glob_scan_max_depth')).findLast(Boolean),
    network: Object.assign({}, ...tables.map(({ table }) => fieldsOf(table.network))),
  };
}

function grantsIn(filesystem: Fields, layer: Layer): Grant[] {
  return Object.entries(filesystem).flatMap(([root, value]) => {
    const inWorkspace = WORKSPACE.includes(root);
    return Object.entries(isFields(value) ? value : { '.': value }).flatMap(([below, access]) => {
      const path = inWorkspace ? below : below === '.' ? root : `${root}/${below}`;
      return typeof access === 'string'
        ? [{ path, inWorkspace, access: access === 'none' ? 'deny' : access, layer }]
        : [];
    });
  });
}

/**
 * Until a sandbox is chosen, Codex on Windows blocks every command and still exits with 0. We choose none for the
 * user: the elevated one takes an administrator to set up, and the other cannot deny a read.
 */
export function requireWindowsSandbox(place: Place): void {
  if (place.platform !== 'win32') return;
  const chosen = lastText([...ownLayers(place), ...managedLayers(place)], 'windows.sandbox');
  if (chosen && !(chosen === 'unelevated' && profileOf(place).grants.some(isDenial))) return;
  const cause = chosen
    ? "Codex's unelevated Windows sandbox cannot keep your deny rules"
    : 'Codex has no Windows sandbox set up, so it would block every command';
  const file = ownFile(place, 'CODEX_HOME', '.codex', 'config.toml');
  throw new CockpitError(
    'refused',
    `${cause}. Put sandbox = "elevated" under [windows] in ${file} and start Codex once to finish its set-up, or choose another backend.`,
  );
}

export function isDenial({ access }: Grant): boolean {
  return access === 'deny';
}

export function rulesOfGrant(place: Place, { path, layer }: Grant): PathRule[] {
  return path.startsWith(':') ? [] : pathRules(place, layer, path);
}

/** The narrower path wins in Codex, so a denied folder above the project does not hide the project itself. */
function readRules(place: Place): PathRule[] {
  const { join } = pathsOn(place.platform);
  const isAbove = ({ base, glob }: PathRule) => `${place.project}/`.startsWith(`${join(base, glob)}/`);
  return profileOf(place)
    .grants.filter(isDenial)
    .flatMap((grant) => rulesOfGrant(place, grant))
    .filter((rule) => !isAbove(rule));
}

/** The files of command rules that forbid a command or ask about it: the user's own, or the project's. */
export function restrictingRules(place: Place, whose: 'user' | 'project'): string[] {
  const folders =
    whose === 'user'
      ? [ownFile(place, 'CODEX_HOME', '.codex', 'rules')]
      : projectPaths(place, '.codex/rules').map(({ file }) => file);
  return folders
    .flatMap((folder) => filesIn(place, folder, '.rules'))
    .filter((file) => RESTRICTS.test(realDisk.text(file)));
}

/** A rule of the user's that allows a command runs it outside the sandbox, unless their profile denies something. */
export function letsCommandsOut(place: Place): boolean {
  const allows = (text: string) =>
    text
      .split(/^\s*prefix_rule\(/m)
      .slice(1)
      .some((rule) => !RESTRICTS.test(rule));
  const files = filesIn(place, ownFile(place, 'CODEX_HOME', '.codex', 'rules'), '.rules');
  return files.some((file) => allows(realDisk.text(file))) && !profileOf(place).grants.some(isDenial);
}
