import type { Dismissal } from '../model/finding';
import type { RunRecord } from '../model/record';
import type { RunFinding } from '../model/run';
import type { Subject } from '../model/subject';
import { readDismissals } from '../runs/dismissals';
import { readNotes } from '../runs/notes';
import type { RunStore } from '../runs/store';
import { dismissalFor } from '../verdict/memory/dismissals';

/** A run's findings with what has been said of them since: rulings, the user's marks, and remembered dismissals. */
export function findingsOf(store: RunStore, { id, findings }: RunRecord): RunFinding[] {
  if (findings.length === 0) return [];
  const { marks, rulings } = readNotes(store, id);
  const dismissals = readDismissals(store);
  return findings.map((finding) => {
    const mark = marks.find(({ findingId }) => findingId === finding.id);
    const remembered = mark ? undefined : dismissalFor(finding, dismissals);
    const ruled = rulings.find(({ findingId }) => findingId === finding.id);
    return {
      ...finding,
      state: mark?.state ?? (remembered ? 'dismissed' : 'open'),
      stateReason: mark?.reason ?? remembered?.reason,
      dismissalId: mark?.dismissalId ?? remembered?.id,
      ruling: ruled?.ruling,
      judgement: ruled && {
        by: ruled.by,
        byAuthor: ruled.byAuthor,
        reason: ruled.reason,
        evidence: ruled.evidence,
        unsupported: ruled.unsupported,
      },
    };
  });
}

const MOST_DISMISSALS_SENT = 50;

export function dismissalsFor(store: RunStore, { files }: Subject): Dismissal[] {
  const reviewed = new Set(files.map(({ path }) => path));
  const all = readDismissals(store);
  const near = all.filter(({ file }) => file === undefined || reviewed.has(file));
  return [...all.filter((each) => !near.includes(each)), ...near].slice(-MOST_DISMISSALS_SENT);
}
