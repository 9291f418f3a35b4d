import { CockpitError } from '../../model/errors';
import { splitLines } from '../base/lines';
import { ALPHANUMERIC, isFiller } from '../base/names';
import { type Field, type FrontMatter, readFrontMatter, valueEnd } from '../read/front-matter';
import { spliceLines } from './splice';

/** Sets front matter keys, adding the front matter if there is none. A comment after a value stays. */
export function setFields(text: string, values: Record<string, string>): string {
  return Object.entries(values).reduce((result, [key, value]) => setRaw(result, key, yamlText(value)), text);
}

/** Adds one value to a key, in whichever form the key is already written. */
export function addToField(text: string, key: string, value: string): string {
  const field = soundMatter(text)?.fields.get(key);
  const values = field?.values.map((each) => each.text).filter((each) => !isFiller(each)) ?? [];
  if (!field || values.length === 0) return setRaw(text, key, yamlText(value));
  if (values.includes(value)) return text;
  const lines = splitLines(text);
  if (field.shape === 'scalar' || field.shape === 'flow') {
    return setRaw(text, key, `[${[...values, value].map(yamlText).join(', ')}]`);
  }
  const sample = lines[(field.values[0]?.line ?? 0) - 1] ?? '';
  const indent = sample.slice(0, sample.length - sample.trimStart().length);
  return spliceLines(text, field.endLine, 0, [indent + (field.shape === 'list' ? `- ${yamlText(value)}` : value)]);
}

/** Quoted wherever YAML would read anything but this text. Days stay bare, as people write them. */
export function yamlText(value: string): string {
  const plain = new RegExp(`^[${ALPHANUMERIC}][${ALPHANUMERIC}./_ -]*$`, 'u').test(value) && value === value.trim();
  const typed = /^(?:true|false|null|yes|no|on|off|[\d._]+(?:e-?\d+)?|0[xob]\w+)$/i.test(value);
  return plain && !typed ? value : JSON.stringify(value);
}

function setRaw(text: string, key: string, raw: string): string {
  const matter = soundMatter(text);
  if (!matter) return spliceLines(text, 0, 0, ['---', `${key}: ${raw}`, '---', '']);
  const field = matter.fields.get(key);
  if (!field) return spliceLines(text, matter.endLine - 1, 0, [`${key}: ${raw}`]);
  return spliceLines(text, field.line - 1, field.endLine - field.line + 1, rewritten(splitLines(text), field, raw));
}

function rewritten(lines: string[], field: Field, raw: string): string[] {
  const line = lines[field.line - 1] ?? '';
  const start = line.indexOf(':') + 1;
  const rest = line.slice(start);
  const end = valueEnd(rest);
  const space = end > 0 ? rest.slice(0, rest.length - rest.trimStart().length) : '';
  const comments = lines.slice(field.line, field.endLine).map((each) => each.slice(valueEnd(each)).trim());
  return [`${line.slice(0, start)}${space || ' '}${raw}${rest.slice(end)}`, ...comments.filter(Boolean)];
}

function soundMatter(text: string): FrontMatter | undefined {
  const matter = readFrontMatter(text);
  if (!matter?.fault) return matter;
  throw new CockpitError(
    'unreadable',
    `${matter.fault.message} Run "cockpit check" to see where, and correct it first.`,
  );
}
