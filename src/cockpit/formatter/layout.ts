import { join } from 'node:path';
import { biomeSettings } from './biome';
import { prettierSettings } from './prettier';
import { filesAbove, type Layout, type Settings } from './settings-file';

export const USUAL_LAYOUT: Layout = { tabs: false, indentWidth: 2, lineWidth: 80, crlf: false };
const MAX_INDENT = 24;

/** How the project's formatter lays out this JSON file. Beside Biome, Prettier is usually kept for other languages. */
export function jsonLayout(root: string, file: string): Layout {
  const path = join(root, file);
  const above = filesAbove(path);
  return layoutOf(biomeSettings(path, above) ?? prettierSettings(path, above) ?? []);
}

export function biomeFormatsMarkdown(root: string, file: string): boolean {
  const path = join(root, file);
  return biomeSettings(path, filesAbove(path)) !== undefined;
}

/** Undefined unless the project uses Prettier. */
export function prettierLayout(root: string, file: string): Layout | undefined {
  const path = join(root, file);
  const settings = prettierSettings(path, filesAbove(path));
  return settings && layoutOf(settings);
}

function layoutOf(layers: Settings[]): Layout {
  const set = layers.flatMap(Object.entries).filter(([, value]) => value !== undefined);
  const layout: Layout = { ...USUAL_LAYOUT, ...Object.fromEntries(set) };
  return { ...layout, indentWidth: Math.min(Math.max(layout.indentWidth, 0), MAX_INDENT) };
}
