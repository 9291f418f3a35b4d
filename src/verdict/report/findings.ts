import { findLocation } from '../citations/location';
import { type Entry, isRated, splitEntries } from './entries';
import { namedField, readFields, valueIn } from './fields';
import { findingFrom, type ReportedFinding } from './finding';
import { plainOf, saysOnlyNone, tableRows } from './lines';
import type { Section } from './sections';

/** What an entry turns out to be. `unread` is text in a findings section that is neither a finding nor "none". */
type Outcome = ReportedFinding | 'unread';

const SAFE =
  /^(?:safe|ok|fine|pass|correct|handled|refuted|ruled out|false positive|not an? (?:issue|bug|problem)|no (?:issue|bug))(?:$|[.,;:]| [-—–(])/i;
const SLOT = /^\[?<[^<>]{1,80}>\]? <[^<>]{1,80}>$/;

export function readFindings(sections: Section[]): { findings: ReportedFinding[]; unread: boolean } {
  const outcomes = sections
    .filter(({ name }) => name === 'findings' || name === 'opening' || name === 'other' || name === 'unverified')
    .flatMap(readSection);
  const findings = outcomes.filter((each) => each !== 'unread');
  return { findings, unread: outcomes.includes('unread') };
}

function readSection({ name, level, lines }: Section): Outcome[] {
  let isListed = name === 'findings';
  return splitEntries(lines).flatMap((entry, index) => {
    // A heading as high as the section's own starts another section, unless it is plainly a finding.
    const { heading, text } = entry.head;
    if (heading > 0 && heading <= level) {
      const startsOther = index > 0 && !entry.group && !isRated(entry) && !findLocation(text);
      isListed = name === 'findings' && !startsOther;
    }
    if (entry.shape === 'aside' || entry.shape === 'group') return [];
    return entry.shape === 'table' ? readTable(entry, isListed) : readEntry(entry, isListed, name === 'unverified');
  });
}

/** Outside the findings section, only a severity or a finding's own fields make an entry a finding. */
function readEntry(entry: Entry, isListed: boolean, needsPlace: boolean): Outcome[] {
  const { head, shape } = entry;
  const isMarked = isRated(entry) || entry.fields.has('failureCase') || entry.fields.has('quote');
  const isGrouped = entry.group !== undefined && shape !== 'paragraph';
  if (!isListed && !isMarked && !isGrouped) return [];
  if (head.kind !== 'text' || SLOT.test(head.plain)) return isListed ? ['unread'] : [];

  const finding = findingFrom(readFields(entry.lines), entry.severity ?? entry.group);
  const isPlaced = finding.file !== undefined;
  const isTally = !isPlaced && !finding.body && (/^\d+$/.test(finding.title) || saysOnlyNone(finding.title));
  if (isTally || (needsPlace && !isPlaced)) return [];
  return shape === 'paragraph' && !isMarked && finding.line === undefined ? ['unread'] : [finding];
}

function readTable({ lines, group }: Entry, isListed: boolean): Outcome[] {
  const rows = tableRows(lines);
  if (rows.length === 0) return isListed ? ['unread'] : [];
  return rows.flatMap((row): Outcome[] => {
    const fields = row.map(([name, cell]) => namedField(name, cell));
    const hasSeverity = valueIn(fields, 'severity') !== undefined;
    const title = valueIn(fields, 'title');
    const isPlaced = row.some(([, cell]) => findLocation(cell));
    if (!hasSeverity && row.some(([, cell]) => SAFE.test(plainOf(cell)))) return [];
    if (!isPlaced && title && saysOnlyNone(plainOf(title))) return [];
    const isLegend = row.some(([name]) => /^(?:meaning|definition|count|total)$/i.test(name));
    if (hasSeverity) return title || isPlaced || (isListed && !isLegend) ? [findingFrom(fields)] : [];
    if (!isListed) return [];
    return [title || isPlaced ? findingFrom(fields, group) : 'unread'];
  });
}
