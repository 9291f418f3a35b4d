import { approves } from './decision';
import { BRIEF_OPENING, scanLines } from './lines';
import { type Section, splitSections } from './sections';
import { afterVerdictLabel, statementsIn } from './verdict';

/** The last sentence of every return format. */
const FORMAT_END = 'Do not repeat these instructions in your report.';

/** A byte order mark and terminal colours would hide the label that follows them. */
const UNSEEN = /^\ufeff|[^\P{Cc}\s]\[[\d;]{0,20}m/gu;

/**
 * The agent's own report in sections: without an echoed brief, a fence around the whole, or a second printing.
 * `around` is what stands before and after such a fence.
 */
export function ownReport(reply: string): { text: string; sections: Section[]; around?: string[] } {
  const text = withoutRepeat(withoutBrief(reply.replace(UNSEEN, '').replace(/\r\n?/g, '\n')));
  const report = read(text);
  const isOutside = statementsIn(report.sections).length > 0 || report.sections.some(isRequested);
  return (isOutside ? undefined : insideFence(text)) ?? report;
}

const isRequested = ({ name }: Section) => name !== 'opening' && name !== 'other';

function read(written: string) {
  const lines = written.split('\n');
  const margin = lines.reduce((least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least), 80);
  const text = lines.map((line) => line.slice(margin)).join('\n');
  return { text, sections: splitSections(scanLines(text)) };
}

function withoutBrief(text: string): string {
  const lines = text.split('\n');
  const start = lines.findIndex((line) => BRIEF_OPENING.test(line));
  const format = lines.findIndex((line, index) => index > start && /^[#*\d. ]{1,12}Return format/i.test(line));
  const end = lines.findIndex((line, index) => index > format && line.trim().startsWith(FORMAT_END));
  return start < 0 || format < 0 || end < 0 ? text : lines.toSpliced(start, end - start + 1).join('\n');
}

function withoutRepeat(text: string): string {
  const verdict = scanLines(text).find((line) => afterVerdictLabel(line) !== undefined)?.raw;
  if (!verdict) return text;
  const first = text.indexOf(verdict);
  const second = text.indexOf(verdict, first + verdict.length);
  const copy = second < 0 ? '' : text.slice(second).trimEnd();
  if (!copy || !text.startsWith(copy, first) || first + copy.length > second) return text;
  const between = text.slice(first + copy.length, second).trim();
  return text.slice(0, first).trimEnd().endsWith(between) ? text.slice(0, first + copy.length) : text;
}

function insideFence(text: string) {
  const lines = text.trim().split('\n');
  const isFence = (line: string) => /^(?:```|~~~)/.test(line);
  const [start, end] = [lines.findIndex(isFence), lines.findLastIndex(isFence)];
  if (start === end || !/^[`~]+ ?(?:markdown|md|text|txt|plaintext)?$/i.test(lines[start]?.trim() ?? ''))
    return undefined;
  const report = read(lines.slice(start + 1, end).join('\n'));
  const statements = statementsIn(report.sections);
  const endsReply = end === lines.length - 1;
  if (start === 0 && endsReply) return report;
  const around = [lines.slice(0, start).join('\n'), lines.slice(end + 1).join('\n')];
  // With words around it, the fence may hold a sample: it needs a report's sections, and the last word to approve.
  const isStated = statements.some(({ reading }) => reading !== 'menu' && (endsReply || !approves(reading)));
  return isStated && report.sections.some(isRequested) ? { ...report, around } : undefined;
}

/** All that a reply says, for the strict reading. It drops only a fence around the report, and a second printing. */
export function wholeReply(reply: string): string {
  const text = withoutRepeat(reply.replace(UNSEEN, '').replace(/\r\n?/g, '\n'));
  const { text: own, around: [before = '', after = ''] = [] } = ownReport(text);
  return withoutBrief(text) === text ? [before, own, after].join('\n') : text;
}
