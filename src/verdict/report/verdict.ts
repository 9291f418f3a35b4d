import type { Verdict } from '../../model/finding';
import { oneLine } from '../../model/text';
import { approves, type Reading, readDecision } from './decision';
import { cellsOf, isBold, isTableRow, type Line, plainOf } from './lines';
import type { Section } from './sections';

/** One place where a report gives its verdict. */
export interface Statement {
  line: string;
  reading: Reading;
}

const LABEL =
  /^(?:(?:final|overall|review|audit|my|updated|revised|corrected) ){0,2}(?:verdict|veredicto|veredito|verdetto|urteil)(?: \([^()]{0,30}\))?(?:$| ?[:：—–=] ?| - | is:? | (?=[A-Z]{2}))/i;
const OTHER_LABEL = /^(.{1,80}?)(?:[:：—–]| -) ?((?:NO.GO|GO|BLOCKED)\b.*)/;
const NOT_THIS_VERDICT = /\b(?:previous|prior|earlier|last|expected|example|was|if|not?)(?![a-z])/i;

/** The one verdict that the statements agree on. An unreadable one counts against an approval only. */
export function settleVerdict(statements: Statement[]): Verdict | null {
  const stated = statements.filter(({ reading }) => reading !== 'menu');
  const first = stated.find(({ reading }) => reading !== 'unreadable');
  if (!first || first.reading === 'menu' || first.reading === 'unreadable') return null;
  const { line, reading } = first;
  if (reading === 'mixed') return { line, decision: null, conflict: `"${oneLine(line)}" gives two verdicts.` };
  const other = stated.find((each) => each.reading !== reading && (each.reading !== 'unreadable' || approves(reading)));
  if (!other) return { line, decision: reading };
  return { line, decision: null, conflict: `The report says both "${oneLine(line)}" and "${oneLine(other.line)}".` };
}

export function statementsIn(sections: Section[]): Statement[] {
  const labelled: Statement[] = [];
  const loose: Statement[] = [];
  for (const { name, lines } of sections) {
    const filled = lines.filter((line) => line.kind !== 'blank');
    const isFree = name === 'opening' || name === 'other';
    for (const [index, line] of filled.entries()) {
      const statement = labelledStatement(filled, index);
      if (statement) {
        // A finding, a ruling or an answer may have a "Verdict" of its own.
        const isField = name === 'rulings' || (!isFree && (line.indent > 0 || line.marker !== ''));
        if (name === 'answer' && statement.reading !== 'BLOCKED') continue;
        if (!isField || !(approves(statement.reading) || statement.reading === 'unreadable')) labelled.push(statement);
      } else if ((isFree || (name === 'findings' && line.indent === 0)) && speaks(line)) {
        const reading = looseReading(line, filled[index - 1]);
        const counts = reading && (!approves(reading) || (name === 'opening' && !line.doubtful));
        if (counts) loose.push({ line: line.raw.trim(), reading });
      }
    }
  }
  const hasLabel = labelled.some(({ reading }) => reading !== 'menu');
  return labelled.concat(loose.filter(({ reading }) => !hasLabel || !approves(reading)));
}

/** What follows the label, when the line starts with "Verdict". */
export function afterVerdictLabel(line: Line): string | undefined {
  if (!speaks(line)) return undefined;
  const plain = isTableRow(line) ? cellsOf(line).slice(0, 2).map(plainOf).join(': ') : line.plain;
  const label = LABEL.exec(plain);
  return label ? plain.slice(label[0].length) : undefined;
}

function labelledStatement(lines: Line[], index: number): Statement | undefined {
  const line = lines[index];
  const value = line && afterVerdictLabel(line);
  if (!line || value === undefined) return undefined;
  const below = lines.slice(index + 1, index + 6);
  const ticked = below.filter((each) => /^\[x\]/i.test(each.plain));
  const source = value ? line : /^\[[ x]\]/i.test(below[0]?.plain ?? '') ? ticked[0] : below[0];
  if (!source || !speaks(source) || (!value && afterVerdictLabel(source) !== undefined)) return undefined;

  const marks =
    source.text
      .match(/\p{Extended_Pictographic}|[✗✘]/gu)
      ?.slice(0, 8)
      .join('') ?? '';
  const next = below[value ? 0 : 1];
  const wrapped = next && /^with (?:\w+ )?fix/i.test(next.plain) ? next.plain : '';
  const reading = readDecision(`${value || source.plain} ${wrapped} ${marks}`);
  const listsChoices =
    !value && source.marker && next?.marker && !/^(?:menu|unreadable)$/.test(readDecision(next.text));
  if (listsChoices && ticked.length !== 1) return undefined;
  if (approves(reading) && source.doubtful) return undefined;
  const isProse = reading === 'unreadable' && (isTableRow(line) || !/[:：—–=]/.test(line.plain)) && value !== '';
  return isProse ? undefined : { line: source.raw.trim(), reading };
}

/** A decision alone on its line, or under a label in another language. */
function looseReading(line: Line, previous: Line | undefined): Reading | undefined {
  const [, label, value] = OTHER_LABEL.exec(line.plain) ?? [];
  const reading = readDecision(label && value ? value : line.text);
  if (reading === 'unreadable' || reading === 'menu') return undefined;
  if (label) {
    const isTranslated = (line.heading > 0 || line.text.includes('**')) && /[^ -~]|\d\/\d/.test(label);
    const counts = approves(reading) ? isTranslated : !line.marker || line.heading > 0;
    return counts && !NOT_THIS_VERDICT.test(label) ? reading : undefined;
  }
  if ((line.marker && !line.heading) || /\bnot?\W{0,3}$/i.test(previous?.plain ?? '')) return undefined;
  if (/^(?:NO.GO|GO.WITH.FIXES|BLOCKED)\b/.test(line.plain)) return reading;
  if (!/^[A-Z_ -]{2,30}[.!]?$/.test(line.plain)) return undefined;
  // After narration, these three are as likely to be a tool's output or a section's name.
  if (/^(?:PASS|FAIL|DONE)/.test(line.plain)) return !previous || previous.heading === 1 ? reading : undefined;
  return !previous || previous.heading > 0 || isBold(previous) || /[.!]$/.test(previous.plain) ? reading : undefined;
}

const speaks = (line: Line) => line.kind === 'text' && line.indent < 4 && line.marker !== '+';
