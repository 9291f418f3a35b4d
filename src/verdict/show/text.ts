import type { ChecklistItem } from '../../model/finding';
import { placeOf } from '../../model/finding';
import type { Recommendation } from '../../model/run';
import { oneLine } from '../../model/text';
import { morningRows } from './morning-text';
import type { Line, Tone } from './styled';
import {
  admissionRows,
  CHECK_MARK,
  changeRows,
  findingRows,
  gateRows,
  missedRows,
  Page,
  requirementRows,
  screenRows,
} from './text-page';
import type { VerdictView } from './view';
import { goneWord } from './view';

export const RECOMMENDATION_TONE: Record<Recommendation, Tone> = {
  ship: 'good',
  fix: 'bad',
  decide: 'warn',
  read: 'bold',
  unverified: 'warn',
};
const ITEM_TONE: Record<ChecklistItem['result'], Tone> = { PASS: 'good', WARN: 'warn', FAIL: 'bad' };

/** The four-part verdict, for a terminal of the given width. */
export function verdictLines(view: VerdictView, columns: number): Line[] {
  const page = new Page(columns);
  page.text(['dim', 'Asked'], view.asked);
  page.text(['dim', 'Answer'], view.reply);
  page.text(['warn', 'Question'], view.asks);
  if (view.morning) morningRows(page, view.morning, view.meta);
  else body(page, view);
  if (view.recommendation) {
    page.gap();
    page.text([RECOMMENDATION_TONE[view.recommendation], view.word.toUpperCase()], view.reason);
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
  missedRows(page, view.missed);
  screenRows(page, view.screens);
  gateRows(page, view.gates);
  changeRows(page, view.changes);
  requirementRows(page, view.requirements);
  for (const { item, result, note } of view.checklist)
    page.text([ITEM_TONE[result], result], note ? `${item}: ${note}` : item);
  page.text(['dim', 'Findings'], view.since && `Since the last review: ${view.since}`);
  for (const gone of view.gone) page.text(['good', goneWord(gone)], `${oneLine(gone.title)}   ${placeOf(gone)}`);
  for (const back of view.reopened) page.text(['bad', 'Reopened'], `${oneLine(back.title)}   ${placeOf(back)}`);
  for (const each of view.findings) findingRows(page, each);
  for (const each of [view, ...view.reviewers]) {
    if (each.answer) page.text(['dim', each.recommendation === 'unverified' ? 'It said' : 'Answer'], each.answer);
    for (const { label, items } of each.lists) page.text(['dim', 'Note'], `${label}: ${items.join('; ')}`);
  }
  for (const note of [view.judging, ...view.notes]) page.text(['dim', 'Note'], note);
  admissionRows(page, view.admitted);
  for (const part of view.parts) {
    page.gap();
    page.row(
      ['bold', part.title],
      ['dim', part.title.toLowerCase().endsWith(part.asked.toLowerCase()) ? '' : part.asked],
    );
    page.text(['warn', 'Question'], part.asks);
    body(page, part);
  }
}
