import { join } from 'node:path';
import type { Ignore } from 'ignore';
import { ignoreLibrary } from '../files/libraries';
import { pathInside, realPath } from '../files/paths';
import { readText } from '../files/read';
import type { OwnSettings, PathRule, Place } from './backend';
import { homeOf, pathsOn } from './launch';
import { checkoutsOf, earlierText, foldersOf, type Layer, projectPaths } from './settings-files';

/**
 * The rules for a glob that is absolute, starts with `~/`, or is relative to the layer's folder. A rule about a part
 * of one checkout holds for that part of every checkout.
 */
export function pathRules(place: Place, layer: Omit<Layer, 'fields'>, glob: string): PathRule[] {
  const paths = pathsOn(place.platform);
  const source = layer.file;
  const checkouts = checkoutsOf(place);
  const inEach = (folder: string, rest: string) =>
    checkouts.map((checkout) => ({ source, base: paths.join(checkout, folder), glob: rest.replace(/^\.?$/, '**') }));
  const full = glob.replace(/^~(?=[\\/]|$)/, () => homeOf(place));
  if (!paths.isAbsolute(full) && !full.startsWith('../')) {
    const folders = layer.folder ? [layer.folder] : foldersOf(place);
    return folders.flatMap((folder) => inEach(folder, full.replace(/^\.\//, '')));
  }

  const parts = paths.resolve(checkouts[0] ?? '', layer.folder ?? '', full).split(paths.sep);
  const literal = parts.findIndex(
    (part, at) => /[*?[]/.test(part) && !isStartOf(checkouts, parts.slice(0, at + 1).join(paths.sep)),
  );
  const cut = literal < 0 ? parts.length - 1 : literal;
  const base = realPath(parts.slice(0, cut).join(paths.sep) + paths.sep);
  const rest = parts.slice(cut).join('/') || '**';
  const inside = checkouts.flatMap((checkout) => pathInside(checkout, base) ?? []);
  return inside.length > 0 ? inside.flatMap((folder) => inEach(folder, rest)) : [{ source, base, glob: rest }];
}

/** A checkout's own path may hold characters that would otherwise make a pattern. */
function isStartOf(checkouts: string[], folder: string): boolean {
  return checkouts.some((checkout) => pathInside(folder, checkout) !== undefined);
}

/** As in .gitignore: a leading `!` makes an exception, and a name with no folder matches at any depth. */
export function ignoreStyleRules(place: Place, layer: Omit<Layer, 'fields'>, line: string): PathRule[] {
  const exception = line.startsWith('!');
  const pattern = line.slice(Number(exception));
  const glob = /\/./.test(pattern) ? pattern.replace(/^\//, '') : `**/${pattern}`;
  return pathRules(place, layer, glob).map((rule) => ({ ...rule, exception }));
}

/** The rules of a project's `.geminiignore`, `.cursorignore` or the like. */
export function ignoreFileRules(place: Place, name: string): PathRule[] {
  return projectPaths(place, name).flatMap((layer) =>
    (earlierText(place, layer.file) ?? readText(layer.file)?.text ?? '')
      .split(/\r?\n/)
      .map((line) => line.trimEnd())
      .filter((line) => line && !line.startsWith('#'))
      .flatMap((line) => ignoreStyleRules(place, layer, line)),
  );
}

export function denier(place: Place, rules: PathRule[]): OwnSettings['deniedBy'] {
  if (rules.length === 0) return undefined;
  const ignore = ignoreLibrary();
  const groups = new Map<string, { source: string; base: string; list: Ignore }>();
  for (const { source, base, glob, exception } of rules) {
    const group = groups.get(`${source}\0${base}`) ?? { source, base, list: ignore({ allowRelativePaths: true }) };
    groups.set(`${source}\0${base}`, group);
    group.list.add(`${exception ? '!' : ''}/${glob}`);
  }
  const checkouts = checkoutsOf(place);
  const deniedBy = (path: string) =>
    [...groups.values()].find(({ base, list }) =>
      checkouts.some((checkout) => {
        const inside = pathInside(base, join(checkout, path));
        return inside && list.ignores(path.endsWith('/') ? `${inside}/` : inside);
      }),
    )?.source;
  return Object.assign(deniedBy, { rules });
}

/** A rule as one absolute glob, for a CLI in whose patterns a character in brackets stands for itself. */
export function absoluteGlob({ base, glob }: PathRule): string {
  return `${base.replaceAll('\\', '/').replace(/\/$/, '').replace(/[*?[]/g, '[$&]')}/${glob}`;
}
