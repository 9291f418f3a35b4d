// Biome takes front matter for a rule and a heading, and its fix destroys it. Its mark for leaving a file alone would
// have to stand above the front matter, where other tools do not expect one. So each of our folders has its own settings.

import { biomeFormatsMarkdown, jsonLayout } from '../formatter/layout';
import { createFile, type FileEdit, isTaken } from './edit';
import { newJson } from './json-layout';

export const BIOME_FILE = 'biome.json';

/** For each of these folders in which Biome would format Markdown, settings that keep it to JSON. */
export function missingBiomeSettings(root: string, folders: string[]): FileEdit[] {
  return [...new Set(folders)].flatMap((folder) => {
    const file = `${folder}/${BIOME_FILE}`;
    const hasOwn = isTaken(root, file) || isTaken(root, `${file}c`);
    if (hasOwn || !biomeFormatsMarkdown(root, `${folder}/any.md`)) return [];
    const { tabs, indentWidth, lineWidth, crlf } = jsonLayout(root, file);
    const formatter = {
      includes: ['*.json'],
      indentStyle: tabs ? 'tab' : 'space',
      indentWidth,
      lineWidth,
      lineEnding: crlf ? 'crlf' : 'lf',
    };
    return createFile(root, file, newJson(root, file, { root: false, formatter }));
  });
}
