import type { Citation, Ruling } from '../../model/finding';
import { isFields, listOf } from '../../model/unknown';
import { citationIn, type Field, fieldAt, namedField, readFields, valueIn } from './fields';
import { jsonDocuments, jsonFields } from './json';
import { isTableRow, type Line, plainOf, tableRows, trimSeparators } from './lines';
import { ownReport } from './own-text';

export type ReportedRuling = Pick<Ruling, 'findingId' | 'ruling' | 'reason'> & Citation;

const ID = /^(?:(?:finding(?: id)?|id):? ?#?F?|\[?[F#]?)(\d{1,4})(?:\]|(?=$|[.:)]? |[.:)]$))/i;
const WORD = '(?:dis)?agreed?|unsure|uncertain|not sure|upheld|confirmed|refuted';
const RULING = new RegExp(`(?:^|[:—–[(.→-] ?)(?:I )?(${WORD})(?=$|[.,;:!\\])/]| [-—–(/|]| or | because)`, 'i');
const MENU = new RegExp(`(?:${WORD})(?:, | ?[/|] ?| or )(?:${WORD})`, 'i');

/** A judge's rulings, one per finding. One that is unreadable, or given both ways, is unsure. */
export function parseRulings(reply: string): ReportedRuling[] {
  const { text, sections } = ownReport(reply);
  const named = sections.filter(({ name }) => name === 'rulings');
  const lines = (named.length > 0 ? named : sections.filter(({ name }) => name !== 'unverified')).flatMap(
    (section) => section.lines,
  );
  const written = [
    ...tableRows(lines.filter(isTableRow)).map((row) => row.map(([name, cell]) => namedField(name, cell))),
    ...splitRulings(lines.filter((line) => !isTableRow(line))),
  ].flatMap(rulingFrom);
  const inJson = () =>
    jsonDocuments(text)
      .flatMap(({ value }) => listOf(value.rulings).filter(isFields))
      .flatMap((ruling) => rulingFrom(jsonFields(ruling)));

  const byId = new Map<string, ReportedRuling>();
  for (const ruling of written.length > 0 ? written : inJson()) {
    const earlier = byId.get(ruling.findingId);
    if (!earlier) byId.set(ruling.findingId, ruling);
    else if (earlier.ruling !== ruling.ruling) {
      byId.set(ruling.findingId, {
        ...earlier,
        ruling: 'unsure',
        reason: `${earlier.reason}\n${ruling.reason}`.trim(),
      });
    }
  }
  return [...byId.values()];
}

function splitRulings(lines: Line[]): Field[][] {
  const entries: { id: string; head: Line; lines: Line[] }[] = [];
  for (const line of lines) {
    const current = entries.at(-1);
    const isNested = current && line.indent > current.head.indent + 1;
    const stated = line.kind === 'text' && !isNested ? ID.exec(line.plain) : null;
    const isStep = current && !/\d/.test(current.head.marker) && !RULING.test(line.plain);
    const number = line.kind === 'text' && !isNested && !isStep ? /\d+/.exec(line.marker)?.[0] : undefined;
    // "3 callers hold the lock" opens with a number, but rules on nothing.
    const id = stated && !/^\d+ \p{Ll}/u.test(line.plain.replace(new RegExp(WORD), '')) ? stated[1] : number;
    if (id === undefined) current?.lines.push(line);
    else {
      const text = stated ? trimSeparators(line.text.replaceAll('**', '').replace(ID, '')) : line.text;
      entries.push({ id, head: line, lines: [{ ...line, text: fieldAt(line)?.name === 'ruling' ? line.text : text }] });
    }
  }
  return entries.map(({ id, lines: own }) => [namedField('id', id), ...readFields(own)]);
}

function rulingFrom(fields: Field[]): ReportedRuling[] {
  const id = ID.exec(plainOf(valueIn(fields, 'id') ?? valueIn(fields, 'title') ?? ''))?.[1];
  const prose = fields.filter(
    ({ name, value }) => value && (name === 'body' || name === 'remark' || name === 'ruling'),
  );
  const source =
    prose.find(({ name }) => name === 'ruling') ?? prose.slice(0, 2).find(({ value }) => RULING.test(plainOf(value)));
  if (id === undefined || !source) return [];
  const plain = plainOf(source.value);
  const word = MENU.test(plain) ? '' : (RULING.exec(plain)?.[1]?.toLowerCase() ?? '');
  const ruling = /^(?:agree|upheld|confirmed)/.test(word)
    ? 'agree'
    : /^(?:disagree|refuted)/.test(word)
      ? 'disagree'
      : 'unsure';
  const bare = source.value.replaceAll('**', '');
  const afterWord = word ? bare.slice(bare.toLowerCase().indexOf(word) + word.length).replace(/^[\].]/, '') : bare;
  // What follows the id, when the ruling does not, only repeats the finding's title.
  const heading = fields[1]?.label === '' ? fields[1] : undefined;
  const reason = prose.map((field) =>
    field === source ? trimSeparators(afterWord) : field === heading ? '' : field.value,
  );
  return [{ findingId: String(Number(id)), ruling, reason: reason.filter(Boolean).join('\n'), ...citationIn(fields) }];
}
