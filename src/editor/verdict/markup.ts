import type { Check } from '../../model/finding';
import { placeOf } from '../../model/finding';
import type { Run } from '../../model/run';
import { CHECK } from '../../verdict/checks/names';
import { sizeNote } from '../../verdict/show/asked';
import type { FindingView } from '../../verdict/show/finding-view';
import type { VerdictView } from '../../verdict/show/view';
import { goneWord } from '../../verdict/show/view';
import { ACTIONS, FINDING_ACTIONS, type PageCommand } from '../shell/actions';
import { type Content, type Html, html } from '../shell/html';
import type { RunRef } from '../shell/refs';

const MOST_CHANGES_LISTED = 200;
const CHECK_WORDS: Record<Check['result'], string> = { passed: 'ok', failed: 'failed', 'not-run': 'not run' };

/** The four-part verdict as a page. The recommendation comes last in the terminal, and first here. */
export function verdictMarkup(view: VerdictView, root: string, run: Run): Html {
  return html`<main data-root="${root}" data-run="${view.id}">
<header><h2>Asked</h2><h1>${heading(run)}</h1></header>
${view.reply && html`<section aria-label="Answer"><h2>Answer</h2><p class="prose reply">${view.reply}</p></section>`}
<section class="recommendation ${view.recommendation ?? 'running'}" aria-label="Recommendation">
  <h2>Recommendation</h2>
  <p><strong class="word">${view.recommendation ?? 'running'}</strong> ${view.reason}</p>
  ${judging(view)}
  ${run.stale && html`<p class="stale"><strong class="word">stale</strong> The code has changed since this verdict.</p>`}
  ${actions(view)}
</section>
${body(view)}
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

function body(view: VerdictView): Html {
  const all = [view, ...view.reviewers];
  return html`<section aria-label="Verdict">
  <h2>Verdict</h2>
  ${all.map(said)}
</section>
<section aria-label="Agree and disagree">
  <h2>Agree and disagree</h2>
  ${all.every(({ checks }) => checks.length === 0) && html`<p>${view.parts.length > 0 ? 'Each stage below has its own checks.' : 'Nothing has been checked.'}</p>`}
  ${list(
    'checks',
    all.flatMap((each) => each.checks.map((check) => checkRow(check, each, each === view ? '' : `${each.who}: `))),
  )}
  ${view.changes.length > 0 && html`<h3>Changed, as measured</h3>${list('changes', view.changes.slice(0, MOST_CHANGES_LISTED).map(changeRow))}`}
  ${view.requirements.length > 0 && html`<h3>Requirements, in the writer's words</h3>${list('checks', view.requirements.map(requirementRow))}`}
  ${
    view.checklist.length > 0 &&
    html`<h3>Checklist</h3>${list(
      'checks',
      view.checklist.map(
        ({ result, item, note }) =>
          html`<span class="mark ${result}">${result}</span><span>${item}${note && html` <span class="quiet">${note}</span>`}</span>`,
      ),
    )}`
  }
  ${view.findings.length > 1 && html`<p class="triage meta"><strong role="status">${view.progress}</strong> <span class="quiet">Keys: J next, K previous, A accept, D dismiss, R reopen</span></p>`}
  ${view.findings.map((each) => finding(each, view.id))}
  ${
    view.gone.length > 0 &&
    html`<h3>Since the last review</h3>${list(
      'plain',
      view.gone.map(
        (gone) =>
          html`<strong>${goneWord(gone)}:</strong> ${gone.title} <span class="quiet">${placeOf(gone)} ${gone.fixedBy}</span>`,
      ),
    )}`
  }
  ${all.map(({ answer, recommendation }) => answer && html`<h3>${recommendation === 'unverified' ? 'What it said' : 'Answer'}</h3><p class="prose">${answer}</p>`)}
  ${all.flatMap(({ lists }) => lists.map(({ label, items }) => html`<h3>${label}</h3>${list('plain', items)}`))}
  ${list('notes', view.notes)}
</section>
${view.parts.map(part)}`;
}

function said({ id, who, said, meta, reportPath }: VerdictView): Html {
  return html`<p class="said"><strong>${who}</strong> <code>${said}</code></p>
<p class="quiet meta">${meta} ${reportPath && button('link', 'Raw report', 'openReport', id)} ${button('link', 'What it did', 'showTerminal', id)}</p>`;
}

function part(view: VerdictView): Html {
  return html`<section class="part" aria-label="${view.title}">
  <h1>${view.title} <span class="word ${view.recommendation ?? 'running'}">${view.recommendation ?? 'running'}</span></h1>
  <p>${view.reason}</p>
  ${judging(view)}
  ${actions(view)}
  ${body(view)}
</section>`;
}

function actions({ offers }: VerdictView): Content {
  const buttons = offers.map(({ action, id }, at) =>
    button(at === 0 ? 'primary' : 'secondary', ACTIONS[action].label, ACTIONS[action].command, id),
  );
  return buttons.length > 0 && html`<div class="actions">${buttons}</div>`;
}

function checkRow(check: Check, { id, checks, gates }: VerdictView, prefix: string): Html {
  const { result, detail } = check;
  // Each gate has one check, and they are in the same order.
  const gate = checks.filter(({ name }) => name === CHECK.gate).indexOf(check);
  const lines = gates[gate]?.output;
  const output = gates[gate]?.logPath && button('link', 'Output', 'openGateOutput', id, { gate });
  return html`<span class="mark ${result}">${CHECK_WORDS[result]}</span><span>${prefix}${detail} ${output}${lines && html`<pre tabindex="0" aria-label="The failing lines"><code>${lines}</code></pre>`}</span>`;
}

function requirementRow({ id, text, answer, note }: VerdictView['requirements'][number]): Html {
  const mark = answer === 'done' ? 'passed' : answer === 'not done' ? 'failed' : 'not-run';
  return html`<span class="mark ${mark}">${answer === 'needs a person' ? 'for you' : answer}</span><span>${id}: ${text} <span class="quiet">${note}</span></span>`;
}

function changeRow({ path, status, note }: VerdictView['changes'][number]): Html {
  return html`<span class="mark">${status}</span><span><code>${path}</code> <span class="quiet">${note}</span></span>`;
}

function finding(
  { finding, place, openable, tags, opinions, judgement, folded, replies }: FindingView,
  runId: string,
): Html {
  const { id, severity, title, body, failureCase, state } = finding;
  const { accept, dismiss, reopen, fix, defer, send } = FINDING_ACTIONS;
  const offered = folded ? [reopen] : [state === 'accepted' ? reopen : accept, dismiss, fix, defer, send];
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

function list(kind: string, items: Content[]): Content {
  return items.length > 0 && html`<ul class="${kind}">${items.map((item) => html`<li>${item}</li>`)}</ul>`;
}

function button(
  kind: string,
  label: string,
  command: PageCommand,
  runId: string,
  { findingId, gate }: Pick<RunRef, 'findingId' | 'gate'> = {},
): Html {
  return html`<button type="button" class="${kind}" id="${command}-${runId}-${findingId ?? gate}" data-command="${command}" data-run="${runId}" data-finding="${findingId}" data-gate="${gate}">${label}</button>`;
}
