import type { Cockpit } from '../base/model';
import { queueOf } from '../base/queue';
import { parseNow } from '../read/now';
import { budgetKey, setAction, setFocus } from './now-page';
import type { PendingEdit } from './pending';

const OWN_FOCUS = /\S+ is shipped; (?:next is .*?|nothing is queued)\.(?=\s+\S+ is shipped; |$)|^Next is .*\.$/g;
const FIRST_FOCUS = /^Write down what .* is and choose its first three slices\.$/;
const OWN_ACTION =
  /(?:Read `?\S+\.md`?|(?:Start|Ship|Continue|Finish) (\S+)|Choose the next slice and draft its prompt)\.(?:\s+|$)/g;
const FIRST_ACTION =
  /^(?:Describe the system in \S+ and \S+|Fill the roadmap, draft the next prompt and close the session)\.$/;

/** Whether this is what a new cockpit's now.md starts with. */
export function isFirstWording(text: string): boolean {
  return FIRST_FOCUS.test(text) || FIRST_ACTION.test(text);
}

/** Points the sentences that we wrote in now.md at the next prompt. A person's own words are left alone. */
export function refreshNow(pending: PendingEdit, cockpit: Cockpit): void {
  const { state, nextSlice, now } = cockpit;
  const [head] = nextSlice ? queueOf(cockpit) : [];
  const phases = new Set([...state.shipped, ...state.queued].map(({ text }) => text));
  const isOwnAction = (text: string) =>
    FIRST_ACTION.test(text) || !text.replace(OWN_ACTION, (all, phase) => (phase && !phases.has(phase) ? all : ''));
  const last = state.shipped.length > 0 && state.currentPhase?.text;
  const next = head ? `next is ${head.prompt.title}` : 'nothing is queued';
  pending.change(now.file, (before) => {
    const { focus, actions } = parseNow(before, now.file);
    const said = focus?.text ?? '';
    const ownFocus = said !== '' && (FIRST_FOCUS.test(said) || !said.replace(OWN_FOCUS, '').trim());
    const sentence = last ? `${last} is shipped; ${next}.` : head && `Next is ${head.prompt.title}.`;
    return actions
      .filter(({ text }) => isOwnAction(text))
      .reduce(
        (text, { budget }) => setAction(text, budget, usualAction(head?.prompt.file ?? '', head?.phase ?? '', budget)),
        ownFocus && sentence ? setFocus(before, sentence) : before,
      );
  });
}

export function usualAction(nextPrompt: string, nextPhase: string, budget: string): string {
  if (!nextPrompt) return 'Choose the next slice and draft its prompt.';
  if (budgetKey(budget).endsWith('min')) return `Read \`${nextPrompt}\`.`;
  return `${budgetKey(budget).endsWith('hour') ? 'Start' : 'Ship'} ${nextPhase}.`;
}
