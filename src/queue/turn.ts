// One turn of a slice: its attempt, in its workspace, as a child of the queue's run.

import { backendById } from '../backends';
import { bullets, paragraphs, quoted } from '../brief/markdown';
import { runTree } from '../engine/interpret';
import { type Attempt, inCheckout, withTold, withTurn } from '../engine/plan/attempt';
import { withMemory } from '../engine/plan/memory';
import { agentFacts } from '../engine/plan/task';
import { progressOf } from '../engine/steps/progress';
import type { Away, Known } from '../engine/steps/scope';
import { fillTemplate } from '../files/shipped';
import { readRun } from '../history/read-run';
import { turnsUpTo } from '../history/turns';
import { proposedSubject } from '../history/writers-word';
import { messageOf } from '../model/errors';
import type { RunRecord } from '../model/record';
import { related } from '../model/relation';
import type { Run } from '../model/run';
import { installsAnything } from '../model/site';
import { finishing } from '../runs/finishing';
import { lacksOnlyReview } from '../verdict/queue-review';
import { resumeObstacle } from '../verdict/resumable';
import type { Bench } from './bench';
import { Paused } from './limits';
import { memoryNow } from './memory';
import type { Notes } from './notes';

const SUBJECTS_SHOWN = 6;

/** Begins the slice's next turn, or takes up one that was cut off. A turn that has its verdict is not run again. */
export async function takeTurn(bench: Bench): Promise<Run> {
  const { place, slice, notes } = bench;
  const { store, runner } = place;
  const attempt = await attemptNow(bench);
  const { agent, brief } = attempt.task;
  const writer = attempt.byUser ? {} : agentFacts(agent);
  const id = notes.next ? notes.next.run : slice.runId;
  if (id === undefined) {
    const { asked, inCockpit: underCockpit } = bench.planned;
    const facts = { role: brief.role, relation: 'slice' as const, asked, underCockpit, continues: notes.next?.after };
    const refits = (notes.next && onlyRefits(notes.next)) || undefined;
    const run = bench.open({ ...facts, refits, prompt: underCockpit ? slice.prompt : undefined, ...writer });
    bench.note({ recheck: undefined, next: notes.next && { ...notes.next, run: run.id } });
    bench.change({ runId: run.id });
    return runTurn(bench, run, attempt, {});
  }
  bench.change({ runId: id });
  const last = await readRun(place, id);
  const { round, reported } = progressOf(store, id);
  const isRechecked = (reported || attempt.byUser) && (notes.recheck || lacksOnlyReview(last));
  if (!cutOff(last) && !isRechecked) return last;
  const review = related(last, 'review').at(-1);
  const reviewed =
    !isRechecked && reported && review && review.startedAt >= reported.at && !review.stale && !cutOff(review);
  const before = store.read(id);
  const reopened = { endedAt: undefined, outcome: 'running' as const, failure: undefined, runner };
  const run = store.update(id, { ...reopened, ...(!reported && writer) });
  bench.note({ recheck: undefined });
  // It keeps its backend, by which the writer tells whether the agent session is its own.
  return runTurn(bench, { ...run, backend: before.backend }, attempt, { round, resumed: { reported, reviewed } });
}

/** The run, or the review or judge under it, that ended for a cause other than the work. */
export function cutOff(run: Run): Run | undefined {
  if (run.outcome !== 'reported') return run.outcome === 'no-verdict' && run.relation === 'slice' ? undefined : run;
  if (run.relation !== 'review' && run.verdict?.decision !== 'DONE') return undefined;
  const last = related(run, 'review', 'judge').at(-1);
  // A judge that failed leaves the findings open, and only one that is held up is waited for.
  const counts =
    last?.relation === 'review' ||
    last?.failure?.passing ||
    ['usage-limit', 'interrupted', 'cancelled'].includes(last?.outcome ?? '');
  return last && counts ? cutOff(last) : undefined;
}

async function runTurn(bench: Bench, run: RunRecord, attempt: Attempt, known: Omit<Known, 'checks'>): Promise<Run> {
  const { place } = bench;
  await finishing(place.store, run.id, () =>
    runTree({ ...place, away: awayAt(bench) }, run, attempt, { checks: [], ...known }).catch((error: unknown) => {
      if (!(error instanceof Paused)) throw error;
      place.store.update(run.id, { outcome: 'interrupted', failure: { message: messageOf(error) } });
    }),
  );
  return readRun(place, run.id);
}

function awayAt(bench: Bench): Away {
  return {
    base: bench.base,
    conflicts: bench.notes.conflicts,
    given: bench.sitting.given,
    spare: () => bench.spare(),
    spent: (run) => bench.count(run),
    async entering(stage, backend) {
      // An agent takes minutes, in which another slice can use it.
      if (stage !== 'gates') await bench.leaveSpare();
      if (backend) await bench.waitFor(backend);
      bench.change({ stage, reason: 'It is under way.' });
    },
  };
}

/** The planned attempt, in the slice's workspace, with all that the slice has been told since. */
async function attemptNow(bench: Bench): Promise<Attempt> {
  const { planned, workspace, notes, sitting } = bench;
  const { told, next } = notes;
  const current = withMemory(planned.attempt, await memoryNow(bench));
  const moved = withTold(inCheckout(current, workspace.checkout, workspace.site.folder), told);
  const { task, gates, followUp } = moved;
  const { subjects } = await sitting.style();
  const subject = next && proposedSubject(bench.place.store, next.after);
  const where = [
    ...task.brief.where,
    fillTemplate(`brief/${installsAnything(workspace.site) ? 'packages' : 'no-packages'}.md`).trim(),
    fillTemplate('brief/commit.md', { subjects: quoted(bullets(subjects.slice(0, SUBJECTS_SHOWN))) }).trim(),
    ...(subject
      ? [paragraphs('Keep the subject that you gave before, unless it is no longer true:', quoted(subject))]
      : []),
  ];
  const attempt = {
    ...moved,
    task: { ...task, brief: { ...task.brief, where } },
    // They run the writer's code whatever their scripts say, and `gates-intact` tells when one was changed.
    gates: { ...gates, approved: {} },
    followUp: followUp && { ...followUp, target: { kind: 'since' as const, rev: bench.base } },
  };
  if (!next) return attempt;
  const sessionId = sessionToGoOn(bench, next.after);
  const later = { ...attempt.task, turn: next.turn, resume: sessionId ? { sessionId, cutShort: false } : undefined };
  // Work that did not fit the branch gets one turn, and no more.
  const rounds = onlyRefits(next) ? 0 : attempt.rounds;
  return { ...withTurn(attempt, later, next.measureFrom, next.review), rounds, byUser: next.byUser };
}

const onlyRefits = ({ measureFrom, after, said }: NonNullable<Notes['next']>) => measureFrom !== after && !said;

/** The writer's own session, if it can go on in this workspace. */
function sessionToGoOn({ place, writer }: Bench, after: string): string | undefined {
  const turns = turnsUpTo(place.store, after).map((id) => place.store.tryRead(id));
  const last = turns.find((turn) => turn?.backend);
  if (last?.backend !== writer.backend || resumeObstacle(last)) return undefined;
  return last.checkout === place.root || backendById(writer.backend).resumesElsewhere ? last.sessionId : undefined;
}
