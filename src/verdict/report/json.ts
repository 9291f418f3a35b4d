import { type Fields, isFields, parseJson } from '../../model/unknown';
import { type Field, namedField } from './fields';

export interface JsonDocument {
  value: Fields;
  source: string;
  /** Nothing but a closing fence follows it. */
  isLast: boolean;
}

/** The JSON objects in a reply that start a line or follow a colon: bare, fenced or after narration. */
export function jsonDocuments(text: string): JsonDocument[] {
  const documents: JsonDocument[] = [];
  const opening = /(?:^ {0,3}|^[^>+\n{]{1,200}[:.] )\{(?=\s{0,80}")/gm;
  while (opening.test(text)) {
    const start = opening.lastIndex - 1;
    const end = objectEnd(text, start);
    const source = text.slice(start, end);
    const value = parseJson(source);
    if (isFields(value)) documents.push({ value, source, isLast: /^[\s`~]*$/.test(text.slice(end)) });
    opening.lastIndex = end;
  }
  return documents;
}

/** An object's properties as fields, with those of the objects inside it, such as a location's. */
export function jsonFields(object: Fields, depth = 3): Field[] {
  return Object.entries(object).flatMap(([key, value]) => {
    if (isFields(value)) return depth > 0 ? jsonFields(value, depth - 1) : [];
    if (value === null) return [];
    return [namedField(key, key === 'priority' && typeof value === 'number' ? `P${value}` : jsonText(value))];
  });
}

/** A value as text; a list has one entry per line. */
export function jsonText(value: unknown): string {
  const scalars = (each: unknown) =>
    (isFields(each) ? Object.values(each) : [each]).filter((part) => typeof part !== 'object');
  return (Array.isArray(value) ? value : [value ?? '']).map((each) => scalars(each).join(' — ')).join('\n');
}

function objectEnd(text: string, start: number): number {
  let depth = 0;
  let inString = false;
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (inString && character === '\\') index++;
    else if (character === '"') inString = !inString;
    else if (!inString && character === '{') depth++;
    else if (!inString && character === '}' && --depth === 0) return index + 1;
  }
  return text.length;
}
