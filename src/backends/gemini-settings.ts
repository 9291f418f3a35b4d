import { type Fields, fieldsOf, listOf, numberOf, stringOf, stringsOf } from '../model/unknown';
import type { OwnSettings, Place } from './backend';
import { homeOf, ownFile, pathsOn } from './launch';
import { denier, ignoreFileRules } from './path-rules';
import {
  checkoutsOf,
  filesIn,
  type Layer,
  lastText,
  lastValue,
  layersIn,
  projectLayers,
  splitRule,
  valueAt,
} from './settings-files';

export const SHELL = 'run_shell_command';

/** A `[[rule]]` of a policy file. */
export interface PolicyRule {
  file: string;
  rule: Fields;
}

export function geminiSettings(place: Place): OwnSettings {
  const managed = layersIn(place.env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || systemFile(place, 'settings.json'));
  const admin = layersIn(...filesIn(place, systemFile(place, 'policies'), '.toml'));
  const ignored = denier(place, ignoreFileRules(place, '.geminiignore'));
  const tiers = [byPriority(admin.flatMap(rulesIn)), ownRules(place), excludedTools(place)];
  const deniedByRule = (path: string) =>
    [path, ...checkoutsOf(place).map((checkout) => pathsOn(place.platform).join(checkout, path))]
      .flatMap((spelling) => tiers.flatMap((rules) => rules.findLast(({ rule }) => coversRead(rule, spelling)) ?? []))
      .find(({ rule }) => rule.decision === 'deny')?.file;
  return {
    model: place.env.GEMINI_MODEL || lastText([...userLayers(place), ...managed], 'model.name'),
    deniedBy: tiers.flat().length > 0 ? (path) => ignored?.(path) ?? deniedByRule(path) : ignored,
    managed: [...managed, ...admin].map(({ file }) => file),
  };
}

function systemFile({ platform }: Place, name: string): string {
  const folders: Record<string, string> = {
    darwin: '/Library/Application Support/GeminiCli',
    win32: 'C:\\ProgramData\\gemini-cli',
  };
  return pathsOn(platform).join(folders[platform] ?? '/etc/gemini-cli', name);
}

function userLayers(place: Place): Layer[] {
  return layersIn(ownFile(place, 'GEMINI_CLI_HOME', '', '.gemini/settings.json'));
}

/** The user's policy files, which our `--policy` replaces. */
export function ownPolicies(place: Place): Layer[] {
  const named = stringsOf(lastValue(userLayers(place), 'policyPaths')).map((path) =>
    pathsOn(place.platform).resolve(
      place.project,
      path.replace(/^~(?=[\\/])/, () => homeOf(place)),
    ),
  );
  const places = named.length > 0 ? named : [ownFile(place, 'GEMINI_CLI_HOME', '', '.gemini/policies')];
  return layersIn(...places.flatMap((path) => (path.endsWith('.toml') ? [path] : filesIn(place, path, '.toml'))));
}

/** The user's rules, weakest first. */
export function ownRules(place: Place): PolicyRule[] {
  return byPriority(ownPolicies(place).flatMap(rulesIn));
}

/** What a project's settings take away. They are not loaded, since they could also hold hooks. */
export function excludedTools(place: Place): PolicyRule[] {
  return projectLayers(place, '.gemini/settings.json').flatMap(({ file, fields }) =>
    stringsOf(valueAt(fields, 'tools.exclude')).map((entry) => {
      const { tool, argument } = splitRule(entry);
      const toolName = tool === 'ShellTool' ? SHELL : tool;
      return {
        file,
        rule: { toolName, decision: 'deny', ...(argument && toolName === SHELL && { commandPrefix: argument }) },
      };
    }),
  );
}

/** Nobody is there to answer, so a rule that asks about particular files or commands refuses them. */
function rulesIn({ file, fields }: Layer): PolicyRule[] {
  return listOf(fields.rule)
    .map(fieldsOf)
    .flatMap(({ modes, interactive, ...rule }) => {
      const usual = modes === undefined || stringsOf(modes).includes('default');
      if (rule.decision === 'allow') return usual && interactive !== true ? [{ file, rule }] : [];
      const blanket = !(rule.argsPattern ?? rule.commandPrefix ?? rule.commandRegex);
      if (rule.decision !== 'deny' && blanket) return [];
      return [{ file, rule: { ...rule, decision: 'deny', ...(!usual && { modes }) } }];
    });
}

function byPriority(rules: PolicyRule[]): PolicyRule[] {
  const weight = ({ rule }: PolicyRule) => 2 * (numberOf(rule.priority) ?? 0) + Number(rule.decision === 'deny');
  return rules.toSorted((one, other) => weight(one) - weight(other));
}

export function toolsOf({ toolName }: Fields): string[] {
  return stringsOf([toolName].flat());
}

function coversRead(rule: Fields, path: string): boolean {
  if (rule.modes || rule.mcpName || !toolsOf(rule).some((tool) => tool === 'read_file' || tool === '*')) return false;
  try {
    // Gemini matches the call's arguments as JSON, with a NUL on each side of every field.
    return new RegExp(stringOf(rule.argsPattern) ?? '').test(`{\0"file_path":${JSON.stringify(path)}\0}`);
  } catch {
    return false;
  }
}
