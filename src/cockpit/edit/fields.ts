import { isDeepStrictEqual } from 'node:util';
import { CockpitError } from '../../model/errors';
import { splitLines } from '../../model/lines';
import { ALPHANUMERIC, isFiller } from '../base/names';
import { type FrontMatter, readFrontMatter } from '../read/front-matter';
import { type Field, indentOf, valueEnd } from '../read/matter/field';
import { spliceLines } from './splice';

/** Sets front matter keys, adding the front matter if there is none. A comment after a value stays. */
export function setFields(text: string, values: Record<string, string>): string {
  return Object.entries(values).reduce(
    (result, [key, value]) =>
      checked(result, setRaw(result, key, yamlText(value)), key, (texts) => texts.join() === value),
    text,
  );
}

export function setList(text: string, key: string, values: string[]): string {
  const edited = setRaw(text, key, `[${values.map(yamlText).join(', ')}]`);
  return checked(text, edited, key, (texts) => isDeepStrictEqual(texts, values));
}

/** Adds one value to a key, in whichever form the key is already written. */
export function addToField(text: string, key: string, value: string): string {
  const field = soundMatter(text)?.fields.get(key);
  const values = textsOf(field).filter((each) => !isFiller(each));
  if (!field || values.length === 0) return setFields(text, { [key]: value });
  if (values.some((each) => each.split('\n').includes(value) || each === value)) return text;
  const holdsAll = (texts: string[]) => {
    const said = texts.join('\n');
    let from = 0;
    return [...values, value].every((each) => {
      from = said.indexOf(each, from);
      return from >= 0;
    });
  };
  return checked(text, withValue(text, key, field, values, value), key, holdsAll);
}

function withValue(text: string, key: string, field: Field, values: string[], value: string): string {
  const { shape, lastItemEnd, endLine } = field;
  const lines = splitLines(text);
  if (lastItemEnd && values.length === field.values.length) {
    const line = lines[lastItemEnd.line - 1] ?? '';
    const [head, tail] = [line.slice(0, lastItemEnd.column), line.slice(lastItemEnd.column)];
    const onePerLine = lastItemEnd.line > field.line && lastItemEnd.line < endLine;
    const added = `${head},${onePerLine ? `\n${indentOf(line)}` : ' '}${yamlText(value)}${tail}`;
    return spliceLines(text, lastItemEnd.line - 1, 1, [added]);
  }
  // Progress that is written as lines of prose under its key gets one more line.
  const isProse = key === 'progress' && field.values.every(({ line, quoted }) => line > field.line && !quoted);
  if ((shape === 'scalar' && !isProse) || shape === 'flow')
    return setRaw(text, key, `[${[...values, value].map(yamlText).join(', ')}]`);
  const isText = shape === 'literal' || shape === 'folded';
  const isContent = (line: string) => line.trim() !== '' && (isText || !line.trim().startsWith('#'));
  const indent = indentOf(lines.slice(field.line, endLine).find(isContent) ?? '');
  if (shape === 'list') return spliceLines(text, endLine, 0, [`${indent}- ${yamlText(value)}`]);
  // Folding would join the new line to the last.
  return spliceLines(text, endLine, 0, shape === 'folded' ? ['', indent + value] : [indent + value]);
}

/** Reads an edit back, and refuses it unless `key` says what was meant and nothing else has changed. */
function checked(before: string, after: string, key: string, isMeant: (texts: string[]) => boolean): string {
  const [old, now] = [readFrontMatter(before), readFrontMatter(after)];
  const others = (matter: FrontMatter | undefined) =>
    [...(matter?.fields ?? [])].flatMap(([name, field]) => (name === key ? [] : [[name, textsOf(field)]]));
  const asSound =
    now && !now.fault && (now.isYaml || old?.isYaml === false) && now.stray.length === (old?.stray.length ?? 0);
  if (asSound && isMeant(textsOf(now.fields.get(key))) && isDeepStrictEqual(others(old), others(now))) return after;
  throw new CockpitError(
    'refused',
    `"${key}" cannot be set without changing the rest of the front matter. Write each key as "key: value" on a line of its own, with no anchor, and try again.`,
  );
}

function textsOf(field: Field | undefined): string[] {
  return field?.values.map(({ text }) => text) ?? [];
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
  const lines = splitLines(text);
  const [first] = matter.fields.values();
  const margin = indentOf((first && lines[first.line - 1]) ?? '');
  if (!field) return spliceLines(text, matter.endLine - 1, 0, [`${margin}${key}: ${raw}`]);
  return spliceLines(text, field.line - 1, field.endLine - field.line + 1, rewritten(lines, field, raw));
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
  throw new CockpitError('unreadable', matter.fault.message, { next: { action: 'check' } });
}
