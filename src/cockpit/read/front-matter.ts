import { splitLines } from '../base/lines';

/**
 * Front matter is read line by line and every value stays text. A YAML parser would turn ids into numbers and dates,
 * refuse an unquoted colon, and lose the positions that findings and edits need.
 */
export interface FrontMatter {
  /** By key, in lower case with underscores. */
  fields: Map<string, Field>;
  /** The line of the closing fence. */
  endLine: number;
  /** What makes it ambiguous. */
  fault?: { line: number; message: string };
}

export interface Field {
  line: number;
  /** Its last line, which is later for a block. */
  endLine: number;
  shape: 'scalar' | 'flow' | 'list' | 'block';
  /** One for a scalar, none when empty. */
  values: { text: string; line: number }[];
}

// Up to 12 lines may stand above the opening fence, unless they start a code block.
const OPENING = /^((?:(?!```)[^\r\n]*(?:\r\n|\n|\r(?!\n))){0,12}?)[ \t]*---(?: ?ya?ml)?[ \t\u00a0]*(?=[\r\n])/i;
const CLOSING = /(?:\r\n|\n|\r) ?(?:-{3,}|\.\.\.)[ \t\u00a0]*(?![^\r\n])/g;
const KEY = /^["']?([A-Za-z_][\w -]{0,60})["']?[ \t\u00a0]{0,8}:/;
// Nearly every line is of this form, and needs none of the tolerance that the others get.
const SIMPLE = /^([a-z_]{1,60}): ([\w./-]+)$/;
const OWN_KEYS = ['status', 'phase', 'session_id', 'session_log', 'slug', 'shipped', 'next_phase'];

export function readFrontMatter(text: string): FrontMatter | undefined {
  const above = OPENING.exec(text);
  if (!above) return undefined;
  const start = above[0].length;
  const opening = above[1] ? splitLines(above[1]).length : 1;
  CLOSING.lastIndex = start;
  const end = CLOSING.exec(text)?.index;
  // Joining makes a copy. A mere slice, kept as a value, would hold its whole file in memory.
  const lines = splitLines(['-', text.slice(start, end)].join('')).slice(1);

  const matter = readFields(lines, opening + 1);
  // Under a title, two rules with prose between them are more likely than front matter.
  if ((above[1]?.trim() || end === undefined) && !OWN_KEYS.some((key) => matter.fields.has(key))) return undefined;
  if (end === undefined) matter.fault = { line: opening, message: 'The front matter has no closing "---" line.' };
  return matter;
}

/** The first value of a key. */
export function fieldText(matter: FrontMatter | undefined, key: string): string | undefined {
  return matter?.fields.get(key)?.values[0]?.text;
}

/** Where a value ends and its trailing comment, if any, begins. */
export function valueEnd(raw: string): number {
  const quoted = /^\s*(?:"(?:[^"\\]|\\.){0,9999}"|'(?:[^']|''){0,9999}')/.exec(raw)?.[0].length ?? 0;
  const comment = raw.slice(quoted).search(/(?:^|\s)#/);
  return (comment < 0 ? raw : raw.slice(0, quoted + comment)).trimEnd().length;
}

function readFields(lines: string[], firstLine: number): FrontMatter {
  const matter: FrontMatter = { fields: new Map(), endLine: firstLine + lines.length };
  let field: Field | undefined;
  let margin: number | undefined;
  const start = (name: string, started: Field) => {
    field = started;
    const earlier = matter.fields.get(name);
    if (!earlier) matter.fields.set(name, started);
    else matter.fault ??= { line: started.line, message: `"${name}" is set twice, here and on line ${earlier.line}.` };
  };
  lines.forEach((raw, at) => {
    const line = firstLine + at;
    const simple = margin ? null : SIMPLE.exec(raw);
    if (simple) {
      margin = 0;
      start(simple[1] ?? '', { line, endLine: line, shape: 'scalar', values: [{ text: simple[2] ?? '', line }] });
      return;
    }
    const text = raw.trim();
    if (!text || text.startsWith('#')) return;
    const indent = raw.length - raw.trimStart().length;
    margin ??= indent;
    const key = indent <= margin ? KEY.exec(text) : null;
    if (!key) {
      if (field && (indent > margin || field.shape === 'flow' || text.startsWith('-'))) extend(field, text, line);
      return;
    }
    const name = (key[1] ?? '').trim().toLowerCase().replace(/[ -]/g, '_');
    start(name, startField(text.slice(key[0].length), line));
  });
  return matter;
}

function startField(raw: string, line: number): Field {
  const value = withoutComment(raw);
  if (/^\[(?:[^\]]*|.*\])$/.test(value)) return { line, endLine: line, shape: 'flow', values: flowValues(value, line) };
  if (/^[|>][+-]?$/.test(value)) return { line, endLine: line, shape: 'block', values: [] };
  return { line, endLine: line, shape: 'scalar', values: value ? [{ text: unquote(value), line }] : [] };
}

function extend(field: Field, text: string, line: number): void {
  field.endLine = line;
  const last = field.values.at(-1);
  if (field.shape === 'scalar' && !last) field.shape = /^-(?:\s|$)/.test(text) ? 'list' : 'block';
  if (field.shape === 'flow') {
    for (const value of flowValues(withoutComment(text), line)) field.values.push(value);
  } else if (field.shape === 'list' && text.startsWith('-')) {
    field.values.push({ text: unquote(withoutComment(text.slice(1))), line });
  } else if (last) last.text += ` ${text}`;
  else field.values.push({ text: unquote(text), line });
}

function flowValues(value: string, line: number): Field['values'] {
  const parts = value.replace(/^\[|\]$/g, '').match(/(?:"[^"]{0,999}"|[^,]){1,9999}/g) ?? [];
  return parts.map((part) => ({ text: unquote(part.trim()), line })).filter(({ text }) => text);
}

function withoutComment(raw: string): string {
  return (raw.includes('#') ? raw.slice(0, valueEnd(raw)) : raw).trim();
}

function unquote(value: string): string {
  if (!/^["'`“‘]/.test(value)) return value;
  const ends = value.length > 1 ? `${value[0]}${value.at(-1)}` : '';
  const inner = value.slice(1, -1);
  if (ends === '""') return inner.replace(/\\(["\\])/g, '$1');
  if (ends === "''") return inner.replaceAll("''", "'");
  return ['``', '“”', '‘’'].includes(ends) ? inner : value;
}
