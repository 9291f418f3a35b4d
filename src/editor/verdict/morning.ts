import type { Offer } from '../../model/next-step';
import type { GateResult } from '../../model/record';
import type { Run } from '../../model/run';
import { count } from '../../model/text';
import type { MorningView, SliceView } from '../../verdict/show/morning';
import type { VerdictView } from '../../verdict/show/view';
import { buttonFor } from '../shell/actions';
import { type Content, type Html, html } from '../shell/html';
import { findingMarkup } from './finding';
import { admissionList, button, changeList, checkRow, list, outputLines, requirementList, runIn } from './parts';

/** A queue's run as a page: how it stands, what it asks, and then each slice with its evidence. */
export function morningMarkup(view: VerdictView, morning: MorningView, root: string, run: Run): Html {
  const { id, recommendation } = view;
  const { branch, summary, questions, slices, redOnBase, notes } = morning;
  return html`<main class="morning" data-root="${root}" data-run="${id}">
<header><h2>${view.title}</h2><h1>${view.asked}</h1>
<p class="quiet meta"><code>${branch}</code> <span>${view.meta}</span> ${button('link', 'What it did', 'showTerminal', id)} ${button('link', 'Copy as Markdown', 'copyQueue', id)}</p></header>
<section class="recommendation ${recommendation ?? 'running'}" aria-label="Recommendation">
  <p role="status"><strong class="word">${recommendation ?? 'running'}</strong> ${recommendation ? view.reason : summary}</p>
  ${notes.map((note) => html`<p>${note}</p>`)}
  <div class="actions">${queueButtons(morning, run)}</div>
</section>
${redOnBase.length > 0 && html`<section aria-label="The base"><h2>Red before any slice was built</h2>${list('checks', redOnBase.map(gateRow))}</section>`}
${questions.length > 0 && html`<section aria-label="Questions"><h2>Questions</h2>${questions.map(question)}</section>`}
<section aria-label="Slices"><h2>Slices: ${summary}</h2>${slices.map((each, at) => slice(each, at, run))}</section>
</main>`;
}

function queueButtons({ offers, slices }: MorningView, run: Run): Content {
  return offers.map(({ action, run: id, prompt }, at) => {
    const { label, command } = buttonFor(action);
    const title = slices.find((each) => each.prompt === prompt)?.title;
    // Beside work that has landed, a bare "Discard" reads as taking that work back.
    const plain = action === 'discard' && run.landed?.length ? "Discard the queue's branch…" : label;
    // While it runs, only a question is pressing.
    const leads = at === 0 && action !== 'discard' && (run.outcome !== 'running' || prompt);
    const text = title ? `${label.replace('…', '')}: ${title}` : plain;
    return button(leads ? 'primary' : 'secondary', text, command, id, { prompt });
  });
}

function question({ title, question, offers }: SliceView): Html {
  const answer = offers.filter(({ action }) => action === 'answer').map((offer) => offered('secondary', offer));
  return html`<article class="slice parked" aria-label="Question of ${title}">
  <h3>${title}</h3>
  <p class="prose">${question}</p>
  <div class="actions">${answer}</div>
</article>`;
}

function slice(view: SliceView, at: number, queue: Run): Html {
  const { prompt, title, status, word, meta, runId, reviewId, findings } = view;
  const isBuilt = status === 'shipped' || status === 'landed';
  const evidence = [
    changeList(view.changes),
    requirementList(view.requirements),
    view.evidence.length > 0 &&
      html`<h3>Checks</h3>${list(
        'checks',
        view.evidence.map((check) => checkRow(check)),
      )}`,
    list('notes', view.notes),
  ];
  return html`<article class="slice ${status}" aria-label="${title}">
  <h3>${at + 1}. ${title} <span class="word">${word}</span> <span class="size">${meta}</span></h3>
  ${!isBuilt && view.reason && html`<p class="prose">${view.reason}</p>`}
  ${view.summary && html`<p>${view.summary}</p>`}
  ${admissionList(view.admitted)}
  ${view.agents.length > 0 && html`<p class="quiet">${view.agents.join('. ')}</p>`}
  ${view.failedGates.map(({ output }) => outputLines('The failing lines', output))}
  ${reviewId && findings.map((each) => findingMarkup(each, runIn(queue, reviewId)))}
  ${evidence.some(Boolean) && html`<details id="evidence-${queue.id}-${prompt}"><summary id="summary-${prompt}">${evidenceSummary(view)}</summary>${evidence}</details>`}
  <p class="meta">${view.offers.map((offer) => offered('link', offer))}${runId && button('link', 'Full verdict', 'showVerdict', runId)}</p>
</article>`;
}

function evidenceSummary({ evidence, requirements, changes }: SliceView): string {
  const passed = evidence.filter(({ result }) => result === 'passed');
  const done = requirements.filter(({ answer }) => answer === 'done');
  return [
    `${count(changes.length, 'file')} changed`,
    requirements.length > 0 && `${done.length} of ${count(requirements.length, 'requirement')} done`,
    evidence.length > 0 && `${passed.length} of ${count(evidence.length, 'check')} passed`,
  ]
    .filter(Boolean)
    .join(', ');
}

function gateRow(gate: GateResult): Html {
  return checkRow(gate, outputLines('The failing lines', gate.output));
}

function offered(kind: string, { action, run: id, prompt }: Offer): Html {
  return button(kind, buttonFor(action).label, buttonFor(action).command, id, { prompt });
}
