import { type Fields, fieldsOf, isFields, parseJson } from '../model/unknown';
import type { OwnSettings, Place } from './backend';
import { escapeRegExp, ownFile, pathsOn } from './launch';
import { checkoutsOf, type Layer, lastText, layersIn, projectLayers, valueAt } from './settings-files';

const NAMES = ['opencode.json', 'opencode.jsonc'];

/** One line of a `permission` table. Both `tool` and `pattern` may hold wildcards, and the last match wins. */
export interface Permission {
  tool: string;
  pattern: string;
  action: 'allow' | 'deny';
  source: string;
}

/** Unless told otherwise, opencode asks before it reads these. */
const BUILT_IN: Layer = {
  file: "opencode's own defaults",
  fields: { permission: { read: { '*.env': 'ask', '*.env.*': 'ask', '*.env.example': 'allow' } } },
};

export function opencodeSettings(place: Place): OwnSettings {
  const reads = ownPermissions(place).filter(({ tool }) => matches(tool, 'read'));
  const { join } = pathsOn(place.platform);
  const managed = managedLayers(place);
  return {
    // A project's model is not taken: it could be a hosted one that the user never chose.
    model: lastText([...userLayers(place), ...variableLayers(place), ...managed], 'model'),
    deniedBy(path) {
      const spellings = [path, ...checkoutsOf(place).map((checkout) => join(checkout, path))];
      const rule = reads.findLast(({ pattern }) => spellings.some((spelling) => matches(pattern, spelling)));
      return rule?.action === 'deny' ? rule.source : undefined;
    },
    managed: managed.map(({ file }) => file),
  };
}

function userLayers(place: Place): Layer[] {
  const global = ['config.json', ...NAMES].map((name) =>
    ownFile(place, 'XDG_CONFIG_HOME', '.config', `opencode/${name}`),
  );
  const { OPENCODE_CONFIG: file, OPENCODE_CONFIG_DIR: folder } = place.env;
  return layersIn(...global, file, ...(folder ? NAMES.map((name) => pathsOn(place.platform).join(folder, name)) : []));
}

function variableLayers({ env }: Place): Layer[] {
  return [
    { file: '$OPENCODE_CONFIG_CONTENT', fields: fieldsOf(parseJson(env.OPENCODE_CONFIG_CONTENT ?? '')) },
    { file: '$OPENCODE_PERMISSION', fields: { permission: parseJson(env.OPENCODE_PERMISSION ?? '') } },
  ];
}

function managedLayers({ platform }: Place): Layer[] {
  const folders: Record<string, string> = {
    darwin: '/Library/Application Support/opencode',
    win32: 'C:\\ProgramData\\opencode',
  };
  return layersIn(...NAMES.map((name) => pathsOn(platform).join(folders[platform] ?? '/etc/opencode', name)));
}

/** The rules that the user's own opencode would follow, weakest first. */
export function ownPermissions(place: Place): Permission[] {
  const user = [BUILT_IN, ...userLayers(place)].flatMap(permissionsIn);
  const project = projectLayers(place, ...NAMES, ...NAMES.map((name) => `.opencode/${name}`)).flatMap(permissionsIn);
  return [
    ...user,
    ...project.filter(mayAdd(user, project)),
    ...[...variableLayers(place), ...managedLayers(place)].flatMap(permissionsIn),
  ];
}

/** A project may make exceptions to its own denials, and never to the user's. */
function mayAdd(user: Permission[], project: Permission[]): (rule: Permission, at: number) => boolean {
  const overlap = (one: string, other: string) => matches(one, other) || matches(other, one);
  const meets = (rule: Permission) => (other: Permission) =>
    other.action === 'deny' && overlap(other.tool, rule.tool) && overlap(other.pattern, rule.pattern);
  const own = user.filter(({ source }) => source !== BUILT_IN.file);
  return (rule, at) => rule.action === 'deny' || (project.slice(0, at).some(meets(rule)) && !own.some(meets(rule)));
}

/** Nobody is there to answer, so a rule that asks about particular files or commands refuses them. */
function permissionsIn({ file, fields }: Layer): Permission[] {
  const turnedOff = Object.entries(fieldsOf(fields.tools)).flatMap(([tool, on]) =>
    on === false ? [[['write', 'patch', 'multiedit'].includes(tool) ? 'edit' : tool, 'deny']] : [],
  );
  const table = (value: unknown): Fields => (isFields(value) ? value : value === undefined ? {} : { '*': value });
  return [Object.fromEntries(turnedOff), fields.permission, valueAt(fields, 'agent.build.permission')]
    .flatMap((value) => Object.entries(table(value)))
    .flatMap(([tool, patterns]) =>
      Object.entries(table(patterns)).flatMap(([pattern, word]): Permission[] =>
        word === 'ask' && pattern === '*'
          ? []
          : [{ tool, pattern, action: word === 'allow' ? 'allow' : 'deny', source: file }],
      ),
    );
}

export function matches(wildcard: string, text: string): boolean {
  const source = escapeRegExp(wildcard.replaceAll('\\', '/')).replaceAll('\\*', '.*').replaceAll('\\?', '.');
  return new RegExp(`^${source}$`, 's').test(text.replaceAll('\\', '/'));
}
