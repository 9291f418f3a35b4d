import { oneLine } from '../../model/text';
import type { Cockpit, Row } from '../base/model';
import { phaseKey, stemOf } from '../base/names';
import { changeFile, type FileEdit } from '../edit/edit';
import { halfDoneFocus, isOwnWording, shippedFocus, usualAction } from '../edit/next-in-now';
import { budgetKey, keepAsPrior, pushUpdated, setAction, setFocus, setUpdated, writtenAt } from '../edit/now-page';
import { addRow, dropRows, updateRow } from '../edit/roadmap-page';
import { fitFor } from '../edit/splice';
import { parsePromptBody } from '../read/prompt-body';
import type { CloseDraft } from './draft';
import type { SessionLog } from './log';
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
  const slice = draft.shipped
    ? { prompt: draft.nextPrompt, phase: draft.nextPhase }
    : { prompt: draft.prompt, phase: draft.phase, begun: true };
  const actions = [...draft.actions, ...stale.map(({ budget }) => ({ budget, text: usualAction(slice, budget) }))];
  const oldFocus = invent && !draft.focus && cockpit.now.focus ? [{ ...cockpit.now.focus, budget: 'Focus' }] : [];
  return changeFile(cockpit.root, cockpit.now.file, (before) => {
    const focus = draft.focus || (invent ? fitFor(before, usualFocus(cockpit, draft)) : '');
    const theirs = [...oldFocus, ...stale]
      .map(({ budget, line }) => ({ label: budget, lines: writtenAt(before, line) }))
      .filter(({ lines }) => !isOwnWording(cockpit, lines.join('\n')));
    const dated = pushUpdated(before || '# Now\n', day, noteOf(draft, log));
    const written = actions.reduce(
      (text, action) => setAction(text, action.budget, action.text),
      focus ? setFocus(dated, focus) : dated,
    );
    return keepAsPrior(written, day, theirs);
  });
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
  return changeFile(cockpit.root, cockpit.roadmap.file, (before) => {
    const dated = setUpdated(before || '# Roadmap\n', day, noteOf(draft, log));
    const open = () =>
      updateRow(dated, 'next', isRowOf(cockpit, draft.prompt, draft.phase), { status: 'in progress' }) ?? dated;
    const moved = draft.shipped ? withShipped(cockpit, closing, dated) : open();
    return draft.nextPrompt ? withNext(cockpit, draft, moved) : moved;
  });
}

function withShipped(cockpit: Cockpit, { draft, log, commit, day }: Closing, text: string): string {
  const { phase } = draft;
  const matches = isRowOf(cockpit, draft.prompt, phase);
  const title =
    cockpit.roadmap.next.find(matches)?.text ??
    cockpit.prompts.find(({ file }) => file === draft.prompt)?.title ??
    phase;
  const rest = (['next', 'inFlight', 'queue'] as const).reduce((result, part) => dropRows(result, part, matches), text);
  const score = { status: 'shipped', log: `\`${log.file}\`` };
  const scored =
    updateRow(rest, 'scoreboard', matches, score) ??
    addRow(rest, 'scoreboard', { cells: { ...score, phase, title }, item: `${phase}: shipped` });
  const cells = { title, date: day, commit: `\`${commit}\``, log: score.log };
  return addRow(scored, 'shipped', { cells, item: `${day}: ${title} (${cells.commit})`, heading: 'Shipped this week' });
}

function withNext(cockpit: Cockpit, draft: CloseDraft, text: string): string {
  const title = nextTitle(cockpit, draft);
  const matches = isRowOf(cockpit, draft.nextPrompt, draft.nextPhase, title);
  const prompt = `\`${draft.nextPrompt}\``;
  const listed = cockpit.roadmap.next.find(matches);
  if (listed?.prompt) return text;
  const cells = { prompt, status: 'queued' };
  const row = {
    cells: { ...cells, title },
    item: `${title} (${prompt})`,
    first: draft.shipped,
    heading: 'Now — Next 3 to ship',
  };
  // A queue entry that says more than its name stays, since the new row would not repeat it.
  const promoted = (each: Row) => matches(each) && !each.prompt && !each.detail;
  return updateRow(text, 'next', matches, cells) ?? addRow(dropRows(text, 'queue', promoted), 'next', row);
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
