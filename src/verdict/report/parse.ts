import type { ChecklistItem, Verdict } from '../../model/finding';
import type { RunRecord } from '../../model/record';
import { oneLine } from '../../model/text';
import { isFields, listOf } from '../../model/unknown';
import { approves, readDecision } from './decision';
import { namedField } from './fields';
import { findingFrom, type ReportedFinding } from './finding';
import { readFindings } from './findings';
import { type JsonDocument, jsonDocuments, jsonFields, jsonText } from './json';
import { saysNone, scanLines, textOf } from './lines';
import { type ClaimedGate, readChecklist, readClaimedFiles, readClaimedGates, readItems } from './lists';
import { ownReport } from './own-text';
import { linesOf, type Section } from './sections';
import { afterVerdictLabel, type Statement, settleVerdict, statementsIn } from './verdict';

export interface Report {
  verdict: Verdict | null;
  findings: ReportedFinding[];
  /** What the agent could not check; empty when it says "none". */
  unverified: string;
  /** It has its closing UNVERIFIED section. */
  closed: boolean;
  answer: string;
  checklist: ChecklistItem[];
  /** The entries under EARLIER. */
  earlier: string[];
  /** The entries under REQUIREMENTS. */
  requirements: string[];
  topFive: string[];
  deferred: string[];
  account?: RunRecord['account'];
  /** The sections that it has, even those that say none. */
  listed: Section['name'][];
  /** The entries under DONE. */
  done: string[];
  /** The subject that a writer proposes for its commit. */
  commitSubject?: string;
  /** The entries under FOR LATER SLICES, and those under SCREENS. */
  lasting: string[];
  screens: string[];
  claimedFiles: string[];
  claimedGates: ClaimedGate[];
  /** A findings section holds text that is neither findings nor "none". */
  unreadFindings: boolean;
}

const JSON_SECTIONS = ['unverified', 'answer', 'checklist', 'topFive', 'deferred', 'done', 'gates'] as const;
const NOTHING_TO_SAY =
  /^[^\p{L}\p{N}]*(?:none|nothing|n\/a|no (?:assumptions|decisions))(?: (?:is|was|were))?(?: (?:made|needed|left(?: undone)?|remains|remaining))?[^\p{L}\p{N}]*$/iu;

/** Reads an agent's report. Whatever is unreadable or ambiguous gives no decision rather than an approval. */
export function parseReport(reply: string): Report {
  const { text, sections: written } = ownReport(reply);
  const stated = statementsIn(written);
  // Beside a written report, JSON is a code sample.
  const documents = stated.length > 0 && written.length > 1 ? [] : jsonDocuments(text).filter(isJsonReport);
  const sections = written.concat(documents.flatMap(jsonSections));
  const listed = readFindings(documents.length > 0 && stated.length === 0 ? written.slice(1) : written);
  const all = listed.findings.concat(documents.flatMap(jsonFindings));
  const findings = [...new Map(all.map((finding) => [JSON.stringify(finding), finding])).values()];
  const items = (name: Section['name']) => readItems(linesOf(sections, name));
  const checklist = readChecklist(items('checklist'));
  const verdict = settleVerdict(stated.concat(documents.flatMap(jsonStatements)));
  const unreadFindings = listed.unread || documents.some(({ value }) => hasUnreadFindings(value.findings));
  const earlier = items('earlier');
  const hasGrounds =
    findings.length + earlier.length > 0 || unreadFindings || checklist.some(({ result }) => result !== 'PASS');
  const unverified = textOf(linesOf(sections, 'unverified'));
  const said = (name: Section['name']) => items(name).filter((item) => !NOTHING_TO_SAY.test(item));
  const account = { decisions: said('decisions'), assumptions: said('assumptions'), left: said('left') };
  return {
    verdict: verdict?.decision === 'NO-GO' && !hasGrounds ? checkedAgainstAllClear(verdict, written) : verdict,
    findings,
    unverified: /^[-*_( ]{0,4}(?:none|nothing|n\/a)[.*_)]{0,4}$/i.test(unverified) ? '' : unverified,
    closed: sections.some(({ name }) => name === 'unverified') || documents.some(({ isLast }) => isLast),
    answer:
      textOf(linesOf(sections, 'answer')) ||
      (verdict?.decision === 'DONE'
        ? untitledAnswer(written)
        : verdict?.decision === 'BLOCKED'
          ? whatItAsks(written)
          : ''),
    checklist,
    earlier,
    requirements: items('requirements'),
    topFive: items('topFive'),
    deferred: items('deferred'),
    ...(Object.values(account).flat().length > 0 && { account }),
    listed: sections.map(({ name }) => name),
    done: items('done'),
    commitSubject: said('commit')[0]?.replace(/^`(.*)`$/, '$1'),
    lasting: said('lasting'),
    screens: said('screens'),
    claimedFiles: readClaimedFiles(items('done')),
    claimedGates: readClaimedGates(items('gates')),
    unreadFindings,
  };
}

