import type { Cockpit, Row } from '../base/model';
import { isOpen, stemOf } from '../base/names';
import { isRowOfSlice, overtakenStarter, queueOf } from '../base/queue';
import type { RoadmapPart } from '../read/roadmap';
import { OWN_CELL } from './own-words';
import type { NewRow } from './roadmap-page';
import { addRow, dropRows, rowsIn, sortRows, updateRow } from './roadmap-page';

const HEADINGS = { next: 'Now — Next 3 to ship', queue: 'Queue after Next 3' };

/** The roadmap with the first three slices under Next and the rest under Queue. Rows about anything else stay. */
export function listQueue(before: string, cockpit: Cockpit): string {
  const queue = queueOf(cockpit);
  const starter = overtakenStarter(cockpit);
  const closed = cockpit.prompts.filter((prompt) => prompt === starter || /^(?:shipped|archived)$/.test(prompt.status));
  const finished = new Set(closed.map(({ file }) => stemOf(file)));
  for (const { file } of cockpit.prompts.filter((prompt) => isOpen(prompt) && prompt !== starter))
    finished.delete(stemOf(file));
  const byStem = new Map(queue.map(({ prompt }, at) => [stemOf(prompt.file), at] as const).reverse());
  const rankOf = (row: Row) => {
    if (row.done) return -1;
    return row.prompt
      ? (byStem.get(stemOf(row.prompt.text)) ?? -1)
      : queue.findIndex((slice) => isRowOfSlice(row, slice));
  };
  const rowsOf = (text: string, parts: RoadmapPart[]) =>
    parts.flatMap((part) => rowsIn(text, part)).map((each) => ({ ...each, rank: rankOf(each.row) }));
  const earlier = rowsOf(before, ['next', 'queue']);
  const elsewhere = new Set(rowsOf(before, ['inFlight', 'blocked', 'backlog']).map(({ rank }) => rank));

  return (['next', 'queue'] as const).reduce((start, part) => {
    const belongs = (rank: number) => rank < 3 === (part === 'next');
    const seen = new Set<string>();
    const listed = new Set<number>();
    let text = dropRows(start, part, (row) => {
      const rank = rankOf(row);
      if (rank < 0) return !row.done && finished.has(stemOf(row.prompt?.text ?? ''));
      // Two rows may name one prompt, but a merge can leave the same row twice.
      const detail = row.detail.split(' · ').filter((cell) => !OWN_CELL.test(cell));
      const said = `${rank} ${row.text} ${detail}`;
      if (!belongs(rank) || seen.has(said)) return true;
      seen.add(said);
      listed.add(rank);
      return false;
    });
    const added: NewRow[] = [];
    for (const [rank, slice] of queue.entries()) {
      if (!belongs(rank)) continue;
      const cells = { prompt: `\`${slice.prompt.file}\``, status: slice.prompt.status.replace('-', ' ') };
      if (listed.has(rank)) {
        const isBehind = (row: Row) => rankOf(row) === rank && !row.prompt && OWN_CELL.test(row.status ?? '');
        if (part === 'next') text = updateRow(text, part, isBehind, cells) ?? text;
      } else if (part === 'next' || !elsewhere.has(rank)) {
        const title = wordsFor(
          slice.prompt,
          earlier.filter((each) => each.rank === rank).flatMap(({ cells }) => cells),
        );
        const item = `${title} (${cells.prompt})`;
        added.push({ cells: { ...cells, title }, item, heading: HEADINGS[part] });
      }
    }
    // Each of the first few may take a placeholder's place.
    for (const [at, row] of added.slice(0, 4).entries()) text = addRow(text, part, row, at === 3 ? added.slice(4) : []);
    const ranks = rowsOf(text, [part]).flatMap(({ rank }) => (rank < 0 ? [] : rank));
    const untouched = text === start && ranks.every((rank, at) => rank >= (ranks[at - 1] ?? 0));
    return untouched ? text : sortRows(text, part, (row) => (rankOf(row) < 0 ? queue.length : rankOf(row)));
  }, before);
}

/** What a person wrote in a slice's row goes with it to another section. */
export function wordsFor(prompt: { file: string; title: string }, cells: string[]): string {
  const path = `\`${prompt.file}\``;
  const own = cells.map((cell) => (cell === path ? '' : cell.replace(` (${path})`, '').trim()));
  return [...new Set(own.filter((cell) => !OWN_CELL.test(cell)))].join(' — ') || prompt.title;
}
