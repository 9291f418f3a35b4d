// The strict reading: every line of a report either has its place in the layout that we asked for, or is left over.

import type { AskedItem } from '../../model/asked-item';
import type { Severity } from '../../model/finding';
import { itemAt } from './answers';
import { readFields } from './fields';
import type { ReportedFinding } from './finding';
import { findingFrom } from './finding';
import type { Line } from './lines';
import { saysNone, scanLines } from './lines';
import { gradeOf, severityOf, worstOf } from './severity';
import { afterVerdictLabel } from './verdict';

export interface Layout {
  /** The sections that were asked for, beside FINDINGS and UNVERIFIED. */
  answer: boolean;
  items: AskedItem[];
  earlier: AskedItem[];
  /** TOP FIVE and DEFERRED. */
  lists: boolean;
}

export interface Placed {
  /** The findings that are in the layout. */
  findings: ReportedFinding[];
  leftOver: Line[];
  /** FINDINGS opens by saying that there are none. */
  listsNone?: boolean;
}

type Name = 'answer' | 'findings' | 'earlier' | 'checklist' | 'top five' | 'deferred' | 'unverified';

const HEADER = /^(answer|findings|earlier|checklist|top five|deferred|unverified)(?: ?[:：—–] ?(.*))?$/i;
const VERDICT_LINE = /^verdict(?: ?[:：—–-] ?| (?=go\b)|$)(.*)$/i;
const BARE_GO = /^(?:[✅🟢✓✔]\ufe0f? ?)?go[.!]?(?: ?[✅🟢✓✔]\ufe0f?)?$/iu;
const NOTHING = /^\(?(?:none|nothing|n\/a|no findings|no issues)(?: found)?\)?\.?$/i;
const FINDING_HEAD = /^\[(high|medium|low)\] \S/i;
const FINDING_FIELD = /^(location|quote|failure case|rule|repeats) ?:/i;
const ANSWERS = { checklist: /^(?:pass|warn|fail)/i, earlier: /^(?:fixed|still there)/i };
const AFTER_ANSWER = /^(?:\.?$|[.,:;] | ?[—–(]| --? )/;

export function place(lines: Line[], layout: Layout): Placed {
  const { opening, sections } = split(lines, layout);
  const placed: Placed = { findings: [], leftOver: [] };
  const seen = new Set<Name>();
  for (const { name, header, body } of sections) {
    if (seen.has(name)) placed.leftOver.push(header);
    seen.add(name);
    const filled = body.filter(({ kind }) => kind !== 'blank');
    const [first] = filled;
    if (name === 'findings') placed.listsNone = first && saysNone(first.plain);
    if (first && name !== 'answer' && saysNothing(first)) placed.leftOver.push(...filled.slice(1));
    else if (name === 'findings') placeFindings(body, placed);
    else if (name === 'checklist') placed.leftOver.push(...placeAnswers(filled, layout.items, ANSWERS.checklist));
    else if (name === 'earlier') placed.leftOver.push(...placeAnswers(filled, layout.earlier, ANSWERS.earlier));
    else if (name === 'answer')
      placed.leftOver.push(...filled.filter((line) => line.kind !== 'code' && isOutOfPlace(line)));
    else placed.leftOver.push(...placeFreeText(body, name === 'unverified', placed.findings));
  }
  return { ...placed, leftOver: [...placeOpening(opening, placed.findings), ...placed.leftOver] };
}

function split(lines: Line[], layout: Layout) {
  const asked: Record<Name, boolean> = {
    answer: layout.answer,
    findings: true,
    // An empty section that was not asked for says nothing, and one with entries fails on their ids.
    earlier: true,
    checklist: true,
    'top five': layout.lists,
    deferred: layout.lists,
    unverified: true,
  };
  const opening: Line[] = [];
  const sections: { name: Name; header: Line; body: Line[] }[] = [];
  for (const line of lines) {
    const [, word, rest] = (line.kind === 'text' && line.indent < 2 && HEADER.exec(bare(line))) || [];
    const name = word?.toLowerCase() as Name | undefined;
    if (name && asked[name]) sections.push({ name, header: line, body: rest ? scanLines(rest) : [] });
    else (sections.at(-1)?.body ?? opening).push(line);
  }
  return { opening, sections };
}

/** At most one line, then a bare GO, and nothing after it. */
function placeOpening(lines: Line[], findings: ReportedFinding[]): Line[] {
  const filled = lines.filter(({ kind }) => kind !== 'blank');
  const at = filled.findIndex((line) => line.kind === 'text' && VERDICT_LINE.test(bare(line)));
  const [verdict, below] = at < 0 ? [] : filled.slice(at);
  if (!verdict) return filled.length > 0 ? filled : scanLines('(no verdict before its sections)');
  const stated = VERDICT_LINE.exec(bare(verdict))?.[1];
  const isBare = BARE_GO.test(stated || (below?.kind === 'text' ? bare(below) : ''));
  const preamble = filled.slice(0, at);
  const isPreamble =
    preamble.length === 1 && preamble.every((line) => line.kind === 'text' && !raisesMore(line, findings));
  return [...(isPreamble ? [] : preamble), ...filled.slice(isBare ? at + (stated ? 1 : 2) : at)];
}

/** A preamble may say which grades it found, or that it found none of one. */
function raisesMore({ raw }: Line, findings: ReportedFinding[]): boolean {
  const grades = scanLines(raw.replaceAll('. ', '.\n')).map(gradeOf);
  return grades.some((grade) => grade && !findings.some(({ severity }) => severity === grade));
}

function placeFindings(lines: Line[], placed: Placed): void {
  const entries: { lines: Line[]; fields: string[] }[] = [];
  let open: (typeof entries)[number] | undefined;
  for (const line of lines.filter(({ kind }) => kind !== 'blank')) {
    const field = line.kind === 'text' ? FINDING_FIELD.exec(bare(line))?.[1]?.toLowerCase() : undefined;
    if (line.kind === 'text' && FINDING_HEAD.test(bare(line))) {
      open = { lines: [line], fields: [] };
      entries.push(open);
    } else if (open && field && !open.fields.includes(field)) {
      open.lines.push(line);
      open.fields.push(field);
    } else if (open && goesOn(open.fields.at(-1), open.lines, line)) open.lines.push(line);
    else {
      placed.leftOver.push(line);
      open = undefined;
    }
  }
  for (const { lines } of entries) {
    const severity = FINDING_HEAD.exec(lines[0] ? bare(lines[0]) : '')?.[1] ?? '';
    const finding = findingFrom(readFields(lines), severityOf(severity));
    placed.findings.push({
      ...finding,
      severity: worstOf([finding.severity, severityOf(severity)]) ?? finding.severity,
    });
  }
}

/** A failure case may run on, indented, and a quote may be a code block. */
function goesOn(field: string | undefined, before: Line[], line: Line): boolean {
  if (field === 'failure case')
    return line.indent >= 2 && !isOutOfPlace(line.kind === 'code' ? { ...line, heading: 0 } : line);
  const opened = before.findLast(({ kind }) => kind === 'text');
  return (
    field === 'quote' &&
    ['fence', 'code'].includes(line.kind) &&
    opened !== undefined &&
    /^quote ?: ?\w*$/i.test(bare(opened))
  );
}

/** Each line answers one item that was asked, and its evidence may run on, indented. */
function placeAnswers(lines: Line[], items: AskedItem[], answer: RegExp): Line[] {
  let isOpen = false;
  let own: Severity | undefined;
  return lines.filter((line) => {
    const { item, rest = '' } = (line.kind === 'text' && itemAt(bare(line), items)) || {};
    const said = answer.exec(rest)?.[0];
    const answers = item !== undefined && said !== undefined && AFTER_ANSWER.test(rest.slice(said.length));
    isOpen = answers || (isOpen && line.indent >= 2 && !item);
    // Evidence may quote code, and may call an earlier finding by the grade that it had.
    if (item) own = severityOf(FINDING_HEAD.exec(item.text)?.[1] ?? '');
    const grade = gradeOf({ ...line, raw: line.raw.replace(/`[^`]*`/g, '') });
    return !isOpen || (grade !== undefined && grade !== own);
  });
}

/** One list, or where `prose` is allowed one paragraph, which may lead into a list. */
function placeFreeText(lines: Line[], prose: boolean, findings: ReportedFinding[]): Line[] {
  // An audit's lists go over its findings again, and may give their grades.
  const grades = prose ? [] : findings.map(({ severity }) => severity);
  let state: 'start' | 'paragraph' | 'after' | 'list' | 'over' = 'start';
  let leadsIn = false;
  return lines.filter((line) => {
    if (line.kind === 'blank') {
      if (state === 'paragraph') state = leadsIn ? 'list' : 'after';
      return false;
    }
    if (
      line.kind !== 'text' ||
      isOutOfPlace(line, grades) ||
      saysNothing(line) ||
      state === 'after' ||
      state === 'over'
    )
      state = 'over';
    else if (line.marker) state = 'list';
    else if (state === 'list') state = line.indent >= 2 ? 'list' : 'over';
    else state = prose ? 'paragraph' : 'over';
    leadsIn = bare(line).endsWith(':');
    return state === 'over';
  });
}

/** Even a free field holds no section, verdict or graded finding. */
function isOutOfPlace(line: Line, known: Severity[] = []): boolean {
  const grade = gradeOf(line);
  return line.heading > 0 || afterVerdictLabel(line) !== undefined || (grade !== undefined && !known.includes(grade));
}

function saysNothing(line: Line): boolean {
  return line.kind === 'text' && NOTHING.test(bare(line));
}

/** The whole line without Markdown's emphasis. Unlike `plain`, it drops nothing that could carry a meaning. */
function bare({ text }: Line): string {
  return text
    .replace(/[*`\u200b]|(?<!\w)_{1,2}|_{1,2}(?!\w)/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}
