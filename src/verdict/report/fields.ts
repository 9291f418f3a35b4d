import type { Citation } from '../../model/finding';
import { findLocation, parseLines, parseLocation } from '../citations/location';
import { type Line, plainOf, saysOnlyNone } from './lines';

const LABELS = {
  severity: 'severity|priority',
  title: 'title|finding|issue|problem|summary',
  location: 'locations?|files?|path|where|file.line|(?:absolute )?file path|code location',
  line: 'lines?|line\\(s\\)|line start|start line|start|line range|line numbers?',
  endLine: 'line end|end line|end',
  quote: 'quoted?|(?:quoted|cited) (?:line|code)|verbatim(?: quote)?',
  failureCase: '(?:concrete )?failure(?: case| scenario| mode)?|scenario|repro(?:duction)?',
  rule: '(?:critical )?rule(?: id| broken)?',
  repeats: 'repeats',
  ruling: 'ruling|verdict|decision',
  id: 'id|#|finding id',
  body: 'body|reason|reasoning|rationale|description|details?|explanation',
  remark: 'cause|root cause|impact|evidence|fix|suggested fix|recommendation|why|code|confidence',
};
const PATTERNS = Object.entries(LABELS).map(([name, words]) => ({
  name: name as FieldName,
  pattern: new RegExp(`^(?:${words})(?: \\([^()]{0,30}\\))?$`, 'i'),
}));
const INLINE_LABEL =
  /``.{0,400}?``|`[^`]{0,400}`|(?<=\s)\**(?:Location|Quote|Failure case|Failure|Rule|Repeats|Reason)\**:/g;

export type FieldName = keyof typeof LABELS;

/** A labelled value. Text without a label has the name `body`; `label` is as written. */
export interface Field {
  name: FieldName;
  label: string;
  value: string;
}

/** A table cell or a JSON property as a field. */
export function namedField(label: string, value: string): Field {
  return { name: fieldName(label) ?? 'remark', label, value };
}

/** The field that a line opens: "**Location**: a.ts:3", or a heading that is only a label. */
export function fieldAt(line: Line): Field | undefined {
  if (line.kind !== 'text') return undefined;
  const isLabel = line.heading > 0 && !/^title$/i.test(line.plain) && fieldName(line.plain);
  return labelled(line.text) ?? (isLabel ? namedField(line.plain, '') : undefined);
}

/** Splits an entry's lines into fields. The first is always the unlabelled text that opens it, which may be empty. */
export function readFields(lines: Line[]): Field[] {
  let current: Field = { name: 'body', label: '', value: '' };
  const fields = [current];
  const open = (field: Field) => {
    current = field;
    fields.push(field);
  };
  let hasValue = false;
  for (const [index, line] of lines.entries()) {
    const field = fieldAt(line);
    const isProse = /^(?:body|remark|failureCase)$/.test(current.name) && fields.length > 1;
    if (field || index === 0) {
      const [first = '', ...others] = splitInline(field?.value ?? line.text);
      if (field) open({ ...field, value: first });
      else current.value = first;
      for (const other of others) open(labelled(other) ?? { name: 'body', label: '', value: other });
      hasValue = index === 0 && !field ? true : !/^(?:[`~]{3}.*)?$/.test(current.value);
    } else if (index === 1 && fields.length === 1 && isWrappedTitle(lines)) {
      current.value += ` ${line.text}`;
    } else if (isProse || !hasValue || (current.name === 'quote' && line.kind !== 'text')) {
      current.value += `\n${line.kind === 'text' ? line.raw.trim() : line.raw}`;
      hasValue ||= line.kind !== 'blank';
    } else open({ name: 'body', label: '', value: line.raw.trim() });
  }
  return fields.map((field) => ({ ...field, value: field.value.trim() }));
}

/** One indented line between an unfinished title and its location. */
function isWrappedTitle([head, line, next]: Line[]): boolean {
  const runsOn =
    head && line?.kind === 'text' && line.indent > head.indent && !line.marker && !/[.:!?*]$/.test(head.text);
  return Boolean(runsOn && next && fieldAt(next)?.name === 'location');
}

export const valueIn = (fields: Field[], name: FieldName) =>
  fields.find((field) => field.name === name && field.value)?.value;

/** The place that fields cite. Only a quote field is a quote: other code spans are just words. */
export function citationIn(fields: Field[]): Citation {
  const stated = valueIn(fields, 'location');
  let place = stated ? (parseLocation(stated) ?? parseLocation(plainOf(stated))) : undefined;
  for (const { name, value } of fields) {
    if (name !== 'quote') place ??= findLocation(value)?.citation;
  }
  const lines = place && parseLines(`${valueIn(fields, 'line') ?? ''}-${valueIn(fields, 'endLine') ?? ''}`);
  const quote = unwrapQuote(valueIn(fields, 'quote') ?? '');
  return { ...lines, ...place, ...(quote && { quote }) };
}

function unwrapQuote(value: string): string {
  const lines = value.split('\n');
  if (lines.length > 1 && /^[`~]{3}/.test(value)) {
    const end = lines.findIndex((line, index) => index > 0 && /^[`~]{3,}$/.test(line.trim()));
    return lines
      .slice(1, end < 0 ? undefined : end)
      .join('\n')
      .trim();
  }
  const text = value.startsWith('>') ? lines.map((line) => line.trim().replace(/^> ?/, '')).join('\n') : value;
  const ticks = /^`{1,3}/.exec(text)?.[0];
  if (!ticks) return saysOnlyNone(text) ? '' : text;
  const end = text.lastIndexOf(ticks);
  return text.slice(ticks.length, end > 0 ? end : undefined).trim();
}

function labelled(text: string): Field | undefined {
  const [prefix, label = ''] = /^([^:：`]{1,50})[:：](?:\*\*|__)?/.exec(text) ?? [];
  const name = prefix && fieldName(label);
  return name ? { name, label: plainOf(label), value: text.slice(prefix.length).trim() } : undefined;
}

function fieldName(label: string): FieldName | undefined {
  const words = plainOf(label).replace(/_|(?<=[a-z])(?=[A-Z])/g, ' ');
  return PATTERNS.find(({ pattern }) => pattern.test(words))?.name;
}

/** Cuts a line before each label that stands outside a code span. */
function splitInline(text: string): string[] {
  const cuts = [...text.matchAll(INLINE_LABEL)].filter(([piece]) => !piece.startsWith('`')).map(({ index }) => index);
  return [0, ...cuts].map((start, index) => text.slice(start, cuts[index]).trim());
}
