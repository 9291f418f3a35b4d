import { basename } from 'node:path';
import { type Fields, fieldsOf, listOf, numberOf, stringsOf } from '../../model/unknown';
import { editorConfigSettings } from './editorconfig';
import { covers, inAnyFolder, type Settings, settingsIn, settingsText, sharedSettings } from './settings-file';

const SETTINGS_FILE = /^(?:\.prettierrc(?:\.\w+)?|prettier\.config\.\w+)$/;
/** Prettier needs no settings, so a project may do no more than name it. */
const NAMES_ITS_TOOLS = /^(?:package\.json|\.pre-commit-config\.yaml)$/;

/** Prettier's settings for a file, weakest first. Undefined unless the project uses Prettier. */
export function prettierSettings(path: string, above: string[]): Settings[] | undefined {
  const mentions = (file: string) => NAMES_ITS_TOOLS.test(basename(file)) && settingsText(file).includes('prettier');
  const [found] = above.flatMap((file) => {
    if (SETTINGS_FILE.test(basename(file))) return { file, written: settingsIn(file) };
    const written = mentions(file) && fieldsOf(settingsIn(file)).prettier;
    return written ? { file, written } : [];
  });
  if (!found && !above.some((file) => basename(file) === '.prettierignore' || mentions(file))) return undefined;
  const { useTabs, tabWidth, printWidth, endOfLine } = found
    ? optionsFor(path, found.file, found.written)
    : ({} as Fields);
  return [
    editorConfigSettings(path, above),
    {
      tabs: typeof useTabs === 'boolean' ? useTabs : undefined,
      indentWidth: numberOf(tabWidth),
      lineWidth: numberOf(printWidth),
      crlf: endOfLine ? endOfLine === 'crlf' : undefined,
    },
  ];
}

function optionsFor(path: string, file: string, written: unknown): Fields {
  const shared = typeof written === 'string' && sharedSettings(file, written);
  const config = fieldsOf(shared ? settingsIn(shared) : written);
  const takesIn = (globs: unknown) => covers(file, stringsOf([globs].flat()).map(inAnyFolder), path);
  const overrides = listOf(config.overrides)
    .map(fieldsOf)
    .filter(({ files, excludeFiles }) => takesIn(files) && !takesIn(excludeFiles));
  return Object.assign({}, config, ...overrides.map(({ options }) => fieldsOf(options)));
}
