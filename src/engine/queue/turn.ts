// One turn of a slice: the tree that `implement` runs, as a child of the queue's run.

import { readRun } from '../../history/read-run';
import { messageOf } from '../../model/errors';
import type { RunRecord } from '../../model/record';
import { related } from '../../model/relation';
import type { Run } from '../../model/run';
import { finishing } from '../../runs/finishing';
import { lacksOnlyReview } from '../../verdict/queue-review';
import { resumeObstacle } from '../../verdict/resumable';
import type { Step } from '../plan/step';
import { agentFacts } from '../plan/task';
import { findStep, ownSteps, stepsIn, tasksIn, writeOf } from '../plan/walk';
import { progressOf } from '../steps/progress';
import type { Known } from '../steps/scope';
import type { Bench } from './bench';
import { inWorkspace } from './in-workspace';
import { Paused } from './limits';
import { overseerOf } from './overseer';

/** Begins the slice's next turn, or takes up one that was cut off. A turn that has its verdict is not run again. */
export async function takeTurn(bench: Bench): Promise<Run> {
  const { place, slice, notes } = bench;
  const { store, runner } = place;
  const tree = treeOf(bench);
  const { agent, brief } = writeOf(tree).task;
  const isNew = notes.next ? !notes.next.run : !slice.runId;
  const id = isNew ? undefined : (notes.next?.run ?? slice.runId);
  if (id === undefined) {
    const { asked, inCockpit: underCockpit } = bench.planned;
    const facts = { role: brief.role, relation: 'slice' as const, asked, underCockpit, continues: notes.next?.after };
    const run = bench.open({ ...facts, prompt: underCockpit ? slice.prompt : undefined, ...agentFacts(agent) });
    if (notes.next) bench.note({ next: { ...notes.next, run: run.id } });
    bench.note({ recheck: undefined });
    bench.change({ runId: run.id });
    return runTurn(bench, run, tree, {});
  }
  bench.change({ runId: id });
  const last = await readRun(place, id);
  const { round, reported } = progressOf(store, id);
  const isRechecked = reported && (notes.recheck || lacksOnlyReview(last));
  if (!cutOff(last) && !isRechecked) return last;
  const review = related(last, 'review').at(-1);
  const reviewed =
    !isRechecked && reported && review && review.startedAt >= reported.at && !review.stale && !cutOff(review);
  const before = store.read(id);
  const reopened = { endedAt: undefined, outcome: 'running' as const, failure: undefined, runner };
  const run = store.update(id, { ...reopened, ...(!reported && agentFacts(agent)) });
  bench.note({ recheck: undefined });
  // It keeps its backend, by which the writer tells whether the agent session is its own.
  return runTurn(bench, { ...run, backend: before.backend }, tree, { round, resumed: { reported, reviewed } });
}

/** The run, or the review or judge under it, that ended for a cause other than the work. */
export function cutOff(run: Run): Run | undefined {
  if (run.outcome !== 'reported') return run.outcome === 'no-verdict' && run.relation === 'slice' ? undefined : run;
  if (run.relation !== 'review' && run.verdict?.decision !== 'DONE') return undefined;
  const last = related(run, 'review', 'judge').at(-1);
  // A judge that failed leaves the findings open, and only one that is held up is waited for.
  const counts =
    last?.relation === 'review' || ['usage-limit', 'interrupted', 'cancelled'].includes(last?.outcome ?? '');
  return last && counts ? cutOff(last) : undefined;
}

async function runTurn(bench: Bench, run: RunRecord, tree: Step, known: Omit<Known, 'checks'>): Promise<Run> {
  const { place } = bench;
  const { reported, reviewed } = known.resumed ?? {};
  const paid = new Set([reported && 'write', reviewed && 'review-due']);
  const overseer = overseerOf(bench, tree, ({ kind }) => paid.delete(kind));
  await finishing(place.store, run.id, () =>
    bench.shop.scope.runTree({ ...place, overseer }, run, tree, { checks: [], ...known }).catch((error: unknown) => {
      if (!(error instanceof Paused)) throw error;
      place.store.update(run.id, { outcome: 'interrupted', failure: { message: messageOf(error) } });
    }),
  );
  return readRun(place, run.id);
}

/** The planned tree, in the slice's checkout, with all that the slice has been told since. */
export function treeOf({ planned, workspace, slice, notes, place }: Bench): Step {
  const { told, next } = notes;
  const tree = inWorkspace(planned.step, workspace, slice.base ?? 'HEAD');
  const write = writeOf(tree);
  const due = findStep(ownSteps(tree), 'review-due');
  const { bounds } = write.task.brief;
  if (told && bounds) {
    const { later, allow, commands, tests, ...prompt } = told;
    const experiments = findStep(ownSteps(tree), 'experiments');
    if (experiments && tests) experiments.tests = tests;
    // The reviewer judges the work by what was asked in the end.
    for (const { brief } of stepsIn(tree).flatMap(tasksIn)) Object.assign(brief, { later }, prompt.prompt && prompt);
    write.accepted = allow;
    if (due) due.accepted = allow;
    // An empty list is the whole project, which a path must not narrow.
    if (bounds.allow.length > 0) bounds.allow = [...new Set([...bounds.allow, ...allow])];
    bounds.commands = [...new Set([...bounds.commands, ...commands])];
  }
  // Even with no round, a writer goes on once its packages are installed.
  const withNoRound: Step = { kind: 'rounds', most: 0, step: tree.kind === 'rounds' ? tree.step : tree };
  const whole = tree.kind === 'rounds' ? tree : withNoRound;
  if (!next) return whole;
  const earlier = place.store.tryRead(next.after);
  const goesOn = earlier?.backend === write.task.agent.backend && !resumeObstacle(earlier) && earlier.sessionId;
  write.task = { ...write.task, turn: next.turn, resume: goesOn ? { sessionId: goesOn, cutShort: false } : undefined };
  write.continues = next.measureFrom;
  if (due) due.follows = next.review;
  // Work that did not fit the branch gets one round, and no more.
  return next.measureFrom !== next.after ? withNoRound : whole;
}