/** A reply with no verdict that asks which agent should do the job, or objects to being of the same family. */
export function tookItselfForParent(reply: string): boolean {
  if (parseReport(reply).verdict) return false;
  const text = ownReport(reply).text.replace(/\s+/g, ' ');
  const asks =
    /(?<!not ask )\b(?:which|what) (?:[\w-]{1,20} ){0,2}(?:harness|(?:sub-?)?agent|backend|CLI|vendor|model|reviewer)s?\b[^.?!]{0,120}(?:\?|\b(?:to use|should I|you (?:want|prefer|would like)))/i;
  const objects =
    /\b(?:same|own) (?:(?:model|agent|harness|CLI) )?(?:family|vendor|harness)\b|\b(?:different|another) (?:model )?(?:family|harness)\b/i;
  return asks.test(text) || objects.test(text);
}

/** An answer that follows the verdict with no ANSWER line above it. */
function untitledAnswer([opening, ...others]: Section[]): string {
  if (!opening || others.some(({ name }) => name !== 'unverified')) return '';
  return textOf(opening.lines.filter((line) => afterVerdictLabel(line) === undefined));
}

/** What stands under a BLOCKED, and any question that it put further down. */
function whatItAsks(sections: Section[]): string {
  const lines = sections.flatMap(({ name, lines }) =>
    name === 'opening' ? lines : lines.filter(({ plain }) => name !== 'unverified' && plain.endsWith('?')),
  );
  return textOf(lines.filter((line) => afterVerdictLabel(line) === undefined));
}

function checkedAgainstAllClear(verdict: Verdict, sections: Section[]): Verdict {
  const allClear = sections
    .filter(({ name }) => name === 'opening' || name === 'other' || name === 'findings')
    .flatMap(({ lines }) => lines)
    .find((line) => line.kind === 'text' && saysNone(line.plain));
  if (!allClear) return verdict;
  const conflict = `The report says "${oneLine(verdict.line)}", but about its findings it says "${oneLine(allClear.plain)}".`;
  return { ...verdict, decision: null, conflict };
}

const isJsonReport = ({ value }: JsonDocument) => typeof value.verdict === 'string' || Array.isArray(value.findings);

const hasUnreadFindings = (findings: unknown) =>
  !Array.isArray(findings) && Boolean(findings) && !saysNone(jsonText(findings));

function jsonStatements({ value, source, isLast }: JsonDocument): Statement[] {
  if (typeof value.verdict !== 'string') return [];
  // Parsing keeps only the last of two equal keys, which would hide a contradiction.
  const repeated = [...source.matchAll(/"verdict"\s{0,8}:\s{0,8}"([^"]{1,200})"/g)].map(([, line = '']) => line);
  return [value.verdict, ...repeated.filter((line) => readDecision(line) !== 'unreadable')]
    .map((line) => ({ line, reading: readDecision(line) }))
    .filter(({ reading }) => isLast || !approves(reading));
}

function jsonFindings({ value }: JsonDocument): ReportedFinding[] {
  return listOf(value.findings).map((finding) =>
    findingFrom(isFields(finding) ? jsonFields(finding) : [namedField('title', jsonText(finding))]),
  );
}

function jsonSections({ value }: JsonDocument): Section[] {
  return JSON_SECTIONS.filter((name) => name in value).map((name) => ({
    name,
    level: 0,
    lines: scanLines(jsonText(value[name])),
  }));
}
