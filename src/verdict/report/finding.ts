import type { Citation, Claim, Severity } from '../../model/finding';
import { oneLine } from '../../model/text';
import { findLocation } from '../citations/location';
import { citationIn, type Field, valueIn } from './fields';
import { plainOf, saysNone, trimSeparators } from './lines';
import { severityOf, takeSeverity, worstOf } from './severity';

export interface ReportedFinding extends Claim, Citation {
  /** The report gives it no severity, so it counts as high. */
  ungraded?: true;
}

const TITLE_WIDTH = 200;
const NUMBERING = /^(?:(?:finding|issue|bug) #?\d{1,3}|\[?[A-OQ-Z]-?\d{1,3}\]?|#\d{1,3})[.:)]?(?: [—–-])?(?: |$)/i;

/** One finding from its fields. `fallback` is the severity of the group that it is listed under. */
export function findingFrom(fields: Field[], fallback?: Severity): ReportedFinding {
  const titled = fields.find(
    (field) => field.value && (field.name === 'title' || (field === fields[0] && !field.label)),
  );
  const headline = readHeadline(titled?.value ?? '');
  const citation = citationIn(fields);
  const failureCase = valueIn(fields, 'failureCase');
  const rule = plainOf(valueIn(fields, 'rule') ?? '');
  const repeats = /\b[DE]\d{1,6}\b/i.exec(valueIn(fields, 'repeats') ?? '')?.[0].toUpperCase();
  const stated = valueIn(fields, 'severity');
  const firstOfName = new Map(fields.toReversed().flatMap((field) => (field.value ? [[field.name, field]] : [])));
  const prose = fields
    .filter((field) => field !== titled && field.value)
    .filter((field) => field !== firstOfName.get(field.name) || isProse(field, citation))
    .map(({ name, label, value }) => (label && name !== 'body' ? `${label}: ${value}` : value));
  const severity =
    worstOf([headline.severity, stated ? (severityOf(plainOf(stated)) ?? 'high') : undefined]) ?? fallback;
  const body = [headline.rest, ...prose].filter(Boolean).join('\n');
  return {
    title: headline.title || readHeadline(body || failureCase || '').title || citation.file || 'Untitled finding',
    body,
    severity: severity ?? 'high',
    ...(!severity && { ungraded: true }),
    ...(failureCase && { failureCase }),
    ...(/\w/.test(rule) && !saysNone(rule) && { rule }),
    ...(repeats && { repeats }),
    ...citation,
  };
}

/** Splits a finding's first line into its severity, its title and the text that follows the title. */
export function readHeadline(text: string): { severity?: Severity; title: string; rest: string } {
  const [line = '', ...below] = text.split('\n');
  const boldEnd = line.startsWith('**') ? line.indexOf('**', 2) : -1;
  const whole = withoutTags(line);
  const bold = boldEnd > 0 ? withoutTags(line.slice(0, boldEnd)) : undefined;
  const hasBoldTitle = bold && /\p{L}/u.test(bold.text) && !takeSeverity(`${bold.text}:`).severity;
  const title = hasBoldTitle ? bold.text : whole.text;
  const after = hasBoldTitle ? trimSeparators(line.slice(boldEnd + 2)) : '';
  const isLong = title.length > TITLE_WIDTH;
  const sentence = isLong ? (title.split('. ', 1)[0] ?? title) : title;
  return {
    severity: whole.severity,
    title: oneLine(sentence, TITLE_WIDTH).replace(/\.$/, ''),
    rest: [isLong ? title : '', after, ...below].filter(Boolean).join('\n'),
  };
}

export const isNumberedFinding = (plain: string) => NUMBERING.test(plain);

function withoutTags(line: string): { severity?: Severity; text: string } {
  const bare = line
    .replace(/^\*\*(\w{2,12})\*\* (?![-—–:])/, '$1: ')
    .replace(/(`[^`]{0,400}`)|\*\*/g, '$1')
    .replace(/^[^\p{L}\p{N}`[(<【"'./@_$#]{1,8}/u, '')
    .replace(NUMBERING, '')
    .replace(/^`([\w[\]]{2,12})`(?= [-—–:])/, '$1');
  const { severity, rest } = takeSeverity(bare);
  const text = trimSeparators(rest);
  const place = findLocation(text);
  if (!place || place.start === place.end) return { severity, text };
  const [before, after] = [text.slice(0, place.start), text.slice(place.end)];
  // A location in the middle of a sentence is part of the title.
  if (/^[\s.)]*$/.test(after)) return { severity, text: trimSeparators(before.replace(/ (?:at|in) $/, '')) };
  return { severity, text: /^[\s(]*$/.test(before) ? trimSeparators(after) : text };
}

/** Whatever has no place of its own in a finding stays in its body. */
function isProse({ name, value }: Field, citation: Citation): boolean {
  if (name === 'location') return !citation.file || /[,;] /.test(value);
  return name === 'body' || name === 'remark' || name === 'title' || name === 'ruling';
}
