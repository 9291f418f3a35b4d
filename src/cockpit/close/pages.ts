import type { Cockpit, Row } from '../base/model';
import { phaseKey, stemOf } from '../base/names';
import { changeFile, type FileEdit } from '../edit/edit';
import { budgetKey, pushUpdated, setAction, setFocus, setUpdated } from '../edit/now-page';
import { addRow, dropRows, updateRow } from '../edit/roadmap-page';
import { parsePromptBody } from '../read/prompt-body';
import type { CloseDraft } from './draft';
import type { SessionLog } from './log';

export interface Closing {
  draft: CloseDraft;
  log: SessionLog;
  commit: string;
  day: string;
}

/** `editedByHand`: the user has rewritten now.md in this session, so we invent nothing over it. */
export function nowChange(cockpit: Cockpit, { draft, log, day }: Closing, editedByHand: boolean): FileEdit[] {
  const invent = draft.shipped && !editedByHand;
  const next = draft.nextPrompt ? `next is ${nextTitle(cockpit, draft)}` : 'nothing is queued';
  const focus = draft.focus || (invent ? `${draft.phase} is shipped; ${next}.` : '');
  const given = new Set(draft.actions.map(({ budget }) => budgetKey(budget)));
  const stale = invent ? cockpit.now.actions.filter(({ budget }) => !given.has(budgetKey(budget))) : [];
  const actions = [...draft.actions, ...stale.map(({ budget }) => ({ budget, text: usualAction(draft, budget) }))];
  return changeFile(cockpit.root, cockpit.now.file, (before) => {
    const dated = pushUpdated(before || '# Now\n', day, noteOf(draft, log));
    return actions.reduce(
      (text, action) => setAction(text, action.budget, action.text),
      focus ? setFocus(dated, focus) : dated,
    );
  });
}

export function roadmapChange(cockpit: Cockpit, closing: Closing): FileEdit[] {
  const { draft, log, day } = closing;
  return changeFile(cockpit.root, cockpit.roadmap.file, (before) => {
    const dated = setUpdated(before || '# Roadmap\n', day, noteOf(draft, log));
    const open = () => updateRow(dated, 'next', isRowOf(draft.prompt, draft.phase), { status: 'in progress' }) ?? dated;
    const moved = draft.shipped ? withShipped(cockpit, closing, dated) : open();
    return draft.nextPrompt ? withNext(cockpit, draft, moved) : moved;
  });
}

function withShipped(cockpit: Cockpit, { draft, log, commit, day }: Closing, text: string): string {
  const { phase } = draft;
  const matches = isRowOf(draft.prompt, phase);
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
  const matches = isRowOf(draft.nextPrompt, draft.nextPhase, title);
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

function isRowOf(prompt: string, ...names: string[]): (row: Row) => boolean {
  const keys = names.filter(Boolean).map(phaseKey);
  return (row) => (row.prompt ? stemOf(row.prompt.text) === stemOf(prompt) : keys.includes(phaseKey(row.text)));
}

function nextTitle({ prompts }: Cockpit, { nextBody, nextPrompt, nextPhase }: CloseDraft): string {
  return parsePromptBody(nextBody).title || (prompts.find(({ file }) => file === nextPrompt)?.title ?? nextPhase);
}

function usualAction({ nextPrompt, nextPhase }: CloseDraft, budget: string): string {
  if (!nextPrompt) return 'Choose the next slice and draft its prompt.';
  if (budgetKey(budget).endsWith('min')) return `Read \`${nextPrompt}\`.`;
  return `${budgetKey(budget).endsWith('hour') ? 'Start' : 'Ship'} ${nextPhase}.`;
}

function noteOf({ phase, shipped }: CloseDraft, log: SessionLog): string {
  return phase ? `${phase} ${shipped ? 'shipped' : 'in progress'}, session ${log.id}` : `session ${log.id}`;
}
