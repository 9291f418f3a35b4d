import type { AnsweredRequirement } from '../../model/asked-item';
import type { Check, ChecklistItem, Severity } from '../../model/finding';
import { placeOf } from '../../model/finding';
import type { Recommendation } from '../../model/run';
import { oneLine } from '../../model/text';
import type { FindingView } from './finding-view';
import { type Line, type Span, type Tone, wrap } from './styled';
import type { VerdictView } from './view';
import { goneWord } from './view';

const GUTTER = 9;
const MOST_CHANGES_LISTED = 40;

export const RECOMMENDATION_TONE: Record<Recommendation, Tone> = {
  ship: 'good',
  fix: 'bad',
  decide: 'warn',
  read: 'bold',
  unverified: 'warn',
};
const SEVERITY: Record<Severity, Span> = { high: ['bad', 'high '], medium: ['warn', 'med  '], low: ['dim', 'low  '] };
const CHECK_MARK: Record<Check['result'], Span> = {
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
const ITEM_TONE: Record<ChecklistItem['result'], Tone> = { PASS: 'good', WARN: 'warn', FAIL: 'bad' };

/** The four-part verdict, for a terminal of the given width. */
export function verdictLines(view: VerdictView, columns: number): Line[] {
  const page = new Page(Math.max(30, Math.min(columns, 140) - GUTTER - 1));
  page.text(['dim', 'Asked'], view.asked);
  page.text(['dim', 'Answer'], view.reply);
  body(page, view);
  if (view.recommendation) {
    page.gap();
    page.text([RECOMMENDATION_TONE[view.recommendation], view.recommendation.toUpperCase()], view.reason);
  }
  return page.lines;
}

function body(page: Page, view: VerdictView): void {
  for (const { who, said, meta } of [view, ...view.reviewers]) {
    page.row(['dim', who], ['bold', oneLine(said, 400)], ['dim', meta && `   ${meta}`]);
  }
  page.gap();
  const checks = [view, ...view.reviewers].flatMap((each) =>
    each.checks.map((check) => ({ ...check, detail: each === view ? check.detail : `${each.who}: ${check.detail}` })),
  );
  for (const [at, { result, detail }] of checks.entries())
    page.row(['dim', at === 0 ? 'Checks' : ''], CHECK_MARK[result], ' ', detail);
  for (const { result, logPath, output } of view.gates) {
    if (result !== 'passed' && logPath) page.row(['dim', 'Output'], ['link', logPath]);
    for (const line of output?.split('\n') ?? []) page.row('', line);
  }
  for (const [at, { path, status, note }] of view.changes.slice(0, MOST_CHANGES_LISTED).entries()) {
    page.row(['dim', at === 0 ? 'Changed' : ''], status.padEnd(9), ['link', path], ['dim', note && `  (${note})`]);
  }
  if (view.changes.length > MOST_CHANGES_LISTED) page.row('', `and ${view.changes.length - MOST_CHANGES_LISTED} more`);
  for (const { id, text, answer, note } of view.requirements)
    page.text([ANSWER_TONE[answer], id], `${answer}: ${text}${note && ` (${note})`}`);
  for (const { item, result, note } of view.checklist)
    page.text([ITEM_TONE[result], result], note ? `${item}: ${note}` : item);
  for (const each of view.findings) finding(page, each);
  for (const gone of view.gone) page.text(['good', goneWord(gone)], `${oneLine(gone.title)}   ${placeOf(gone)}`);
  for (const each of [view, ...view.reviewers]) {
    if (each.answer) page.text(['dim', each.recommendation === 'unverified' ? 'It said' : 'Answer'], each.answer);
    for (const { label, items } of each.lists) page.text('', `${label}: ${items.join('; ')}`);
  }
  for (const note of [view.judging, ...view.notes]) page.text(['dim', 'Note'], note);
  for (const part of view.parts) {
    page.gap();
    page.row(
      ['bold', part.title],
      ['dim', part.title.toLowerCase().endsWith(part.asked.toLowerCase()) ? '' : part.asked],
    );
    body(page, part);
  }
}

function finding(page: Page, { finding, place, tags, opinions, judgement, folded, replies }: FindingView): void {
  const number: Span = ['bold', `${finding.id.padStart(2)} `];
  page.wrapped([number, SEVERITY[finding.severity], ' '], [folded ? 'dim' : 'bold', oneLine(finding.title, 300)]);
  page.row('', ['link', place], place && '   ', [folded ? 'dim' : 'plain', tags.join(', ')]);
  if (folded) return;
  if (opinions.length === 0) page.text('', finding.failureCase ?? oneLine(finding.body, 600));
  for (const { who, text } of opinions) page.text('', `${who}: ${oneLine(text.replaceAll('\n', ' — '), 900)}`);
  page.text('', judgement ?? '');
  for (const { asked, answer, by } of replies) page.text('', `You: ${asked}\n${by}: ${answer}`);
}

/** Rows with a label in the gutter. */
class Page {
  readonly lines: Line[] = [];

  constructor(private readonly width: number) {}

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
