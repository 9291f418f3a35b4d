import { CUMULATIVE } from '../backends/usage';
import { findingsOf } from '../history/findings';
import { fixedRef, keyOf } from '../history/trails';
import type { Usage } from '../model/agent';
import type { FindingState } from '../model/finding';
import type { RunRecord } from '../model/record';
import type { RunFinding } from '../model/run';
import type { Project } from '../runs/project';
import type { RunStore } from '../runs/store';

export interface Scorecard {
  version: 1;
  /** The start of the oldest run that is still kept. */
  since?: string;
  /** By id, so that the order suggests no ranking. */
  backends: BackendScore[];
}

export interface BackendScore {
  backend: string;
  /** Finished runs, with judges, audits, replies and the stages of a loop each counted as one. */
  runs: number;
  reported: number;
  milliseconds: Measure;
  inputTokens: Measure;
  outputTokens: Measure;
  costUsd: Measure;
  findings: Record<FindingState | 'raised' | 'reproduced', number>;
  /** Accepted, of those accepted or dismissed. Null when the user has done neither. */
  acceptedShare: number | null;
}

/** A total and how many runs it covers. Null when no run reported it, which is not the same as zero. */
export type Measure = { total: number; runs: number } | null;

/** How each backend has done in this working tree. It informs; nothing routes by it. */
export function scorecard({ store }: Pick<Project, 'store'>): Scorecard {
  const records = store
    .ids()
    .flatMap((id) => store.family(id))
    .flatMap((id) => store.tryRead(id) ?? [])
    .sort((a, b) => a.startedAt.localeCompare(b.startedAt));
  const byId = new Map(records.map((record) => [record.id, record]));
  // The user rules on a group's merged findings, so its reviewers' own lists would count them twice.
  const isMerged = (run: RunRecord) => run.relation === 'opinion';
  const finished = records.filter(({ endedAt, keptFrom }) => endedAt && !keptFrom);
  const findings = finalFindings(
    store,
    finished.filter((run) => !run.replyTo && !isMerged(run)),
  );
  const ownTime = (run: RunRecord) =>
    timeWithout(
      run,
      store.childIds(run.id).flatMap((id) => byId.get(id) ?? []),
    );

  const backends = [...new Set(finished.flatMap(({ backend }) => backend ?? []))].sort().map((backend) => {
    const runs = finished.filter((run) => run.backend === backend);
    return {
      backend,
      runs: runs.length,
      reported: runs.filter(({ outcome }) => outcome === 'reported').length,
      // An interrupted run ends when somebody notices, which can be days later.
      milliseconds: measure(runs.filter(({ outcome }) => outcome !== 'interrupted').map(ownTime)),
      inputTokens: usage(runs, 'inputTokens'),
      outputTokens: usage(runs, 'outputTokens'),
      costUsd: usage(runs, 'costUsd'),
      ...tally(findings.filter(({ raisedBy }) => raisedBy.includes(backend))),
    };
  });
  return { version: 1, since: finished[0]?.startedAt, backends };
}

/** A finding counts once, however many reviews have carried it, and one that was fixed counts as accepted. */
function finalFindings(store: RunStore, reviews: RunRecord[]): RunFinding[] {
  const carried = new Set(
    reviews.flatMap(({ findings }) => findings.flatMap(({ earlier }) => (earlier ? keyOf(earlier) : []))),
  );
  const fixed = new Set(
    reviews.flatMap((review) => (review.gone ?? []).map((gone) => keyOf(fixedRef(store, review, gone)))),
  );
  return reviews.flatMap((review) =>
    findingsOf(store, review)
      .filter(({ id }) => !carried.has(keyOf({ run: review.id, findingId: id })))
      .map((finding) =>
        fixed.has(keyOf({ run: review.id, findingId: finding.id })) ? { ...finding, state: 'accepted' } : finding,
      ),
  );
}

/** A run stays open while its judge or its audit works, and that time is theirs. */
function timeWithout(run: RunRecord, children: RunRecord[]): number {
  const end = Date.parse(run.endedAt ?? run.startedAt);
  const until = ({ startedAt, endedAt = startedAt }: RunRecord) =>
    Math.max(0, Math.min(Date.parse(endedAt), end) - Date.parse(startedAt));
  const theirs = children.filter(({ backend }) => backend !== null).map(until);
  return Math.max(0, until(run) - (measure(theirs)?.total ?? 0));
}

function usage(oldestFirst: RunRecord[], field: keyof Usage): Measure {
  const counted = new Map<string, number>();
  return measure(
    oldestFirst.flatMap(({ backend, sessionId, usage }) => {
      const amount = usage?.[field];
      if (typeof amount !== 'number') return [];
      if (!sessionId || !CUMULATIVE[backend ?? '']?.includes(field)) return amount;
      const before = counted.get(sessionId) ?? 0;
      counted.set(sessionId, amount);
      // A smaller figure is a count that started again.
      return amount >= before ? amount - before : amount;
    }),
  );
}

function measure(amounts: number[]): Measure {
  return amounts.length > 0 ? { total: amounts.reduce((sum, amount) => sum + amount), runs: amounts.length } : null;
}

function tally(raised: RunFinding[]): Pick<BackendScore, 'findings' | 'acceptedShare'> {
  const reproduced = raised.filter(({ proof }) => proof === 'reproduced').length;
  const findings = { raised: raised.length, reproduced, accepted: 0, dismissed: 0, deferred: 0, open: 0 };
  for (const { state } of raised) findings[state]++;
  const decided = findings.accepted + findings.dismissed;
  return { findings, acceptedShare: decided > 0 ? findings.accepted / decided : null };
}
