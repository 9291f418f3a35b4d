import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CHECK, needsMoreWork } from '../../evidence/checks';
import { asksForTests } from '../../evidence/experiments/lines';
import { namesIn } from '../../files/json';
import { fillTemplate } from '../../files/shipped';
import { readRun } from '../../history/read-run';
import { turnsUpTo } from '../../history/turns';
import type { Usage } from '../../model/agent';
import type { RunRecord } from '../../model/record';
import type { Run } from '../../model/run';
import { copyInto, frozenFolder } from '../../runs/frozen-folder';
import { isDisputed } from '../../verdict/finding-advice';
import { resumeObstacle } from '../../verdict/resumable';
import type { Attempt } from '../plan/attempt';
import { objectionsOf, turnAfter } from '../plan/turn';
import { progressOf, saveProgress } from '../steps/progress';
import type { Known, Result, StepScope } from '../steps/scope';

/** A writer that asks for other packages in every turn is getting nowhere. */
const MOST_INSTALLS_HEARD = 3;

/** Hands a writer its failures until none is left, the rounds are spent, or something needs the user. */
export async function inRounds(
  scope: StepScope,
  { rounds: most = 0, byUser }: Attempt,
  runRound: (mayHandLinesBack: boolean, round?: Known['round']) => Promise<Result>,
): Promise<Result> {
  const { store } = scope;
  const { id } = scope.run;
  let hasHeardLines = false;
  let result = await runRound(!byUser && (scope.run.rounds?.used ?? 0) < most);
  if (byUser) return result;
  if (scope.known.resumed && !scope.known.resumed.reported)
    store.update(id, { usage: together(scope.run.usage, store.read(id).usage) });
  // A run that is taken up again has the rounds that it had left.
  for (let used = scope.run.rounds?.used ?? 0; ; ) {
    const run = { ...store.read(id), checks: result.checks ?? [] };
    const reviewed = store.related(run, 'review').at(-1);
    const review = reviewed && (await readRun(scope, reviewed.id));
    const stop = (stopped?: string) => {
      if (used > 0 || stopped) store.update(id, { rounds: { used, stopped } });
      return result;
    };
    if (result.conclusion?.outcome !== 'reported' || scope.signal.aborted) return stop();
    const installed = packagesToGoOnWith(scope, run);
    if (!installed) {
      if (run.verdict?.decision !== 'DONE' || most === 0) return stop();
      if (review?.findings.some(isDisputed)) return stop('a finding is disputed');
      if (!hasFailed(run, review)) return stop();
      if (review && hitLimit(review)) return stop('a reviewer hit a usage limit or an outage');
      if (used >= most) return stop('no round is left');
      used++;
    }

    scope.log.step(
      id,
      installed
        ? 'The writer goes on with its new packages'
        : `Round ${used} of ${most}: sending the failures back to the writer`,
    );
    const turn = turnAfter(store, run, review);
    if (installed) turn.news.unshift(fillTemplate('brief/installed.md', { packages: installed }).trim());
    const resume = run.sessionId && !resumeObstacle(run) ? { sessionId: run.sessionId, cutShort: false } : undefined;
    const gates = setAside(scope, run, reviewed);
    // The gates' results stand until they run again, which a round that stops early never does.
    store.update(id, { outcome: 'running', rounds: used > 0 ? { used } : undefined, gates });
    const objected = review && objectionsOf(review).length > 0;
    const round = {
      task: { turn, resume },
      review: objected ? review.id : undefined,
      afterInstall: Boolean(installed),
    };
    if (scope.away) saveProgress(store, id, { round, reported: undefined });
    const owesTest = run.checks.some(asksForTests);
    const heardLines = run.checks.some(({ once }) => once);
    hasHeardLines ||= heardLines;
    const { idle, ...next } = await runRound(used < most && !hasHeardLines, { ...round, owesTest, heardLines });
    store.update(id, { usage: together(run.usage, store.read(id).usage) });
    if (idle) {
      // Whatever it says now, the work is what failed before.
      store.update(id, { rounds: { used, stopped: 'the last round changed nothing' } });
      return result;
    }
    result = next;
  }
}

/** A writer that stopped for want of a package, or could not run its code without it, has not failed. */
function packagesToGoOnWith({ store }: StepScope, { id, checks, verdict }: RunRecord): string | undefined {
  const installed = checks.find(({ name, result }) => name === CHECK.packages && result === 'passed')?.detail;
  const isRed = checks.some(({ name, result }) => name === CHECK.gate && result === 'failed');
  const isUndone = checks.some(({ name, result }) => name === CHECK.requirements && result === 'failed');
  if (!installed) return undefined;
  const heard = turnsUpTo(store, id).flatMap((turn) => progressOf(store, turn).installsHeard ?? []);
  if (heard.includes(installed) || heard.length >= MOST_INSTALLS_HEARD) return undefined;
  saveProgress(store, id, { installsHeard: [...(progressOf(store, id).installsHeard ?? []), installed] });
  return verdict?.decision === 'BLOCKED' || isRed || isUndone ? installed : undefined;
}

/** Whether another turn of the writer's could mend it. */
export function hasFailed({ checks }: Pick<RunRecord, 'checks'>, review?: Run): boolean {
  return checks.some(needsMoreWork) || (review?.recommendation === 'fix' && objectionsOf(review).length > 0);
}

/** In the review itself, in one of its opinions, or in its judge. */
function hitLimit({ outcome, failure, children }: Run): boolean {
  return outcome === 'usage-limit' || Boolean(failure?.passing) || children.some(hitLimit);
}

/** The next round uses the same names, so this one's files move. Answers with its gates, whose logs have moved too. */
function setAside(scope: StepScope, { id, gates }: RunRecord, review?: RunRecord): RunRecord['gates'] {
  const { store } = scope;
  const kept = store.path(id, `round-${namesIn(store.path(id)).filter((name) => name.startsWith('round-')).length}`);
  mkdirSync(kept, { recursive: true, mode: 0o700 });
  for (const name of ['brief.md', 'report.md']) copyInto(store.path(id, name), join(kept, name));
  if (review?.frozenIn === id) {
    copyInto(frozenFolder(scope, id), frozenFolder(scope, review.id));
    for (const member of store.family(review.id))
      if (store.read(member).frozenIn === id) store.update(member, { frozenIn: review.id });
  }
  for (const name of namesIn(frozenFolder(scope, id)).filter((each) => each !== 'images'))
    rmSync(join(frozenFolder(scope, id), name), { recursive: true });
  return gates?.map((gate, at) => {
    if (!gate.logPath || !existsSync(gate.logPath)) return gate;
    const logPath = join(kept, `gate-${at + 1}.log`);
    renameSync(gate.logPath, logPath);
    return { ...gate, logPath };
  });
}

function together(earlier?: Usage, later?: Usage): Usage | undefined {
  if (!earlier || !later) return earlier ?? later;
  const sum = { ...later };
  for (const key of Object.keys(earlier) as (keyof Usage)[]) sum[key] = (earlier[key] ?? 0) + (later[key] ?? 0);
  return sum;
}
