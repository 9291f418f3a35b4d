import { namesIn } from '../files/json';
import { readText } from '../files/read';
import type { WritersWord } from '../model/run';
import type { RunStore } from '../runs/store';
import { type Turn, wordOverTurns } from '../verdict/report/admissions';
import { parseReport, type Report } from '../verdict/report/parse';
import { turnsUpTo } from './turns';

/** What the writer said over all the turns and rounds of a slice, up to this run. Nothing, where there is no run. */
export function writersWord(store: RunStore, last?: string): WritersWord {
  return wordOverTurns(turnsOf(store, last));
}

/** The subject that the writer last proposed for the slice's commit. */
export function proposedSubject(store: RunStore, last?: string): string | undefined {
  return turnsOf(store, last)
    .flatMap(({ report, refits }) => (refits ? [] : (parseReport(report).commitSubject ?? [])))
    .at(-1);
}

function turnsOf(store: RunStore, last?: string): Turn[] {
  return turnsUpTo(store, last)
    .reverse()
    .flatMap((id, at) => {
      const refits = store.tryRead(id)?.refits;
      return reportsOf(store, id).map((report, round) => ({
        report,
        refits,
        byUser: at > 0 && round === 0 && !refits,
      }));
    });
}

function reportsOf(store: RunStore, id: string): string[] {
  const rounds = namesIn(store.path(id))
    .filter((name) => /^round-\d+$/.test(name))
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  return [...rounds, '.'].map((folder) => readText(store.path(id, folder, 'report.md'))?.text ?? '');
}

/** What stands of the writer's choices. A report speaks for the whole slice, so the last one with such a list decides. */
export function standingWord(store: RunStore, last: string): Record<'decisions' | 'assumed' | 'lasting', string[]> {
  const reports = turnsOf(store, last).map(({ report, refits }) => ({ ...parseReport(report), refits }));
  const latest = (name: Report['listed'][number], of: (report: Report) => string[] | undefined) => {
    const deciding = reports.findLast((each) => of(each)?.length || (!each.refits && each.listed.includes(name)));
    return (deciding && of(deciding)) ?? [];
  };
  return {
    decisions: latest('decisions', ({ account }) => account?.decisions),
    assumed: latest('assumptions', ({ account }) => account?.assumptions),
    lasting: latest('lasting', ({ lasting }) => lasting),
  };
}
