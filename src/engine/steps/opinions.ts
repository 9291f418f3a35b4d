// Several reviewers on one snapshot, and their joint result.

import type { BriefRequest } from '../../brief/request';
import type { Finding } from '../../model/finding';
import type { Conclusion, RunFacts, RunRecord } from '../../model/record';
import { withFacts } from '../../model/record';
import { copyInto } from '../../runs/frozen-folder';
import { jointRecheck } from '../../verdict/memory/carry';
import { mergeFindings } from '../../verdict/memory/merge';
import { pairUp } from '../../verdict/memory/pair';
import { abortFacts, type Execution } from '../agent/execution';
import { SEEN } from '../agent/frozen-change';
import type { Task } from '../plan/task';
import { earlierOf, withEarlier } from './recheck';
import type { StepScope } from './scope';

export async function readSideBySide(scope: StepScope, tasks: Task[], completes?: string): Promise<RunFacts> {
  // The group as a whole repeats an earlier review, and knows who wrote the work.
  const alone = { earlier: undefined, author: undefined };
  const reviewers = await Promise.all(
    tasks.map((task) =>
      task.keptFrom
        ? keptOpinion(scope, task.keptFrom)
        : scope.runChild({ relation: 'opinion', asked: scope.run.asked }, { kind: 'read', tasks: [task] }, alone),
    ),
  );
  const failure = { message: reviewers.map((reviewer) => reviewer.failure?.message).join(' ') };
  const someReported = reviewers.some(({ outcome }) => outcome === 'reported');
  const conclusion: Conclusion = scope.signal.aborted
    ? abortFacts(scope)
    : someReported
      ? { outcome: 'reported' }
      : { outcome: 'failed', failure };
  const facts = await jointFacts(scope, { ...scope.run, ...conclusion }, reviewers, tasks[0]?.brief, completes);
  const before = completes === undefined ? undefined : scope.store.tryRead(completes);
  return before ? { ...facts, findings: linkedTo(before, facts.findings ?? []) } : facts;
}

function keptOpinion({ store, run, id: job }: StepScope, from: string): RunRecord {
  const kept = store.read(from);
  const id = store.reserve(run.id);
  for (const name of ['brief.md', 'report.md', SEEN]) copyInto(store.path(from, name), store.path(id, name));
  return store.write(withFacts(kept, { id, job, relation: 'opinion', frozenIn: run.frozenIn, keptFrom: from }));
}

/** What the user has said of the findings so far stays with them, though their numbers change. */
function linkedTo(group: RunRecord, findings: Finding[]): Finding[] {
  const voices = ({ opinions, title, raisedBy }: Finding) =>
    (opinions ?? [{ title, by: raisedBy[0] }]).map(({ by, title }) => `${by}\n${title}`);
  const pairs = pairUp(findings, group.findings, (now, before) =>
    now.file === before.file && voices(now).some((voice) => voices(before).includes(voice))
      ? 1 + Number(now.line === before.line)
      : 0,
  );
  return findings.map((finding) => {
    const same = pairs.get(finding);
    return same ? { ...finding, earlier: { run: group.id, findingId: same.id } } : finding;
  });
}

/** What a group's record says, from those of its reviewers. */
async function jointFacts(
  project: Execution,
  group: RunRecord,
  reviewers: RunRecord[],
  brief?: BriefRequest,
  completes?: string,
): Promise<RunFacts> {
  const facts = {
    outcome: group.outcome,
    failure: group.failure,
    question: reviewers.find(({ question }) => question)?.question,
    findings: mergeFindings(reviewers.map(({ findings }) => findings)),
    changedFiles: [...new Set(reviewers.flatMap(({ changedFiles }) => changedFiles))],
    checks: [],
  };
  const all = await earlierOf(project, group, brief);
  // What the run that it completes has raised is in the opinions that it keeps, and is no earlier finding.
  const earlier =
    completes === undefined
      ? all
      : all?.filter(
          ({ asked, trail }) => asked || trail.fixed || !trail.sightings.some(({ review }) => review.id === completes),
        );
  if (!earlier || (earlier.length === 0 && !group.follows)) return facts;
  const answerTo = (id: string, finding: Finding) => jointRecheck(id, finding, reviewers);
  return { ...facts, ...(await withEarlier(project, withFacts(group, facts), earlier, answerTo)) };
}
