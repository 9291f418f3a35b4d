import type { FindingView } from '../../verdict/show/finding-view';
import { FINDING_ACTIONS } from '../shell/actions';
import { type Content, type Html, html } from '../shell/html';
import { button } from './parts';

export function findingMarkup(
  { finding, place, openable, tags, opinions, judgement, folded, replies }: FindingView,
  runId: string,
  { inCheckout = false } = {},
): Html {
  const { id, severity, title, body, failureCase, state } = finding;
  const { accept, dismiss, reopen, fix, defer, send } = FINDING_ACTIONS;
  // Work in a checkout of the queue's is mended by its own writer, with Continue.
  const mending = inCheckout ? [] : [fix, defer, send];
  const offered = folded ? [reopen] : [state === 'accepted' ? reopen : accept, dismiss, ...mending];
  return html`<article class="finding ${severity} ${folded && 'folded'}" id="finding-${runId}-${id}" tabindex="-1" aria-label="Finding ${id}">
  <h3><span class="severity">${id} · ${severity}</span> ${title}</h3>
  <p class="meta">${openable ? button('link place', place, 'openFinding', runId, { findingId: id }) : html`<code>${place}</code>`} <span class="quiet">${tags.join(' · ')}</span></p>
  ${
    !folded && [
      excerpt(finding),
      opinions.map(({ who, text }) => html`<p class="prose"><strong>${who}.</strong> ${text}</p>`),
      opinions.length === 0 && [
        body && html`<p class="prose">${body}</p>`,
        failureCase && html`<p class="prose"><strong>Failure case.</strong> ${failureCase}</p>`,
      ],
      judgement && html`<p class="prose aside"><strong>Judge.</strong> ${judgement}</p>`,
      replies.map(
        ({ asked, answer, by }) =>
          html`<p class="prose aside"><strong>You.</strong> ${asked}\n<strong>${by}.</strong> ${answer}</p>`,
      ),
    ]
  }
  <p class="meta">${offered.map(({ label, command }) => button('link', label, command, runId, { findingId: id }))}</p>
</article>`;
}

function excerpt({ excerpt, line = 0, endLine = line }: FindingView['finding']): Content {
  const rows = excerpt?.lines.map((text, at) => {
    const number = excerpt.startLine + at;
    return html`<span class="line ${number >= line && number <= endLine && 'cited'}"><span class="number" aria-hidden="true">${number}</span>${text}\n</span>`;
  });
  return rows && html`<pre tabindex="0" aria-label="The cited code"><code>${rows}</code></pre>`;
}
