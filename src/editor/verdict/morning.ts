import type { NightReading } from '../../history/reading';
import type { GateResult } from '../../model/record';
import type { Run } from '../../model/run';
import { count } from '../../model/text';
import type { MorningView } from '../../verdict/show/morning';
import type { VerdictView } from '../../verdict/show/view';
import { buttonFor } from '../shell/actions';
import type { Content } from '../shell/html';
import { type Html, html } from '../shell/html';
import type { ShownRun } from './parts';
import { button, checkRow, list, outputLines } from './parts';
import { sliceCard } from './slice-card';

/** A queue's run as a page: how it stands, what needs the user, and then a short card for each other slice. */
export function morningMarkup(view: VerdictView, morning: MorningView, page: ShownRun, reading: NightReading): Html {
  const { id, recommendation } = view;
  const { branch, summary, groups, redOnBase, notes } = morning;
  return html`<main class="morning" data-root="${page.root}" data-run="${id}">
<header><h1>${view.asked}</h1>
<p class="quiet meta"><span>${summary}</span> <code>${branch}</code> <span>${view.meta}</span> ${button('link', 'What it did', 'showTerminal', id)} ${button('link', 'Copy as Markdown', 'copyQueue', id)}</p></header>
<section class="recommendation ${view.word === 'landed' ? view.word : (recommendation ?? 'running')}" aria-label="Recommendation">
  <p role="status"><strong class="word">${view.word}</strong> ${recommendation ? view.reason : summary}</p>
  ${notes.map((note) => html`<p>${note}</p>`)}
  <div class="actions">${queueButtons(morning, page.run, reading.comments.length)}</div>
</section>
${redOnBase.length > 0 && html`<section aria-label="The base"><h2>Failing before any slice was built</h2>${list('checks', redOnBase.map(gateRow))}</section>`}
${groups.map(({ title, slices }) => html`<section aria-label="${title}"><h2>${title}</h2>${slices.map((slice) => sliceCard(slice, page, reading))}</section>`)}
</main>`;
}

function queueButtons({ offers, looking, slices }: MorningView, run: Run, comments: number): Content {
  // A slice's own next step is on its card, just below.
  const own = offers.filter(({ prompt }) => prompt === undefined);
  const send =
    comments > 0 && button('primary', `Send ${count(comments, 'comment')} to the writers`, 'sendComments', run.id);
  const leads = !send && own[0] === offers[0] && own[0]?.action !== 'discard' && run.outcome !== 'running';
  const buttons = [...own.slice(0, 1), ...looking, ...own.slice(1)].map((offer) => {
    const { label, command } = buttonFor(offer.action);
    // Beside work that has landed, a bare "Discard" reads as taking that work back.
    const text =
      offer.action === 'discard' && slices.some(({ status }) => status === 'landed')
        ? "Discard the queue's branch…"
        : label;
    return button(leads && offer === own[0] ? 'primary' : 'secondary', text, command, offer.run);
  });
  return [send, buttons];
}

function gateRow(gate: GateResult): Html {
  return checkRow(gate, outputLines('The failing lines', gate.output));
}
