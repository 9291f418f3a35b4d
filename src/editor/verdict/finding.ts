import type { Run } from '../../model/run';
import type { FindingView } from '../../verdict/show/finding-view';
import { FINDING_ACTIONS, proofAction } from '../shell/actions';
import { type Content, type Html, html } from '../shell/html';
import { inlineProse, prose } from '../shell/prose';
import { button, outputLines } from './parts';

export function findingMarkup(
  { finding, place, openable, tags, opinions, judgement, proof, folded, replies }: FindingView,
  run: Run,
): Html {
  const { id, severity, title, body, failureCase, state } = finding;
  const runId = run.id;
  const { accept, dismiss, reopen, fix, defer, send } = FINDING_ACTIONS;
  const proving = proofAction(finding, run);
  // Work in a checkout of the queue's is mended by its own writer, with Continue.
  const mending = run.checkout ? [] : [...(proving ? [FINDING_ACTIONS[proving]] : []), fix, defer, send];
  const offered = folded ? [reopen] : [state === 'accepted' ? reopen : accept, dismiss, ...mending];
  return html`<article class="finding ${severity} ${folded ? 'folded' : state}" id="finding-${runId}-${id}" tabindex="-1" aria-label="Finding ${id}">
  <h3><span class="severity">${id} · ${severity}</span> ${inlineProse(title)}${state === 'accepted' && html` <span class="badge">accepted</span>`}</h3>
  <p class="meta">${openable ? button('link place', place, 'openFinding', runId, { findingId: id }) : html`<code>${place}</code>`} <span class="quiet">${tags.join(' · ')}</span></p>
  ${
    !folded && [
      excerpt(finding),
      opinions.map(({ who, text }) => prose(text, '', html`${who}.`)),
      opinions.length === 0 && [body && prose(body), failureCase && prose(failureCase, '', html`Failure case.`)],
      judgement && prose(judgement, 'aside', html`Judge.`),
      proof && proofMarkup(proof),
      replies.map(
        ({ asked, answer, by }) =>
          html`<div class="aside"><p class="prose"><strong>You.</strong> ${asked}</p>${prose(answer, '', html`${by}.`)}</div>`,
      ),
    ]
  }
  <p class="meta">${offered.map(({ label, command }) => button('link', label, command, runId, { findingId: id }))}</p>
</article>`;
}

function proofMarkup(proof: NonNullable<FindingView['proof']>): Html {
  const { result, summary, command, test, failure, fix } = proof;
  return html`<section class="proof" aria-label="Proof">
  <p class="prose"><strong class="word">${result?.replace('-', ' ') ?? 'Proof'}</strong> ${summary}</p>
  ${test && html`<h4>The test</h4>${diffLines('The test', test)}`}
  ${(failure || command) && html`<h4>${failure ? 'Its failure' : 'Its command'} <code class="quiet">${command}</code></h4>${outputLines('Its failure', failure)}`}
  ${fix && html`<h4>The fix</h4>${diffLines('The fix', fix)}`}
</section>`;
}

function diffLines(label: string, diff: string): Html {
  const kinds: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'quiet' };
  // Each file's header comes down to its name.
  const rows = diff
    .trimEnd()
    .split(/^(?=diff --git )/m)
    .map((file) => {
      const [header = '', ...hunks] = file.trimEnd().split(/^(?=@@ )/m);
      const name = /^\+\+\+ b\/(.*)/m.exec(header)?.[1] ?? /^--- a\/(.*)/m.exec(header)?.[1] ?? header.trim();
      const lines = hunks.join('').split('\n').slice(1);
      return [
        html`<strong class="line">${name}\n</strong>`,
        lines.map((line) => html`<span class="line ${kinds[line.charAt(0)]}">${line}\n</span>`),
      ];
    });
  return html`<pre class="output diff" tabindex="0" aria-label="${label}"><code>${rows}</code></pre>`;
}

function excerpt({ excerpt, line = 0, endLine = line }: FindingView['finding']): Content {
  const rows = excerpt?.lines.map((text, at) => {
    const number = excerpt.startLine + at;
    return html`<span class="line ${number >= line && number <= endLine && 'cited'}"><span class="number" aria-hidden="true">${number}</span>${text}\n</span>`;
  });
  return rows && html`<pre tabindex="0" aria-label="The cited code"><code>${rows}</code></pre>`;
}
