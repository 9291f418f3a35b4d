// What a writer is handed at the start of a later turn, whether the user continues the slice or a round does.

import { findingText } from '../../brief/finding-text';
import { bullets, code, paragraphs, quoted } from '../../brief/markdown';
import { linesToTest } from '../../brief/missed-lines';
import { CHECK } from '../../evidence/checks';
import { readText } from '../../files/read';
import { fillTemplate } from '../../files/shipped';
import { isMissed } from '../../model/mutant';
import type { RunRecord } from '../../model/record';
import { related } from '../../model/relation';
import type { Run } from '../../model/run';
import { failingLines } from '../../runs/gate-output';
import type { RunStore } from '../../runs/store';
import { isSettled } from '../../verdict/recommend';
import type { Turn } from './task';

const LINES_HANDED_BACK = 120;
const LONGEST_REPORT = 20_000;

/** `review` is the latest review of the work. */
export function turnAfter(store: RunStore, run: RunRecord, review?: Run): Turn {
  const report = readText(store.path(run.id, 'report.md'))?.text.slice(0, LONGEST_REPORT);
  return { news: [...ownFailures(run), ...(review ? objectionsOf(review) : [])], report };
}

function ownFailures({ checks, gates = [], mutants = [] }: RunRecord): string[] {
  const others = checks.filter(
    ({ name, result, asks }) =>
      name !== CHECK.gate && !asks && (result === 'failed' || (name === CHECK.requirements && result !== 'passed')),
  );
  return [
    ...gates
      .filter(({ result }) => result === 'failed')
      .map((gate) =>
        paragraphs(
          `We ran the gates, and ${code(gate.detail)}. From its output:`,
          quoted(failingLines(gate, LINES_HANDED_BACK) ?? '(It printed nothing.)'),
        ),
      ),
    ...listOf(
      'These checks of your work did not pass:',
      others.map(({ detail }) => detail),
    ),
    ...(others.some(({ name }) => name === CHECK.testsNotice) ? [fillTemplate('brief/no-test.md').trim()] : []),
    ...(others.some(({ name }) => name === CHECK.linesTested) ? [linesToTest(mutants.filter(isMissed))] : []),
  ];
}

/** What a review holds against the work, as far as nobody has disputed, dismissed or deferred it. */
export function objectionsOf(review: Run): string[] {
  if (review.outcome !== 'reported' || review.recommendation === 'ship') return [];
  const findings = review.findings.filter((finding) => !isSettled(finding));
  // A failed item is mostly one of the findings again, so it falls with them.
  const allSettled = review.findings.length > 0 && findings.length === 0;
  const items = (allSettled ? [] : [review, ...related(review, 'opinion')])
    .flatMap(({ sections }) => sections?.checklist ?? [])
    .filter(({ result }) => result === 'FAIL');
  const opening =
    'A review found the following. Confirm each one first; if one is wrong, leave that code alone and say why.';
  return [
    ...(findings.length > 0 ? [paragraphs(opening, ...findings.map(findingText))] : []),
    ...listOf(
      'The review failed these items:',
      items.map(({ item, note }) => [item, note].filter(Boolean).join(': ')),
    ),
  ];
}

function listOf(heading: string, items: string[]): string[] {
  return items.length > 0 ? [paragraphs(heading, quoted(bullets(items)))] : [];
}
