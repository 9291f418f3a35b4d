import type { ParseError } from 'jsonc-parser';
import { jsoncLibrary, tomlLibrary } from '../files/libraries';
import { readText } from '../files/read';
import { CockpitError } from '../model/errors';
import { type Fields, fieldsOf } from '../model/unknown';
import type { Place } from './backend';
import { realDisk } from './disk';
import { homeOf, pathsOn } from './launch';

/** One settings file of a CLI. */
export interface Layer {
  file: string;
  fields: Fields;
  /** For a project's file: the folder that it belongs to, relative to its checkout. */
  folder?: string;
}

/** The JSON or TOML files that exist. Comments and trailing commas are fine; anything worse is an error. */
export function layersIn(...files: (string | undefined)[]): Layer[] {
  return files.flatMap((file) => {
    const text = file && readText(file)?.text;
    return file && text?.trim() ? [{ file, fields: parsed(file, text) }] : [];
  });
}

function parsed(file: string, text: string): Fields {
  const errors: ParseError[] = [];
  try {
    const value: unknown = file.endsWith('.toml')
      ? tomlLibrary().parse(text)
      : jsoncLibrary().parse(text, errors, { allowTrailingComma: true });
    if (errors.length === 0) return fieldsOf(value);
  } catch {
    // The parser's own message quotes the file, which may hold a key.
  }
  throw new CockpitError(
    'config',
    `${file} is not valid ${file.endsWith('.toml') ? 'TOML' : 'JSON'}, so we cannot apply any deny rules in it. Correct it, or choose another backend.`,
  );
}

/** The files of a folder that have this ending, in the order of their names. */
export function filesIn({ platform }: Place, folder: string, ending: string): string[] {
  const names = realDisk.list(folder).filter((name) => name.endsWith(ending));
  return names.sort().map((name) => pathsOn(platform).join(folder, name));
}

/** Every checkout whose settings hold. The one that the CLI runs in comes last. */
export function checkoutsOf({ project, origins = [] }: Place): string[] {
  return [...new Set(origins.filter((origin) => origin !== project)), project];
}

/** The root, and each folder down to the one that the job was asked from. */
export function foldersOf({ startedIn = '' }: Place): string[] {
  const names = startedIn.split('/').filter(Boolean);
  return ['', ...names.map((_, at) => names.slice(0, at + 1).join('/'))];
}

/** Where a project may keep files with these names, from the weakest to the strongest. */
export function projectPaths(place: Place, ...names: string[]): { file: string; folder: string }[] {
  const { join } = pathsOn(place.platform);
  return foldersOf(place).flatMap((folder) =>
    names.flatMap((name) =>
      checkoutsOf(place)
        // In the home folder, such a file is the user's own.
        .filter((checkout) => join(checkout, folder) !== homeOf(place))
        .map((checkout) => ({ file: join(checkout, folder, name), folder })),
    ),
  );
}

export function projectLayers(place: Place, ...names: string[]): Layer[] {
  return projectPaths(place, ...names).flatMap(({ file, folder }) => {
    const earlier = earlierText(place, file);
    if (earlier === undefined) return layersIn(file).map((layer) => ({ ...layer, folder }));
    try {
      return [{ file, folder, fields: parsed(file, earlier) }];
    } catch {
      // It held no rule that could be followed, and this change may be its repair.
      return [];
    }
  });
}

export function earlierText({ altered, asBefore }: Place, file: string): string | undefined {
  return asBefore ? altered?.get(file) : undefined;
}

/** A rule that the change under review removes holds for that review, so the rules of both places count. */
export function beforeAndAfter<Where extends Place>(place: Where): Where[] {
  return place.altered?.size && !place.asBefore ? [{ ...place, asBefore: true }, place] : [place];
}

/** A nested value, such as `permissions.deny`. */
export function valueAt(fields: Fields, key: string): unknown {
  return key.split('.').reduce<unknown>((value, name) => fieldsOf(value)[name], fields);
}

/** The value in the last layer that sets it. */
export function lastValue(layers: Layer[], key: string): unknown {
  return layers.map(({ fields }) => valueAt(fields, key)).findLast((value) => value !== undefined);
}

export function lastText(layers: Layer[], key: string): string | undefined {
  const value = lastValue(layers, key);
  return typeof value === 'string' && value ? value : undefined;
}

/** The tables of all layers, laid over each other. */
export function mergedTable(layers: Layer[], key: string): Fields {
  return Object.assign({}, ...layers.map(({ fields }) => fieldsOf(valueAt(fields, key))));
}

/** `Read(./.env)` as its tool and its argument. */
export function splitRule(rule: string): { tool: string; argument?: string } {
  const [, tool = rule, argument] = /^\s*([\w*-]+)\((.*)\)\s*$/s.exec(rule) ?? [];
  return { tool: tool.trim(), argument };
}
