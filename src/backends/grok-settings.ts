import { fieldsOf, listOf, stringOf, stringsOf } from '../model/unknown';
import type { OwnSettings, PathRule, Place } from './backend';
import { claudeProjectLayers, rulesOf, userLayers } from './claude-settings';
import { ownFile } from './launch';
import { absoluteGlob, denier, pathRules } from './path-rules';
import { beforeAndAfter, type Layer, lastText, layersIn, projectLayers, splitRule, valueAt } from './settings-files';

/** The tools that Grok's rules can name, by the word that its tables use. */
const TOOLS: Record<string, string> = {
  bash: 'Bash',
  read: 'Read',
  edit: 'Edit',
  write: 'Write',
  grep: 'Grep',
  webfetch: 'WebFetch',
  websearch: 'WebSearch',
};

export function grokSettings(place: Place): OwnSettings {
  const managed = managedLayers(place);
  const layers = [...managed, ...configLayers(place)];
  const reads = refusals(place).flatMap(({ tool, paths }) => (tool === 'Read' ? (paths ?? []) : []));
  return {
    model: place.env.GROK_DEFAULT_MODEL || lastText(layers, 'models.default'),
    effort: lastText(layers, 'models.default_reasoning_effort'),
    provider:
      place.env.GROK_MODELS_BASE_URL || lastText(layers, 'endpoints.models_base_url')
        ? 'its own list of models'
        : undefined,
    deniedBy: denier(place, [...reads, ...(ownSandbox(place)?.denied ?? [])]),
    managed: managed.map(({ file }) => file),
  };
}

function managedLayers(place: Place): Layer[] {
  const names = ['managed_config.toml', 'requirements.toml'];
  return layersIn(...names.flatMap((name) => [`/etc/grok/${name}`, ownFile(place, 'GROK_HOME', '.grok', name)]));
}

function configLayers(place: Place): Layer[] {
  return layersIn(ownFile(place, 'GROK_HOME', '.grok', 'config.toml'));
}

/** Values for `--deny`. Grok loads a project's rules only where it is trusted, and knows no other checkout. */
export function denyRules(place: Place): string[] {
  const rules = refusals(place).flatMap(({ tool, rule, paths }) =>
    paths ? paths.filter(({ exception }) => !exception).map((path) => `${tool}(${absoluteGlob(path)})`) : [rule],
  );
  return [...new Set(rules)];
}

/** Grok follows Claude Code's rules as well as its own. One that asks about particular files or commands refuses them. */
function refusals(place: Place): { tool: string; rule: string; paths?: PathRule[] }[] {
  const own = [
    ...managedLayers(place),
    ...configLayers(place),
    ...beforeAndAfter(place).flatMap((each) => projectLayers(each, '.grok/config.toml')),
  ];
  return [...own, ...userLayers(place), ...beforeAndAfter(place).flatMap(claudeProjectLayers)].flatMap((layer) => {
    const table = fieldsOf(layer.fields.permission ?? layer.fields.permissions);
    const listed = (action: string) => [
      ...stringsOf(table[action]),
      ...listOf(table.rules)
        .map(fieldsOf)
        .filter((rule) => rule.action === action)
        .map(({ tool, pattern }) => `${TOOLS[String(tool)]}${stringOf(pattern) ? `(${pattern})` : ''}`),
    ];
    const asked = listed('ask').filter((rule) => (splitRule(rule).argument ?? '*') !== '*');
    return [...listed('deny'), ...asked].flatMap((rule) => {
      const { tool, argument } = splitRule(rule);
      if (!Object.values(TOOLS).includes(tool)) return [];
      if (!['Read', 'Edit', 'Write', 'Grep'].includes(tool)) return [{ tool, rule: rule.trim() }];
      const glob = argument ?? '**';
      return [{ tool, rule, paths: own.includes(layer) ? pathRules(place, layer, glob) : rulesOf(place, layer, glob) }];
    });
  });
}

/** The sandbox profile that the user has chosen, where it hides something that Grok's `read-only` would show. */
export function ownSandbox(place: Place): { name: string; readOnly: boolean; denied: PathRule[] } | undefined {
  const name = place.env.GROK_SANDBOX || lastText([...managedLayers(place), ...configLayers(place)], 'sandbox.profile');
  if (!name || !/^\w/.test(name)) return undefined;
  const files = [
    ...layersIn(ownFile(place, 'GROK_HOME', '.grok', 'sandbox.toml')),
    ...projectLayers(place, '.grok/sandbox.toml'),
  ];
  const layer = files.find(({ fields }) => fieldsOf(fields.profiles)[name]);
  const profile = fieldsOf(fieldsOf(layer?.fields.profiles)[name]);
  const denied = layer ? stringsOf(profile.deny).flatMap((glob) => pathRules(place, layer, glob)) : [];
  if (denied.length === 0 && ![name, profile.extends].includes('strict')) return undefined;
  return { name, denied, readOnly: profile.extends === 'read-only' && valueAt(profile, 'read_write') === undefined };
}
