import { CHECK } from '../../evidence/checks';
import type { Check, FixedFinding } from '../../model/finding';
import { placeOf } from '../../model/finding';
import type { Run } from '../../model/run';
import { sizeNote } from '../../verdict/show/asked';
import type { VerdictView } from '../../verdict/show/view';
import { goneWord } from '../../verdict/show/view';
import { buttonFor } from '../shell/actions';
import { type Content, type Html, html } from '../shell/html';
import { inlineProse, prose } from '../shell/prose';
import { findingMarkup } from './finding';
import type { ShownRun } from './parts';
import {
  admissionList,
  button,
  changeList,
  checkRow,
  list,
  missedLineList,
  outputLines,
  requirementList,
  runIn,
  screenList,
} from './parts';

/** The four-part verdict as a page. The recommendation comes last in the terminal, and first here. */
export function verdictMarkup(view: VerdictView, page: ShownRun): Html {
  const { root, run } = page;
  return html`<main data-root="${root}" data-run="${view.id}">
<header><h2>Asked</h2><h1>${heading(run)}</h1></header>
${view.reply && html`<section aria-label="Answer"><h2>Answer</h2>${prose(view.reply, 'reply')}</section>`}
<section class="recommendation ${view.recommendation ?? 'running'}" aria-label="Recommendation">
  <h2>Recommendation</h2>
  <p><strong class="word">${view.word}</strong> ${inlineProse(view.reason)}</p>
  ${view.asks && prose(view.asks, 'asks')}
  ${admissionList(view.admitted)}
  ${judging(view)}
  ${run.stale && html`<p class="stale"><strong class="word">stale</strong> The code has changed since this verdict.</p>`}
  ${actions(view)}
</section>
${body(view, page)}
</main>`;
}

/** The size of the change, in brackets at the end, is set apart from the question. */
function heading(run: Run): Content {
  const size = sizeNote(run);
  return size ? [run.asked.slice(0, -size.length), html`<span class="size">${size}</span>`] : run.asked;
}

function judging({ judging }: VerdictView): Content {
  return judging && html`<p role="status"><strong>${judging}</strong></p>`;
}

function body(view: VerdictView, page: ShownRun): Html {
  const all = [view, ...view.reviewers];
  return html`${screenList(view.screens, page)}
<section aria-label="Verdict">
  <h2>Verdict</h2>
  ${all.map(said)}
</section>
<section aria-label="Checks">
  <h2>Checks</h2>
  ${all.every(({ checks }) => checks.length === 0) && html`<p>${view.parts.length > 0 ? 'Each stage below has its own checks.' : 'Nothing has been checked.'}</p>`}
  ${list(
    'checks',
    all.flatMap((each) =>
      each.checks.map((check) => checkWithOutput(check, each, each === view ? '' : `${each.who}: `)),
    ),
  )}
  ${missedLineList(view)}
  ${changeList(view.changes)}
  ${requirementList(view.requirements)}
  ${
    view.checklist.length > 0 &&
    html`<h3>Checklist</h3>${list(
      'checks',
      view.checklist.map(
        ({ result, item, note }) =>
          html`<span class="mark ${result}">${result}</span><span>${inlineProse(item)}${note && html` <span class="quiet">${inlineProse(note)}</span>`}</span>`,
      ),
    )}`
  }
</section>
${findings(view, page)}
<section aria-label="Notes">
  ${all.map(({ answer, recommendation }) => answer && html`<h3>${recommendation === 'unverified' ? 'What it said' : 'Answer'}</h3>${prose(answer)}`)}
  ${all.flatMap(({ lists }) => lists.map(({ label, items }) => html`<h3>${label}</h3>${list('plain', items.map(inlineProse))}`))}
  ${list('notes', view.notes)}
</section>
${view.parts.map((each) => part(each, page))}`;
}

function findings(view: VerdictView, page: ShownRun): Content {
  const past = (word: string, finding: FixedFinding, how = '') =>
    html`<strong>${word}:</strong> ${inlineProse(finding.title)} <span class="quiet">${placeOf(finding)} ${how}</span>`;
  return (
    (view.findings.length > 0 || view.since) &&
    html`<section aria-label="Findings">
  <h2>Findings</h2>
  ${view.since && html`<h3>Since the last review: ${view.since}</h3>`}
  ${list('plain', [...view.gone.map((gone) => past(goneWord(gone), gone, gone.fixedBy)), ...view.reopened.map((back) => past('Reopened', back))])}
  ${view.findings.length > 1 && html`<p class="triage meta"><strong role="status">${view.progress}</strong> <span class="quiet">Keys: J next, K previous, A accept, D dismiss, R reopen</span></p>`}
  ${view.findings.map((each) => findingMarkup(each, runIn(page.run, view.id)))}
</section>`
  );
}

function said({ id, who, said, meta, reportPath }: VerdictView): Html {
  return html`<p class="said"><strong>${who}</strong> <code>${said}</code></p>
<p class="quiet meta">${meta} ${reportPath && button('link', 'Raw report', 'openReport', id)} ${button('link', 'What it did', 'showTerminal', id)}</p>`;
}

function part(view: VerdictView, page: ShownRun): Html {
  return html`<section class="part" aria-label="${view.title}">
  <h1>${view.title} <span class="word ${view.recommendation ?? 'running'}">${view.word}</span></h1>
  <p>${inlineProse(view.reason)}</p>
  ${view.asks && prose(view.asks, 'asks')}
  ${admissionList(view.admitted)}
  ${judging(view)}
  ${actions(view)}
  ${body(view, page)}
</section>`;
}

function actions({ offers }: VerdictView): Content {
  const buttons = offers.map(({ action, run }, at) =>
    button(at === 0 ? 'primary' : 'secondary', buttonFor(action).label, buttonFor(action).command, run),
  );
  return buttons.length > 0 && html`<div class="actions">${buttons}</div>`;
}

function checkWithOutput(check: Check, { id, checks, gates }: VerdictView, prefix: string): Html {
  // Each gate has one check, and they are in the same order.
  const gate = checks.filter(({ name }) => name === CHECK.gate).indexOf(check);
  const output = gates[gate]?.logPath && button('link', 'Output', 'openGateOutput', id, { gate });
  return checkRow({ ...check, detail: prefix + check.detail }, [
    output,
    outputLines('The failing lines', gates[gate]?.output),
  ]);
}
