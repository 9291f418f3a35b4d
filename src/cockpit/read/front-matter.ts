import { splitLines } from '../../model/lines';
import type { Field } from './matter/field';
import { tolerantFields } from './matter/tolerant';
import { yamlFields } from './matter/yaml';

export interface FrontMatter {
  /** The keys that we read are in lower case with underscores, and the others are as written. */
  fields: Map<string, Field>;
  /** The lines of the opening and closing fences. */
  line: number;
  endLine: number;
  /** False when it takes tolerance to read. */
  isYaml: boolean;
  /** The lines that belong to no key. */
  stray: number[];
  /** What makes it ambiguous. */
  fault?: { line: number; message: string };
}

// gray-matter wants its fence at the first byte. Here up to 12 lines may stand above it, unless they start a code block.
const OPENING = /^((?:(?!```)[^\r\n]*(?:\r\n|\n|\r(?!\n))){0,12}?)[ \t]*---(?: ?ya?ml)?[ \t\u00a0]*(?=[\r\n])/i;
const CLOSING = /(?:\r\n|\n|\r) ?(?:-{3,}|\.\.\.)[ \t\u00a0]*(?![^\r\n])/g;
const TELLING_KEYS = ['status', 'phase', 'session_id', 'session_log', 'slug', 'shipped', 'next_phase'];
const TELLING_LINE = new RegExp(`^[ \\t]*["']?(?:${TELLING_KEYS.join('|').replaceAll('_', '[_ -]')})\\b`, 'im');
const OWN_KEYS = new Set([
  ...TELLING_KEYS,
  ...['kind', 'drafted_at', 'next_after', 'parent_prompt', 'progress', 'prompt', 'commit_message', 'next_prompt'],
  'depends_on',
]);

export function readFrontMatter(text: string): FrontMatter | undefined {
  const opening = OPENING.exec(text);
  if (!opening) return undefined;
  const start = opening[0].length;
  const above = opening[1] ? splitLines(opening[1]) : [''];
  CLOSING.lastIndex = start;
  const end = CLOSING.exec(text)?.index;
  const block = text.slice(start, end);
  // Under a title, two rules with prose between them are more likely than front matter.
  const inDoubt = Boolean(opening[1]?.trim()) || end === undefined;
  if (inDoubt && !TELLING_LINE.test(block)) return undefined;
  // Joining makes a copy. A mere slice, kept as a value, would hold its whole file in memory.
  const matter = readBlock(splitLines(['-', block].join('')).slice(1), above.length);
  if (inDoubt && !TELLING_KEYS.some((key) => matter.fields.has(key))) return undefined;
  const underlinesHeading = /^\s*[^\s#<]/.test(above.at(-2) ?? '') && (end === undefined || matter.stray.length > 0);
  if (underlinesHeading) return undefined;
  if (end === undefined) matter.fault = { line: matter.line, message: 'The front matter has no closing "---" line.' };
  return matter;
}

/** The first value of a key. */
export function fieldText(matter: FrontMatter | undefined, key: string): string | undefined {
  return matter?.fields.get(key)?.values[0]?.text;
}

function readBlock(lines: string[], line: number): FrontMatter {
  const yaml = yamlFields(lines, line + 1);
  const { fields, stray } = yaml ? { fields: yaml, stray: [] } : tolerantFields(lines, line + 1);
  const matter: FrontMatter = { fields: new Map(), line, endLine: line + lines.length + 1, isYaml: !!yaml, stray };
  for (const field of fields) {
    const name = nameOf(field.key);
    const earlier = matter.fields.get(name);
    if (!earlier) matter.fields.set(name, field);
    else matter.fault ??= { line: field.line, message: `"${name}" is set twice, here and on line ${earlier.line}.` };
  }
  return matter;
}

function nameOf(key: string): string {
  if (OWN_KEYS.has(key)) return key;
  const name = key.trim().toLowerCase().replace(/[ -]/g, '_');
  return OWN_KEYS.has(name) ? name : key;
}
