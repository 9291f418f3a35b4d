import { basename } from 'node:path';
import { type Fields, fieldsOf, listOf, numberOf, stringsOf } from '../../model/unknown';
import { editorConfigSettings } from './editorconfig';
import { covers, type Settings, settingsIn, settingsText, sharedSettings } from './settings-file';

const SETTINGS_FILE = /^\.?biome\.jsonc?$/;
const MAX_EXTENDS = 4;

/** Biome's settings for a file, weakest first. Undefined unless Biome formats it. */
export function biomeSettings(path: string, above: string[]): Settings[] | undefined {
  const language = path.endsWith('.md') ? 'markdown' : 'json';
  const [file, ...outer] = above.filter((each) => SETTINGS_FILE.test(basename(each)));
  if (!file || (language === 'markdown' && isFirstVersion(file, above))) return undefined;
  const configs = withExtended(file, outer.at(-1));
  const overrides = configs
    .flatMap((config) => listOf(config.overrides).map(fieldsOf))
    .filter(({ includes, include }) => covers(file, stringsOf(includes ?? include), path));
  const general = ({ formatter }: Fields) => fieldsOf(formatter);
  const forLanguage = (config: Fields) => general(fieldsOf(config[language]));
  const layers = [
    ...configs.map(general),
    ...configs.map(forLanguage),
    ...overrides.flatMap((override) => [general(override), forLanguage(override)]),
  ];
  const set: Fields = Object.assign({}, ...layers);
  const leftOut = [stringsOf(set.includes), configs.flatMap(({ files }) => stringsOf(fieldsOf(files).includes))].some(
    (globs) => globs.length > 0 && !covers(file, globs, path),
  );
  if (set.enabled === false || leftOut) return undefined;
  return [
    { tabs: true },
    set.useEditorconfig === true ? { ...editorConfigSettings(path, above), lineWidth: undefined } : {},
    {
      tabs: set.indentStyle ? set.indentStyle === 'tab' : undefined,
      indentWidth: numberOf(set.indentWidth),
      lineWidth: set.expand === 'always' ? 1 : numberOf(set.lineWidth),
      crlf: set.lineEnding ? set.lineEnding === 'crlf' : undefined,
    },
  ];
}

/** Biome 1 formats no Markdown. */
function isFirstVersion(file: string, above: string[]): boolean {
  const texts = [...above.filter((each) => basename(each) === 'package.json'), file].map(settingsText);
  return /(?:"@biomejs\/biome": *"[~^]?|biomejs\.dev\/schemas\/)(\d+)/.exec(texts.join('\n'))?.[1] === '1';
}

/** In a monorepo, "//" names the settings at its top. */
function withExtended(file: string, top: string | undefined, depth = 0): Fields[] {
  const config = fieldsOf(settingsIn(file));
  const names = depth < MAX_EXTENDS ? stringsOf([config.extends].flat()) : [];
  const files = names.flatMap((name) => (name === '//' ? top : sharedSettings(file, name)) ?? []);
  return [...files.flatMap((each) => withExtended(each, undefined, depth + 1)), config];
}
