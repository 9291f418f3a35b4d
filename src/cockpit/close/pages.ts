import { oneLine } from '../../model/text';
import type { Cockpit, Row } from '../base/model';
import { phaseKey, stemOf } from '../base/names';
import { changeFile, type FileEdit } from '../edit/edit';
import { keepingWords } from '../edit/kept-words';
import { halfDoneFocus, shippedFocus, usualAction } from '../edit/next-in-now';
import { budgetKey, pushUpdated, setAction, setFocus, setUpdated } from '../edit/now-page';
import { wordsFor } from '../edit/queue-rows';
import { addRow, dropRows, rowsIn, updateRow } from '../edit/roadmap-page';
import { fitFor } from '../edit/splice';
import { parsePromptBody } from '../read/prompt-body';
import type { CloseDraft } from './draft';
import type { SessionLog } from './log';
import { withFollowUps } from './memory';
import { kindOfSession, stillOpen } from './outcome';

export interface Closing {
  draft: CloseDraft;
  log: SessionLog;
  commit: string;
  day: string;
}

/** `editedByHand`: the user has rewritten now.md in this session, so we invent nothing over it. */
export function nowChange(cockpit: Cockpit, { draft, log, day }: Closing, editedByHand: boolean): FileEdit[] {
  const invent = kindOfSession(draft) !== 'other-work' && !editedByHand;
  const given = new Set(draft.actions.map(({ budget }) => budgetKey(budget)));
  const stale = invent ? cockpit.now.actions.filter(({ budget }) => !given.has(budgetKey(budget))) : [];
  const slice = draft.shipped ? draft.nextPrompt : draft.prompt;
  const actions = [...draft.actions, ...stale.map(({ budget }) => ({ budget, text: usualAction(slice, budget) }))];
  const written = (before: string) => {
    const focus = draft.focus || (invent ? fitFor(before, usualFocus(cockpit, draft)) : '');
    const dated = pushUpdated(before || '# Now\n', day, noteOf(draft, log));
    return actions.reduce(
      (text, action) => setAction(text, action.budget, action.text),
      focus ? setFocus(dated, focus) : dated,
    );
  };
  return changeFile(cockpit.root, cockpit.now.file, keepingWords(cockpit, written, day));
}

function usualFocus(cockpit: Cockpit, draft: CloseDraft): string {
  if (draft.shipped) {
    const none = stillOpen(cockpit, draft).length > 0 ? 'still to be chosen' : undefined;
    return shippedFocus(draft.phase, draft.nextPrompt ? nextTitle(cockpit, draft) : none);
  }
  const left = oneLine(draft.notShipped.replace(/^\s*[-*] /gm, ''), 300).replace(/\.$/, '');
  return halfDoneFocus(draft.phase, left);
}

export function roadmapChange(cockpit: Cockpit, closing: Closing): FileEdit[] {
  const { draft, log, day } = closing;
  const written = (before: string) => {
    const dated = setUpdated(before || '# Roadmap\n', day, noteOf(draft, log));
    const open = () =>
      updateRow(dated, 'next', isRowOf(cockpit, draft.prompt, draft.phase), { status: 'in progress' }) ?? dated;
    const moved = draft.shipped ? withShipped(cockpit, closing, dated) : open();
    return draft.nextPrompt ? withNext(cockpit, draft, moved) : moved;
  };
  const change = (before: string) => withFollowUps(cockpit, draft, keepingWords(cockpit, written, day)(before));
  return changeFile(cockpit.root, cockpit.roadmap.file, change);
}

function withShipped(cockpit: Cockpit, { draft, log, commit, day }: Closing, text: string): string {
  const { phase } = draft;
  const matches = isRowOf(cockpit, draft.prompt, phase);
  const title =
    cockpit.roadmap.next.find(matches)?.text.replace(` (${draft.prompt})`, '') ??
    cockpit.prompts.find(({ file }) => file === draft.prompt)?.title ??
    phase;
  const rest = (['next', 'inFlight', 'queue'] as const).reduce((result, part) => dropRows(result, part, matches), text);
  const score = { status: 'shipped', log: `\`${log.file}\`` };
  const scored =
    updateRow(rest, 'scoreboard', matches, score) ??
    addRow(rest, 'scoreboard', { cells: { ...score, phase, title }, item: `${phase}: shipped` });
  const cells = { title, date: day, commit: `\`${commit}\``, log: score.log };
  return addRow(scored, 'shipped', {
    cells,
    item: `${day}: ${title} (${cells.commit}, ${cells.log})`,
    heading: 'Shipped this week',
  });
}

function withNext(cockpit: Cockpit, draft: CloseDraft, text: string): string {
  const title = nextTitle(cockpit, draft);
  const matches = isRowOf(cockpit, draft.nextPrompt, draft.nextPhase, title);
  const prompt = `\`${draft.nextPrompt}\``;
  const listed = cockpit.roadmap.next.find(matches);
  if (listed?.prompt) return text;
  const cells = { prompt, status: 'queued' };
  const queued = rowsIn(text, 'queue').flatMap((each) => (matches(each.row) ? each.cells : []));
  const words = wordsFor(
    { file: draft.nextPrompt, title },
    queued.filter((cell) => cell !== draft.nextPhase),
  );
  const row = {
    cells: { ...cells, title: words },
    item: `${words} (${prompt})`,
    first: draft.shipped,
    heading: 'Now — Next 3 to ship',
  };
  return updateRow(text, 'next', matches, cells) ?? addRow(dropRows(text, 'queue', matches), 'next', row);
}

function isRowOf({ state }: Cockpit, prompt: string, ...names: string[]): (row: Row) => boolean {
  const keys = names.filter(Boolean).map(phaseKey);
  const [own = ''] = keys;
  const others = [...state.shipped, ...state.queued, ...state.backlog]
    .map(({ text }) => phaseKey(text))
    .filter((key) => key !== own);
  const numberOf = (key: string) => /^\d\w*/.exec(key)?.[0];
  const starts = (key: string, start: string) => `${key} `.startsWith(`${start} `);
  // "36 — Export of the ledger" is the row of 36-export, unless another phase fits it as well.
  const numbered = (key: string) =>
    numberOf(own) !== undefined &&
    numberOf(key) === numberOf(own) &&
    !others.some((other) =>
      starts(key, own) ? starts(key, other) && other.length > own.length : numberOf(other) === numberOf(own),
    ) &&
    (starts(key, own) || !/^\S+ \d/.test(key));
  return (row) =>
    row.prompt
      ? stemOf(row.prompt.text) === stemOf(prompt)
      : keys.includes(phaseKey(row.text)) || numbered(phaseKey(row.text));
}

function nextTitle({ prompts }: Cockpit, { nextBody, nextPrompt, nextPhase }: CloseDraft): string {
  return parsePromptBody(nextBody).title || (prompts.find(({ file }) => file === nextPrompt)?.title ?? nextPhase);
}

function noteOf({ phase, shipped }: CloseDraft, log: SessionLog): string {
  return phase ? `${phase} ${shipped ? 'shipped' : 'in progress'}, session ${log.id}` : `session ${log.id}`;
}
