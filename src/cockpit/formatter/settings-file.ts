// A formatter's settings are read as text and never run. What cannot be read so counts as not set.

import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { namesIn } from '../../files/json';
import { globLibrary, jsoncLibrary, tomlLibrary, yamlLibrary } from '../../files/libraries';
import { pathInside } from '../../files/paths';
import { readText } from '../../files/read';

/** How a formatter lays out a file. */
export interface Layout {
  tabs: boolean;
  /** The columns of one level of indentation. */
  indentWidth: number;
  lineWidth: number;
  crlf: boolean;
}

export type Settings = { [Key in keyof Layout]?: Layout[Key] | undefined };

/** The files in each folder above `path`, nearest first, up to the top of its repository. */
export function filesAbove(path: string): string[] {
  const folder = dirname(path);
  const names = namesIn(folder).sort();
  const isTop = names.includes('.git') || dirname(folder) === folder;
  return [...names.map((name) => join(folder, name)), ...(isTop ? [] : filesAbove(folder))];
}

export function settingsText(path: string): string {
  return attempt(() => readText(path)?.text) ?? '';
}

export function settingsIn(path: string): unknown {
  const text = settingsText(path);
  return attempt(() => {
    if (path.endsWith('.toml')) return tomlLibrary().parse(text);
    if (/\.jsonc?$/.test(path)) return jsoncLibrary().parse(text);
    return yamlLibrary().parse(/\.(?:[cm]?[jt]s|json5)$/.test(path) || /^\s*\{/.test(text) ? objectIn(text) : text);
  });
}

/** The file that settings take others from, named by its path or its package. */
export function sharedSettings(from: string, name: string): string | undefined {
  const find = (spelling: string) => attempt(() => createRequire(from).resolve(spelling));
  return find(name) ?? find(`./${name}`);
}

/** Whether the globs of a settings file take in `path`. The last that matches decides, and "!" leaves out. */
export function covers(settingsFile: string, globs: string[], path: string): boolean {
  const inside = pathInside(dirname(settingsFile), path) ?? '';
  const matches = (glob: string) =>
    attempt(() => globLibrary().isMatch(inside, glob.replace(/^!*(?:\.?\/)?/, ''), { dot: true }));
  return globs.findLast(matches)?.startsWith('!') === false;
}

/** For Prettier and EditorConfig, a glob without a slash names files in any folder. */
export function inAnyFolder(glob: string): string {
  return glob.includes('/') ? glob : `**/${glob}`;
}

/** Without its comments, a script's object of plain values is also YAML. */
function objectIn(script: string): string {
  const code = script.replace(/("[^"\n]*"|'[^'\n]*')|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g, '$1');
  const start = code.search(/(?<=(?:^|=|\bdefault|\()\s{0,99})\{/);
  return code.slice(start, code.lastIndexOf('}') + 1).replace(/\t/g, ' ');
}

function attempt<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}
