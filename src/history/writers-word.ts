import { namesIn } from '../files/json';
import { readText } from '../files/read';
import type { WritersWord } from '../model/run';
import type { RunStore } from '../runs/store';
import { type Turn, wordOverTurns } from '../verdict/report/admissions';
import { snapshotsOf } from './snapshots';
import { turnsUpTo } from './turns';

/** What the writer said over all the turns and rounds of a slice, up to this run. Nothing, where there is no run. */
export function writersWord(store: RunStore, last?: string): WritersWord {
  const runs = turnsUpTo(store, last).reverse();
  const startOf = (id?: string) => id && snapshotsOf(store, id)?.before.id;
  return wordOverTurns(
    runs.flatMap((id, at) =>
      reportsOf(store, id).map(
        // A turn on a new base mends a conflict, which the queue asked for.
        (report, round): Turn => ({ report, byUser: at > 0 && round === 0 && startOf(id) === startOf(runs[at - 1]) }),
      ),
    ),
  );
}

function reportsOf(store: RunStore, id: string): string[] {
  const rounds = namesIn(store.path(id))
    .filter((name) => /^round-\d+$/.test(name))
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  return [...rounds, '.'].map((folder) => readText(store.path(id, folder, 'report.md'))?.text ?? '');
}
