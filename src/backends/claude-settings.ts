import { existsSync } from 'node:fs';
import { pathInside } from '../files/paths';
import { CockpitError } from '../model/errors';
import { type Fields, fieldsOf, parseJson, stringOf, stringsOf } from '../model/unknown';
import type { Host, OwnSettings, PathRule, Place } from './backend';
import { realDisk } from './disk';
import { homeOf, ownFile, ownSandboxNeeds, pathsOn, projectAndParents } from './launch';
import { absoluteGlob, denier, ignoreStyleRules, pathRules } from './path-rules';
import {
  beforeAndAfter,
  filesIn,
  type Layer,
  lastText,
  lastValue,
  layersIn,
  mergedTable,
  projectLayers,
  splitRule,
  valueAt,
} from './settings-files';

// Our flags keep Claude Code from loading the project's settings, and in a review the user's too, because they can
// hold hooks and approvals. What protects or routes is read here, and handed back in a file of our own.

/** Settings that say where a request goes, and as whom. */
const ROUTING = [
  'apiKeyHelper',
  'awsAuthRefresh',
  'awsCredentialExport',
  'gcpAuthRefresh',
  'forceLoginMethod',
  'forceLoginOrgUUID',
];
const RESTRICTIONS = ['disableAutoMode', 'blockReadsOutsideWorkingDirectories'];
const PROVIDERS = {
  CLAUDE_CODE_USE_BEDROCK: 'Bedrock',
  CLAUDE_CODE_USE_VERTEX: 'Vertex AI',
  CLAUDE_CODE_USE_FOUNDRY: 'Foundry',
};
const LOCAL = 'settings.local.json';

export function claudeSettings(place: Place): OwnSettings {
  const managed = managedLayers(place);
  const user = userLayers(place);
  const project = claudeProjectLayers(place);
  const all = [...user, ...project, ...managed];
  const routing = routingLayers(place);
  const env: Fields = { ...place.env, ...mergedTable([...routing, ...managed], 'env') };
  const offered = stringsOf(lastValue(all, 'availableModels'));
  const redirecting = project.filter(({ file, fields }) => routes(fields) && !routing.some((own) => own.file === file));
  return {
    model:
      stringOf(env.ANTHROPIC_MODEL) || lastText(all, 'model') || (offered.includes('opus') ? undefined : offered[0]),
    effort: stringOf(env.CLAUDE_CODE_EFFORT_LEVEL) || lastText(all, 'effortLevel'),
    provider: Object.entries(PROVIDERS).find(([name]) => /^(?:1|true)$/i.test(String(env[name])))?.[1],
    deniedBy: denier(
      place,
      all.flatMap((layer) => claudeReadRules(place, layer)),
    ),
    routedByProject: routing.some(({ folder }) => folder !== undefined),
    managed: [...managed.map(({ file }) => file), ...(managedServers(place) ?? [])],
    notes: [
      ...redirecting.map(
        ({ file }) => `The env and login settings in ${file} are not used, since the repository supplies that file.`,
      ),
      ...project
        .filter(({ fields }) => fields.hooks ?? fields.sandbox)
        .map(({ file }) => `The hooks and sandbox in ${file} stay off. The deny rules in that file still apply.`),
    ],
    needs: ownSandboxNeeds(place, lastValue([...user, ...managed], 'sandbox.enabled') === true),
  };
}

/** The user's refusals, login and gateway, as settings for a run. */
export function carriedSettings(
  place: Place,
  writes: boolean,
): Fields & { env: Fields; permissions: Fields & { deny: string[] } } {
  const routing = routingLayers(place);
  // An exception takes back only what comes before it, so the repository's rules go first.
  const layers = [...beforeAndAfter(place).toReversed().flatMap(claudeProjectLayers), ...userLayers(place)];
  const restrictions = RESTRICTIONS.map((key) => [
    key,
    layers.map(({ fields }) => valueAt(fields, `permissions.${key}`)).find(Boolean),
  ]);
  const deny = layers.flatMap((layer) => refusalsIn(place, layer).flatMap((rule) => anchored(place, layer, rule)));
  return {
    ...Object.fromEntries(ROUTING.map((key) => [key, lastValue(routing, key)])),
    env: mergedTable(routing, 'env'),
    modelOverrides: mergedTable(routing, 'modelOverrides'),
    permissions: {
      ...Object.fromEntries(restrictions),
      // A reviewer writes nothing but its report, which must stay possible.
      deny: writes ? deny : deny.filter((rule) => !['Edit', 'Write'].includes(rule)),
    },
  };
}

/** What the user, the project or an administrator has said about the sandbox. The repository can only tighten it. */
export function sandboxChoice(place: Place): { choice: 'none' | 'on' | 'unwanted'; hasExits: boolean } {
  const managed = managedLayers(place);
  const own = [...userLayers(place), ...managed];
  const all = [...own, ...claudeProjectLayers(place)];
  const asksFirst = all.some(({ fields }) => valueAt(fields, 'sandbox.autoAllowBashIfSandboxed') === false);
  const enabled = lastValue(own, 'sandbox.enabled');
  return {
    choice: asksFirst || enabled === false ? 'unwanted' : enabled === true ? 'on' : 'none',
    // An administrator's settings outrank ours.
    hasExits:
      managed.some(({ fields }) => fields.sandbox) ||
      own.some(({ fields }) => stringsOf(valueAt(fields, 'sandbox.excludedCommands')).length > 0),
  };
}

/** The list of MCP servers with which an administrator replaces all others, if there is one. */
export function managedServers(host: Host): string[] | undefined {
  const file = pathsOn(host.platform).join(managedFolder(host), 'managed-mcp.json');
  return existsSync(file) ? [file] : undefined;
}

