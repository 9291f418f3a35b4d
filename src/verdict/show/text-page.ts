import type { AnsweredRequirement } from '../../model/asked-item';
import type { Check, Severity } from '../../model/finding';
import { placeOf } from '../../model/finding';
import type { Mutant } from '../../model/mutant';
import { missedText } from '../../model/mutant';
import type { GateResult } from '../../model/record';
import type { Screen } from '../../model/screen';
import { oneLine } from '../../model/text';
import type { Admission } from './admitted';
import { answerWord } from './admitted';
import { type FindingView, proofParts } from './finding-view';
import { type Line, type Span, type Tone, wrap } from './styled';
import type { VerdictView } from './view';

const GUTTER = 9;
const MOST_PROOF_LINES = 60;
const MOST_CHANGES_LISTED = 40;

const SEVERITY: Record<Severity, Span> = { high: ['bad', 'high '], medium: ['warn', 'med  '], low: ['dim', 'low  '] };
export const CHECK_MARK: Record<Check['result'], Span> = {
  passed: ['good', 'ok      '],
  failed: ['bad', 'FAILED  '],
  'not-run': ['warn', 'not run '],
};
const ANSWER_TONE: Record<AnsweredRequirement['answer'], Tone> = {
  done: 'good',
  'not done': 'bad',
  'needs a person': 'warn',
  'no answer': 'warn',
};

/** Rows with a label in the gutter. */
export class Page {
  readonly lines: Line[] = [];

  private readonly width: number;

  constructor(columns: number) {
    this.width = Math.max(30, Math.min(columns, 140) - GUTTER - 1);
  }

  row(label: Span, ...spans: Span[]): void {
    const length = (typeof label === 'string' ? label : label[1]).length;
    this.lines.push([label, ' '.repeat(Math.max(1, GUTTER - length)), ...spans]);
  }

  /** A row whose `lead` fills the gutter, broken at spaces. */
  wrapped(lead: Span[], [tone, text]: [Tone, string]): void {
    for (const [at, row] of wrap(text, this.width).entries())
      this.lines.push([...(at === 0 ? lead : [' '.repeat(GUTTER)]), [tone, row]]);
  }

  text(label: Span, text: string): void {
    if (!text) return;
    for (const [at, row] of wrap(text.trim(), this.width).entries()) this.row(at === 0 ? label : '', row);
  }

  gap(): void {
    if (this.lines.at(-1)?.length !== 0) this.lines.push([]);
  }
}

export function admissionRows(page: Page, admitted: Admission[]): void {
  for (const { label, text } of admitted) page.text(['warn', label], text);
}

export function gateRows(page: Page, gates: GateResult[]): void {
  for (const { result, logPath, output } of gates) {
    if (result !== 'passed' && logPath) page.row(['dim', 'Output'], ['link', logPath]);
    for (const line of output?.split('\n') ?? []) page.row('', line);
  }
}

export function missedRows(page: Page, missed: Mutant[], most = MOST_CHANGES_LISTED): void {
  for (const [at, mutant] of missed.slice(0, most).entries())
    page.row(['warn', at === 0 ? 'Missed' : ''], ['link', placeOf(mutant)], `  ${missedText(mutant)}`);
  if (missed.length > most) page.row('', `and ${missed.length - most} more`);
}

export function screenRows(page: Page, screens: Screen[]): void {
  for (const { page: path, image } of screens) page.row(['dim', 'Screen'], `${path}  `, ['link', image]);
}

export function changeRows(page: Page, changes: VerdictView['changes'], most = MOST_CHANGES_LISTED): void {
  for (const [at, { path, status, note }] of changes.slice(0, most).entries()) {
    page.row(['dim', at === 0 ? 'Changed' : ''], status.padEnd(9), ['link', path], ['dim', note && `  (${note})`]);
  }
  if (changes.length > most) page.row('', `and ${changes.length - most} more`);
}

export function requirementRows(page: Page, requirements: AnsweredRequirement[]): void {
  for (const each of requirements)
    page.text(
      [ANSWER_TONE[each.answer], each.id],
      `${answerWord(each)}: ${each.text}${each.note && ` (${each.note})`}`,
    );
}

export function findingRows(
  page: Page,
  { finding, place, tags, opinions, judgement, proof, folded, replies }: FindingView,
): void {
  const number: Span = ['bold', `${finding.id.padStart(2)} `];
  page.wrapped([number, SEVERITY[finding.severity], ' '], [folded ? 'dim' : 'bold', oneLine(finding.title, 300)]);
  page.row('', ['link', place], place && '   ', [folded ? 'dim' : 'plain', tags.join(', ')]);
  if (folded) return;
  if (opinions.length === 0) page.text('', finding.failureCase ?? oneLine(finding.body, 600));
  for (const { who, text } of opinions) page.text('', `${who}: ${oneLine(text.replaceAll('\n', ' — '), 900)}`);
  page.text('', judgement ?? '');
  page.text(['dim', 'Proof'], proof?.summary ?? '');
  for (const [label, text] of proofParts(proof)) {
    const lines = text
      .trimEnd()
      .split('\n')
      .filter((line) => !/^(?:diff --git|index |new file mode|--- )/.test(line));
    for (const [at, line] of lines.slice(0, MOST_PROOF_LINES).entries()) page.row(['dim', at === 0 ? label : ''], line);
    if (lines.length > MOST_PROOF_LINES) page.row('', `and ${lines.length - MOST_PROOF_LINES} more lines`);
  }
  for (const { asked, answer, by } of replies) page.text('', `You: ${asked}\n${by}: ${answer}`);
}
