import type { NightReading } from '../../history/reading';
import { readStateOf } from '../../history/reading';
import type { JobId } from '../../model/actions';
import { placeOf } from '../../model/finding';
import type { FindingView } from '../../verdict/show/finding-view';
import type { SliceView } from '../../verdict/show/slice-view';
import { isBuilt } from '../../verdict/show/slice-view';
import { buttonFor } from '../shell/actions';
import type { Content } from '../shell/html';
import { type Html, html } from '../shell/html';
import { inlineProse } from '../shell/prose';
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

/** What a slice does now, and what needs the user. The evidence is folded away. */
export function sliceCard(view: SliceView, page: ShownRun, reading: NightReading): Html {
  const { number, title, status, word, size, questions } = view;
  const state = view.workCommit ? readStateOf(reading, view) : undefined;
  const unsent = reading.comments.filter(({ prompt }) => prompt === view.prompt);
  return html`<article class="slice ${status} ${state === 'read' && 'is-read'}" aria-label="${title}">
  <h3>${number}. ${title} <span class="word">${word}</span> ${state === 'read' && html`<span class="size">✓ read</span>`} <span class="size">${size}</span></h3>
  ${questions.length > 0 ? answerForm(view) : (!isBuilt(view) || view.isHeld) && view.reason && html`<p class="prose">${view.reason}</p>`}
  ${view.summary && html`<p class="${!isBuilt(view) && 'quiet'}">${!isBuilt(view) && 'Its writer says: '}${inlineProse(view.gist)}</p>`}
  ${admissionList(view.admitted)}
  ${list('checks', [
    ...view.openChecks.map((check) => checkRow(check)),
    ...view.findings.map((each) => findingRow(each, view.reviewId ?? '')),
    ...view.comments.map(commentRow),
    ...unsent.map(
      (each) => html`<span class="mark not-run">not sent</span><span>${placeOf(each)}: ${each.text}</span>`,
    ),
    ...view.cautions.map((note) => html`<span class="mark quiet">note</span><span class="quiet">${note}.</span>`),
  ])}
  ${view.failedGates.map(({ output }) => outputLines('The failing lines', output))}
  ${screenList(view.screens, page)}
  <div class="foot">${evidence(view, page)}<p class="meta">${links(view, page.run.id, state)}</p></div>
</article>`;
}

function answerForm({ prompt, questions, runId = '' }: SliceView): Html {
  const fields = questions.map((question, at) => {
    const id = `answer-${runId}-${at}`;
    return html`<label class="prose" for="${id}">${inlineProse(question)}</label><textarea id="${id}" rows="2"></textarea>`;
  });
  return html`<div class="answers">${fields}<div class="actions">${button('primary', questions.length > 1 ? 'Send the answers' : 'Send the answer', buttonFor('answer').command, runId, { prompt })}</div></div>`;
}

function findingRow({ finding: { id, severity, title }, place, openable }: FindingView, reviewId: string): Html {
  return html`<span class="mark ${severity}">${severity}</span><span>${inlineProse(title)} ${openable && button('link place', place, 'openFinding', reviewId, { findingId: id })}</span>`;
}

function commentRow({ text, result, note }: SliceView['comments'][number]): Html {
  const word = result ? { PASS: 'done', WARN: 'unsure', FAIL: 'not done' }[result] : 'sent';
  return html`<span class="mark ${result}">${word}</span><span>Your comment on ${text}${note && html`<br><span class="quiet">The reviewer says: ${inlineProse(note)}</span>`}</span>`;
}

function evidence(view: SliceView, { run }: ShownRun): Content {
  const { prompt, runId, reviewId, standing } = view;
  if (!runId) return false;
  return html`<details id="evidence-${run.id}-${prompt}"><summary id="summary-${prompt}">${standing || 'Details'}</summary>
  <p class="quiet">${[...view.agents, view.meta].filter(Boolean).join('. ')} ${button('link', 'Full verdict', 'showVerdict', runId)}</p>
  ${view.summary !== view.gist && html`<p>${inlineProse(view.summary)}</p>`}
  ${reviewId && view.findings.map((each) => findingMarkup(each, runIn(run, reviewId)))}
  ${missedLineList({ ...view, id: runId })}
  ${changeList(view.changes)}
  ${requirementList(view.requirements)}
  ${
    view.evidence.length > 0 &&
    html`<h3>Checks</h3>${list(
      'checks',
      view.evidence.map((check) => checkRow(check)),
    )}`
  }
  ${list('notes', view.notes)}</details>`;
}

function links({ prompt, offers, status }: SliceView, queue: string, state?: ReturnType<typeof readStateOf>): Content {
  const link = (action: JobId, label: string = buttonFor(action).label, run = queue, kind = 'link') =>
    button(kind, label, buttonFor(action).command, run, { prompt });
  const reading = state && [
    state === 'changed'
      ? [link('read-slice', 'Read what changed since you looked'), link('read-whole')]
      : link('read-slice'),
    link('mark-read', state === 'read' ? 'Mark as unread' : undefined),
  ];
  const others = offers.filter(
    ({ action }) => action !== 'answer' && !(state && status !== 'parked' && action === 'changes'),
  );
  return [
    reading,
    others.map(({ action, run }) =>
      link(action, undefined, run, action === 'continue-parked' && status === 'parked' ? 'primary' : 'link'),
    ),
  ];
}