function managedFolder({ platform }: Host): string {
  if (platform === 'darwin') return '/Library/Application Support/ClaudeCode';
  return platform === 'win32' ? 'C:\\Program Files\\ClaudeCode' : '/etc/claude-code';
}

function managedLayers(place: Place): Layer[] {
  const at = (name: string) => pathsOn(place.platform).join(managedFolder(place), name);
  const fromServer = ownFile(place, 'CLAUDE_CONFIG_DIR', '.claude', 'remote-settings.json');
  return layersIn(at('managed-settings.json'), ...filesIn(place, at('managed-settings.d'), '.json'), fromServer);
}

export function userLayers(host: Host): Layer[] {
  return layersIn(ownFile(host, 'CLAUDE_CONFIG_DIR', '.claude', 'settings.json'));
}

export function claudeProjectLayers(place: Place): Layer[] {
  return projectLayers(place, '.claude/settings.json', `.claude/${LOCAL}`);
}

function routes(fields: Fields): boolean {
  return ['env', 'modelOverrides', ...ROUTING].some((key) => fields[key] !== undefined);
}

/** Only the user says where their code goes: in their own settings, or in a local file that did not come with the repository. */
function routingLayers(place: Place): Layer[] {
  const local = claudeProjectLayers(place).filter(({ file, fields }) => file.endsWith(LOCAL) && routes(fields));
  return [...userLayers(place), ...local.filter(({ file }) => isUsersOwn(place, file))];
}

function isUsersOwn(place: Place, file: string): boolean {
  const tracked = place.isTracked?.(file);
  if (tracked !== undefined) return !tracked;
  const state = pathsOn(place.platform).join(place.env.CLAUDE_CONFIG_DIR || homeOf(place), '.claude.json');
  const projects = fieldsOf(fieldsOf(parseJson(realDisk.text(state))).projects);
  const trusted = (folder: string) => fieldsOf(projects[folder.replaceAll('\\', '/')]).hasTrustDialogAccepted === true;
  if (projectAndParents(place).some(trusted)) return true;
  throw new CockpitError(
    'refused',
    `${file} can change where Claude sends your code, and without git we cannot tell whether it is yours. Start Claude Code in that folder and trust it, or choose another backend.`,
  );
}

/** Nobody is there to answer, so a rule that asks about particular files or commands refuses them. */
function refusalsIn(place: Place, { fields }: Layer): string[] {
  const asked = stringsOf(valueAt(fields, 'permissions.ask')).filter(
    (rule) => (splitRule(rule).argument ?? '*') !== '*',
  );
  // A folder above the project is denied to commands only to be opened again in part.
  const isAbove = (path: string) => {
    const folder = path.replace(/^~/, () => homeOf(place)).replace(/\*+$/, '');
    return pathsOn(place.platform).isAbsolute(folder) && pathInside(folder, place.project) !== undefined;
  };
  // The sandbox spells an absolute path with one slash.
  const sandboxed = (tool: string, list: string) =>
    stringsOf(valueAt(fields, `sandbox.filesystem.${list}`))
      .filter((path) => !isAbove(path) && valueAt(fields, 'sandbox.enabled') !== false)
      .map((path) => `${tool}(${path.replace(/^\/+/, '//')})`);
  return [
    ...stringsOf(valueAt(fields, 'permissions.deny')),
    ...asked,
    ...sandboxed('Read', 'denyRead'),
    ...sandboxed('Edit', 'denyWrite'),
  ];
}

function claudeReadRules(place: Place, layer: Layer): PathRule[] {
  return refusalsIn(place, layer)
    .map(splitRule)
    .flatMap(({ tool, argument = '**' }) => (tool === 'Read' ? rulesOf(place, layer, argument) : []));
}

/** `//a` is absolute, `/a` starts at the settings' own folder, and the rest is as in .gitignore. */
export function rulesOf(place: Place, layer: Layer, argument: string): PathRule[] {
  const paths = pathsOn(place.platform);
  const pattern = argument.replace(/\\([()])/g, '$1');
  if (pattern.startsWith('//')) {
    return pathRules(
      place,
      layer,
      place.platform === 'win32' ? pattern.replace(/^\/\/(\w)\//, '$1:/') : pattern.slice(1),
    );
  }
  if (/^(?:~|\.\.)\//.test(pattern)) return pathRules(place, layer, pattern);
  if (pattern.startsWith('/') && layer.folder === undefined) {
    return pathRules(place, layer, paths.join(paths.dirname(layer.file), pattern));
  }
  // Claude Code also denies `name/**` at any depth.
  return ignoreStyleRules(place, layer, pattern.replace(/^(!?)\.\//, '$1').replace(/^[^/!]+\/\*\*$/, '**/$&'));
}

/** A file rule as it must be spelled in our settings file, which lies elsewhere and may serve another checkout. */
function anchored(place: Place, layer: Layer, rule: string): string[] {
  const { tool, argument } = splitRule(rule);
  if (!argument || !['Read', 'Edit', 'Write'].includes(tool)) return [rule];
  const keeps = !layer.folder && !/^\/(?!\/)/.test(argument);
  const covered = ({ base }: PathRule) => keeps && base === place.project && !/^[/~]|^\.\./.test(argument);
  const others = rulesOf(place, layer, argument).filter((each) => !each.exception && !covered(each));
  const spelled = others.map((each) => `${tool}(/${rulePath(absoluteGlob(each), place).replace(/[()]/g, '\\$&')})`);
  return keeps ? [rule, ...spelled] : spelled;
}

/** Rules spell `C:\a` as `/c/a`. */
export function rulePath(path: string, { platform }: Host): string {
  if (platform !== 'win32') return path;
  return path.replaceAll('\\', '/').replace(/^([a-z]):/i, (_, drive: string) => `/${drive.toLowerCase()}`);
}
