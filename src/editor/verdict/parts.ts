// What the verdict page and the morning page are both made of.

import type { AnsweredRequirement } from '../../model/asked-item';
import type { Check } from '../../model/finding';
import { placeOf } from '../../model/finding';
import { missedText } from '../../model/mutant';
import type { Run } from '../../model/run';
import type { Screen } from '../../model/screen';
import { answerWord } from '../../verdict/show/admitted';
import type { VerdictView } from '../../verdict/show/view';
import type { PageCommand } from '../shell/actions';
import { type Content, type Html, html } from '../shell/html';
import { inlineProse } from '../shell/prose';
import type { RunRef } from '../shell/refs';
import { everyRun } from '../shell/run-index';

const MOST_CHANGES_LISTED = 200;
const CHECK_WORDS: Record<Check['result'], string> = { passed: 'ok', failed: 'failed', 'not-run': 'not run' };

export interface ShownRun {
  root: string;
  run: Run;
  /** The address at which the page can load a file. */
  pictureAt(file: string): string;
}

/** A click makes a picture large, and small again. */
export function screenList(screens: Screen[], { pictureAt }: ShownRun): Content {
  const picture = (file: string, caption: string) =>
    html`<figure><button type="button" class="picture" aria-label="Enlarge ${caption}"><img src="${pictureAt(file)}" alt="${caption}"></button><figcaption>${caption}</figcaption></figure>`;
  const figures = screens.map(({ page, image, before }) =>
    before === image
      ? picture(image, `${page} (looks the same)`)
      : before
        ? [picture(before, `${page} before`), picture(image, `${page} after`)]
        : picture(image, `${page} (new)`),
  );
  return screens.length > 0 && html`<div class="screens">${figures}</div>`;
}

/** The run that a part of a page is about. */
export function runIn(top: Run, id: string): Run {
  return everyRun([top]).find((run) => run.id === id) ?? top;
}

export function checkRow({ result, detail }: Pick<Check, 'result' | 'detail'>, more?: Content): Html {
  return html`<span class="mark ${result}">${CHECK_WORDS[result]}</span><span>${detail} ${more}</span>`;
}

export function admissionList(admitted: VerdictView['admitted']): Content {
  return list(
    'checks admitted',
    admitted.map(({ label, text }) => html`<span class="mark">${label}</span><span>${inlineProse(text)}</span>`),
  );
}

export function outputLines(label: string, lines: string | undefined): Content {
  return lines && html`<pre class="output" tabindex="0" aria-label="${label}"><code>${lines}</code></pre>`;
}

export function missedLineList({ id, missed, canTest }: Pick<VerdictView, 'id' | 'missed' | 'canTest'>): Content {
  const rows = missed.slice(0, MOST_CHANGES_LISTED).map((mutant) => {
    const place = placeOf(mutant);
    return html`${button('link place', place, 'openMissedLine', id, { place })} ${missedText(mutant)}. ${canTest && button('link', 'Have an agent test this', 'testLines', id, { place })}`;
  });
  const more = missed.length > rows.length && `and ${missed.length - rows.length} more`;
  return (
    rows.length > 0 && html`<h3>Lines that the tests miss</h3>${list('plain missed', more ? [...rows, more] : rows)}`
  );
}

export function requirementList(requirements: VerdictView['requirements']): Content {
  return (
    requirements.length > 0 &&
    html`<h3>Requirements, in the writer's words</h3>${list('checks', requirements.map(requirementRow))}`
  );
}

export function changeList(changes: VerdictView['changes']): Content {
  return (
    changes.length > 0 &&
    html`<h3>Files changed</h3>${list('changes', changes.slice(0, MOST_CHANGES_LISTED).map(changeRow))}`
  );
}

function requirementRow(requirement: AnsweredRequirement): Html {
  const { id, text, answer, note } = requirement;
  const mark = answer === 'done' ? 'passed' : answer === 'not done' ? 'failed' : 'not-run';
  return html`<span class="mark ${mark}">${answer === 'needs a person' ? 'for you' : answerWord(requirement)}</span><span>${id}: ${inlineProse(text)} <span class="quiet">${note && inlineProse(note)}</span></span>`;
}

function changeRow({ path, status, note }: VerdictView['changes'][number]): Html {
  return html`<span class="mark">${status}</span><span><code>${path}</code> <span class="quiet">${note}</span></span>`;
}

export function list(kind: string, items: Content[]): Content {
  return items.length > 0 && html`<ul class="${kind}">${items.map((item) => html`<li>${item}</li>`)}</ul>`;
}

export function button(
  kind: string,
  label: string,
  command: PageCommand,
  runId: string,
  { findingId, gate, prompt, place }: Omit<RunRef, 'root' | 'runId'> = {},
): Html {
  return html`<button type="button" class="${kind}" id="${command}-${runId}-${findingId ?? gate ?? place ?? prompt}" data-command="${command}" data-run="${runId}" data-finding="${findingId}" data-gate="${gate}" data-prompt="${prompt}" data-place="${place}">${label}</button>`;
}
