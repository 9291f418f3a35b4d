import type { Severity } from '../../model/finding';
import { findLocation } from '../citations/location';
import { type FieldName, fieldAt } from './fields';
import { isNumberedFinding, readHeadline } from './finding';
import { isBold, isNumbered, isTableRow, type Line, saysNone } from './lines';
import { isLegend, severityAlone } from './severity';
import { afterVerdictLabel } from './verdict';

/** A run of lines that belong together, and so may be one finding. */
export interface Entry {
  /** `aside` is a legend, a "none" or a list of things found safe. `group` is a heading over other entries. */
  shape: 'heading' | 'item' | 'paragraph' | 'table' | 'aside' | 'group';
  head: Line;
  lines: Line[];
  /** The severity that it states outside a field. */
  severity?: Severity;
  /** The severity of the heading that it stands under. */
  group?: Severity;
  fields: Set<FieldName>;
}

const FOUND_SAFE =
  /^(?:(?:suspicions|things|items|areas) )?(?:(?:checked|examined|investigated|verified),? (?:and )?)?(?:(?:found|confirmed) (?:safe|fine|ok)|ruled out|non-issues|not findings)\b.{0,40}$/i;

const LISTS_CHECKS = /\b(?:checked|verified|confirmed|examined|reviewed|traced|read|looked)\b[^.]{0,60}:$/i;

export function splitEntries(lines: Line[]): Entry[] {
  const entries: Entry[] = [];
  let group: Severity | undefined;
  let groupLevel = 0;
  let previous: Line | undefined;
  for (const line of lines) {
    const open = entries.at(-1);
    const current = open?.shape === 'group' ? undefined : open;
    const afterBlank = previous?.kind === 'blank';
    previous = line;
    if (line.kind === 'blank' && (!current || current.shape === 'table')) continue;
    const isText = line.kind === 'text';
    const field = fieldAt(line)?.name;
    const alone = isText && !field ? severityAlone(line.plain) : undefined;
    const severity = isText && !field ? readHeadline(line.text.slice(0, 600)).severity : undefined;

    if (alone && current && takesSeverityLine(current, line)) {
      current.severity = alone;
    } else if (alone) {
      group = alone;
      groupLevel = line.heading || Number.POSITIVE_INFINITY;
      entries.push({ shape: 'group', head: line, lines: [], group, fields: new Set() });
    } else if (current && continues(current, line, { field, severity, afterBlank })) {
      current.lines.push(line);
      if (field) current.fields.add(field);
    } else {
      const shape = shapeOf(line, severity);
      if (current && shape !== 'aside' && isLeadIn(current, line)) current.shape = 'group';
      if (line.heading && line.heading <= groupLevel) group = undefined;
      entries.push({ shape, head: line, lines: [line], severity, group, fields: new Set(field && [field]) });
    }
  }
  return entries;
}

function shapeOf(line: Line, severity: Severity | undefined): Entry['shape'] {
  if (line.kind !== 'text') return 'paragraph';
  if (isTableRow(line)) return 'table';
  if (afterVerdictLabel(line) !== undefined) return 'group';
  const explains = isLegend(line.plain) && !findLocation(line.plain) && (!severity || /[=,;]/.test(line.plain));
  const clears = saysNone(line.plain) || FOUND_SAFE.test(line.plain);
  if ((explains && !isNumbered(line)) || (!severity && clears)) return 'aside';
  if (line.heading || (!line.marker && isBold(line))) return 'heading';
  return line.marker ? 'item' : 'paragraph';
}

interface Traits {
  field?: FieldName;
  severity?: Severity;
  afterBlank: boolean;
}

function continues(entry: Entry, line: Line, { field, severity, afterBlank }: Traits): boolean {
  const { head, shape } = entry;
  if (shape === 'table') return isTableRow(line) && !afterBlank;
  if (line.kind !== 'text') return true;
  const isNested = line.indent > head.indent + 1;
  if (isTableRow(line)) return shape === 'aside' ? !/severity/i.test(line.plain) : isNested;
  if (shape === 'aside') return continuesAside(entry, line, { field, severity, afterBlank });
  if (field) {
    const restarts = field === 'severity' ? entry.fields.has(field) : field === fieldAt(head)?.name;
    const isNextItem = isNumbered(line) && !isNested && shape === 'item';
    return (
      !restarts &&
      !isNextItem &&
      !(shape === 'paragraph' && !isRated(entry) && (afterBlank || head.plain.endsWith(':')) && !fieldAt(head))
    );
  }
  if (line.heading) return head.heading > 0 && line.heading > head.heading && !severity && isRated(entry);
  if (severity) return isNested && isRated(entry) && !findLocation(line.text) && !line.marker;
  if (isNested && shape === 'item') return true;
  if (isNumberedFinding(line.plain) || (isBold(line) && afterBlank && !line.marker && !head.heading)) return false;
  if (!line.marker) return shape !== 'paragraph' || isRated(entry) || !afterBlank;
  if (shape === 'item') return isNumbered(head) && !isNumbered(line);
  return isRated(entry) || (shape === 'heading' && (!isNumbered(line) || head.plain.split(' ').length > 2));
}

function continuesAside({ head }: Entry, line: Line, { field, severity, afterBlank }: Traits): boolean {
  if (line.heading || field) return false;
  const isListed = line.marker !== '' && !isNumbered(line);
  if (isLegend(head.plain)) return (isListed || !afterBlank) && !isNumbered(line) && !findLocation(line.text);
  if (severity) return false;
  return (
    line.indent > head.indent + 1 || (line.marker !== '' && (LISTS_CHECKS.test(head.plain) || !saysNone(head.plain)))
  );
}

/** A heading, or a sentence ending in a colon, with nothing of its own before the entries under it. */
function isLeadIn(entry: Entry, next: Line): boolean {
  const { head, shape, lines } = entry;
  if (isRated(entry) || findLocation(head.text)?.citation.line !== undefined) return false;
  if (lines.some((line) => line !== head && line.kind !== 'blank')) return false;
  if (shape === 'heading') return next.heading ? next.heading > head.heading : head.heading > 0 || next.marker !== '';
  return shape === 'paragraph' && head.plain.endsWith(':');
}

function takesSeverityLine(entry: Entry, line: Line): boolean {
  if (line.heading || isRated(entry) || line.plain.endsWith(':')) return false;
  return entry.shape === 'heading' || (entry.shape === 'item' && line.indent > entry.head.indent);
}

export const isRated = (entry: Entry) => entry.severity !== undefined || entry.fields.has('severity');
