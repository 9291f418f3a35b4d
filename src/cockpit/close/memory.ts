// What a close keeps for later sessions. A line that an earlier log holds was kept once, so a deletion holds.

import { quote } from '../../model/memory';
import type { Cockpit, Row } from '../base/model';
import { workCommitIn } from '../base/work-commit';
import { gistOf, splitReplaced, withDecisions } from '../edit/decisions';
import type { FileEdit } from '../edit/edit';
import { changeFile } from '../edit/edit';
import { wordsIn } from '../edit/own-words';
import { addRow, dropRows } from '../edit/roadmap-page';
import { architectureOf, itemsIn, type KEPT_PARTS, keptIn, LONGEST_TITLE, latestLogs } from '../read/memory';
import type { CloseDraft } from './draft';
import type { Closing } from './pages';

export function architectureChange(cockpit: Cockpit, { draft }: Closing): FileEdit[] {
  if (!draft.lasting) return [];
  const { decisions, isLogged } = unlogged(cockpit, itemsIn(draft.lasting));
  const file = architectureOf(cockpit);
  return decisions.length > 0 ? changeFile(cockpit.root, file, (page) => withDecisions(page, decisions, isLogged)) : [];
}

/** The decisions that no close has kept yet. The others stand as the user has left them, if at all. */
export function unlogged(cockpit: Cockpit, items: string[]) {
  const logged = items.length > 0 ? loggedBefore(cockpit, 'lasting').map(splitReplaced) : [];
  const keyOf = ({ text, replaces = '' }: ReturnType<typeof splitReplaced>) => gistOf(text) + gistOf(replaces);
  const [keys, lines] = [new Set(logged.map(keyOf)), new Set(logged.map(({ text }) => wordsIn(text)))];
  return {
    decisions: items.filter((item) => !keys.has(keyOf(splitReplaced(item)))),
    isLogged: (words: string) => lines.has(wordsIn(words)),
  };
}

/** Tells the rows that a close wrote for findings with these titles, unless the user has added to one. */
export function isRowOf(titles: string[]): (row: Row) => boolean {
  let gists: Set<string> | undefined;
  return ({ text }) => {
    if (!/^Open finding: ["“].*["”] \([^()]*\)$/.test(text)) return false;
    gists ??= new Set(titles.map((title) => gistOf(quote(title, LONGEST_TITLE))));
    return gists.has(gistOf(text));
  };
}

/** Adds the follow-ups to the backlog, and takes out the rows that we wrote for findings that are open no more. */
export function withFollowUps(cockpit: Cockpit, { followUps, settled = [] }: CloseDraft, roadmap: string): string {
  // A slice's list of files grows from turn to turn, and a finding's line moves.
  const keyOf = (item: string) => wordsIn(item.replace(/(?<=["”] \([^,()]*)(?:,[^“"]*)?\)$/, ''));
  const known = followUps
    ? [...cockpit.roadmap.backlog.map(({ text }) => text), ...loggedBefore(cockpit, 'followUps')]
    : [];
  const listed = new Set(known.map(keyOf));
  return itemsIn(followUps)
    .filter((item) => !listed.has(keyOf(item)))
    .reduce(
      (page, item) => addRow(page, 'backlog', { cells: { title: item }, item, heading: 'Backlog' }),
      dropRows(roadmap, 'backlog', isRowOf(settled)),
    );
}

function loggedBefore(cockpit: Cockpit, part: keyof typeof KEPT_PARTS): string[] {
  return latestLogs(cockpit)
    .filter(workCommitIn)
    .flatMap((log) => keptIn(log, part));
}
