// The sentences that we write in now.md, and how to tell them from a person's.

import type { Cockpit } from '../base/model';
import { queueOf } from '../base/queue';
import { parseNow } from '../read/now';
import { keepingWords } from './kept-words';
import { budgetKey, setAction, setFocus } from './now-page';
import { FIRST_ACTION, FIRST_FOCUS } from './own-words';
import type { PendingEdit } from './pending';

// A merge of two closes leaves several in a row.
const OWN_FOCUS = /(?:\S+ is shipped; (?:nothing is queued|next is (?=\S))|Next is )(?:(?![.!?]\s).)*\.(?:\s+|$)/g;
const HALF_DONE = /^\S+ is half done(?:\. Left: .*)?\.$/;
const OWN_ACTION =
  /(?:Read `?\S+\.md`?|(?:Start|Ship|Continue|Finish) (\S+)|Choose the next slice and draft its prompt)\.(?:\s+|$)/g;

/** Whether a focus or an action reads like one that we wrote. "Ship it." is a person's, since it names no phase. */
export function isOwnWording({ state, prompts }: Cockpit, text: string): boolean {
  const phases = [...state.shipped, ...state.queued, ...state.backlog, state.currentPhase, state.nextPhase];
  const isPhase = (name: string) => phases.some((phase) => phase?.text === name);
  // A second sentence is a person's, unless it is part of a prompt's title.
  const untitled = prompts.reduce(
    (rest, { title }) => (/[.!?]/.test(title) ? rest.replaceAll(`ext is ${title}.`, 'ext is it.') : rest),
    text,
  );
  return (
    [FIRST_FOCUS, FIRST_ACTION, HALF_DONE].some((pattern) => pattern.test(text)) ||
    !untitled.replace(OWN_FOCUS, '').trim() ||
    !text.replace(OWN_ACTION, (all, phase) => (phase && !isPhase(phase) ? all : ''))
  );
}

export function shippedFocus(phase: string, next: string | undefined): string {
  return `${phase} is shipped; ${next ? `next is ${next}` : 'nothing is queued'}.`;
}

export function halfDoneFocus(phase: string, left: string): string {
  return `${phase} is half done${left && `. Left: ${left}`}.`;
}

/** What to do in this much time about the next slice. Empty where we could only repeat its name. */
export function usualAction(prompt: string, budget: string): string {
  if (!budgetKey(budget).endsWith('min')) return '';
  return prompt ? `Read \`${prompt}\`.` : 'Choose the next slice and draft its prompt.';
}

/** Points the sentences that we wrote in now.md at the next prompt. A person's own words are left alone. */
export function refreshNow(pending: PendingEdit, cockpit: Cockpit): void {
  const { state, nextSlice, now } = cockpit;
  const [head] = nextSlice ? queueOf(cockpit) : [];
  const next = head?.prompt.file ?? '';
  const last = state.shipped.length > 0 && state.currentPhase?.text;
  const sentence = last ? shippedFocus(last, head?.prompt.title) : head && `Next is ${head.prompt.title}.`;
  const refreshed = (before: string) => {
    const { focus, actions } = parseNow(before, now.file);
    // What is left of a slice stays true in any order.
    const isOutdated = focus?.text && isOwnWording(cockpit, focus.text) && !HALF_DONE.test(focus.text);
    return actions
      .filter(({ text }) => isOwnWording(cockpit, text))
      .reduce(
        (text, { budget }) => setAction(text, budget, usualAction(next, budget)),
        isOutdated && sentence ? setFocus(before, sentence) : before,
      );
  };
  pending.change(now.file, keepingWords(cockpit, refreshed));
}
