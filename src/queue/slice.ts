// A slice, from its workspace to the branch. Whatever is not `ship` is parked, with its work.

import { hasFailed } from '../engine/attempt/rounds';
import { turnAfter } from '../engine/plan/turn';
import { CHECK } from '../evidence/checks';
import { openChecks } from '../evidence/experiments/asks';
import { hiddenIn } from '../evidence/ignored-files';
import { stackOf } from '../files/stack';
import { CockpitError, messageOf } from '../model/errors';
import type { QueuedSlice } from '../model/queue';
import { related } from '../model/relation';
import type { Run } from '../model/run';
import { oneLine } from '../model/text';
import { unreviewedIn } from '../verdict/coverage/review';
import { isUnreviewed } from '../verdict/queue-review';
import { keyOf, stopKeeping } from '../workspace/pool';
import type { Bench } from './bench';
import { earn } from './earn';
import { joinBranch } from './join';
import { isHeldUp } from './limits';
import { openWorkspace } from './open';
import { cutOff, takeTurn } from './turn';

const LONGEST_QUESTION = 4000;
const TO_INSTALL =
  'Approve the install in the project profile, or add a set-up command there. Then run the queue again. To test the slice with the packages that you have now, allow those paths instead.';

/** Why a slice is parked. With a `cause`, that lies outside its work, and the same cause twice stops the queue. */
interface Parking extends Pick<QueuedSlice, 'reason' | 'question' | 'paused' | 'toAllow'> {
  cause?: string;
}

export async function buildSlice(bench: Bench): Promise<void> {
  const { sitting, slice } = bench;
  const began = Date.now();
  const fresh = {
    question: undefined,
    toAllow: undefined,
    paused: undefined,
    dropped: undefined,
    endedAt: undefined,
  };
  const startedAt = slice.startedAt ?? new Date(began).toISOString();
  bench.change({ ...fresh, stage: 'setting-up', result: 'not-started', reason: 'It is under way.', startedAt });
  const parking = await build(bench).catch((error: unknown): Parking => {
    if (!(error instanceof CockpitError)) console.error(stackOf(error));
    const reason = messageOf(error);
    return { reason, paused: true, cause: bench.place.signal.aborted ? undefined : causeIn(reason) };
  });
  const worked = Math.max(0, Date.now() - began - bench.waited);
  bench.change({ endedAt: new Date().toISOString(), milliseconds: (slice.milliseconds ?? 0) + worked });
  if (parking) {
    const { cause, ...parked } = parking;
    const hasWork = bench.slice.runId !== undefined;
    const kept = { ...parked, ...(!hasWork && { checkout: undefined }) };
    bench.change({ ...kept, stage: 'done', result: 'parked' });
  }
  await bench.leaveSpare();
  if (!bench.slice.checkout) stopKeeping(sitting.scope, sitting.scope.id, (key) => key === keyOf(slice.prompt));
  bench.say(parking ? `parked. ${oneLine(parking.reason, 300)}` : 'shipped');
  sitting.allowance.ended(parking?.cause === undefined ? undefined : { cause: parking.cause, message: parking.reason });
}

async function build(bench: Bench): Promise<Parking | undefined> {
  const { sitting, place, planned } = bench;
  await openWorkspace(bench);
  const handedBackAt = new Set<string>();
  for (;;) {
    let { earned } = bench.notes;
    const isFresh = !earned;
    if (!earned) {
      const run = await takeTurn(bench);
      const cut = cutOff(run);
      const limited = cut && isHeldUp(cut) && !place.signal.aborted && cut.backend;
      if (limited && sitting.allowance.allows(limited)) {
        await bench.waitFor(limited);
        continue;
      }
      if (!cut && handsMendBack(bench, run)) continue;
      if (cut || run.recommendation !== 'ship') return withWayOn(bench, run, parkingOf(run, cut));
      const result = await earn(bench, run);
      if ('obstacle' in result) return { reason: result.obstacle, toAllow: result.toAllow };
      earned = result;
      bench.note({ earned });
    }
    bench.change({ stage: 'joining' });
    const work = earned;
    const misfit = await sitting.joining(() => joinBranch(bench, work, isFresh));
    if (!misfit) return undefined;
    // One round for each state of the branch: another slice may join while this one is mended.
    if (!planned.attempt.rounds || handedBackAt.has(misfit.onto)) return { reason: misfit.reason };
    handedBackAt.add(misfit.onto);
    bench.say(`sent back to its writer. ${misfit.reason}`);
  }
}

/** If the user's own mend does not pass, the writer is given what fails now. */
function handsMendBack(bench: Bench, run: Run): boolean {
  const { next } = bench.notes;
  const review = related(run, 'review').at(-1);
  if (!next?.byUser || !hasFailed(run, review)) return false;
  const { store } = bench.place;
  const news = [...next.turn.news, ...turnAfter(store, store.read(run.id), review).news];
  const { report } = turnAfter(store, store.read(next.after));
  bench.note({
    next: { turn: { news, report }, after: run.id, measureFrom: run.id, review: review?.id ?? next.review },
  });
  bench.say('sent back to its writer, since your changes do not pass');
  return true;
}

function parkingOf(run: Run, cut?: Run): Parking {
  if (cut) {
    const isOurs = isHeldUp(cut) || ['interrupted', 'cancelled'].includes(cut.outcome);
    const reason = cut.failure?.message ?? cut.reason;
    return { reason, paused: true, cause: isOurs ? undefined : causeIn(reason) };
  }
  const { verdict, sections, rounds } = run;
  if (verdict?.decision === 'BLOCKED') {
    const answer = sections?.answer.trim() ?? '';
    const question = answer.includes(verdict.line) ? answer : `${verdict.line}\n\n${answer}`;
    const asked = question.replace(/^\W*VERDICT\W*BLOCKED[\s*_,.:;—–-]*/i, '').trim() || verdict.line;
    return { reason: 'Its writer has a question.', question: asked.slice(0, LONGEST_QUESTION) };
  }
  const spent = rounds?.stopped ? ` The rounds stopped, since ${rounds.stopped}.` : '';
  return { reason: `${run.reason}${spent}` };
}

/** Says what moves on a slice that no further turn of its writer would. */
function withWayOn(bench: Bench, run: Run, parking: Parking): Parking {
  const { recommendation } = run;
  const uninstalled = run.checks.find(({ name, files }) => name === CHECK.packages && files)?.files;
  if (uninstalled && !parking.paused) {
    bench.note({ needsInstall: true });
    return { ...add(parking, TO_INSTALL), toAllow: uninstalled };
  }
  if (parking.paused || parking.question) return parking;
  const toAllow = recommendation === 'decide' ? pathsInTheWay(run) : [];
  if (toAllow.length > 0) return { ...add(parking, 'If you want those changes, allow those paths by name.'), toAllow };
  if (run.outcome === 'no-verdict') return add(parking, 'Continue the slice to let its writer finish.');
  return isUnreviewed(run) ? add(parking, 'Continue the slice to get a new review.') : parking;
}

function pathsInTheWay(run: Run): string[] {
  const fails = (check: string) =>
    run.checks.some(({ name, result, asks }) => name === check && result === 'failed' && !asks);
  if (fails(CHECK.gatesIntact))
    return run.checks.find(({ name }) => name === CHECK.gatesIntact)?.files ?? run.changedFiles;
  if (fails(CHECK.guardedPaths))
    return run.unstated?.flatMap(({ path, kind }) => (kind === 'guarded' ? path : [])) ?? [];
  if (hiddenIn(openChecks(run)).length > 0 && !isUnreviewed(run)) return hiddenIn(run.checks);
  const review = related(run, 'review').at(-1);
  return review?.subject && review.verdict?.decision === 'GO' ? unreviewedIn(review.subject) : [];
}

function add(parking: Parking, advice: string): Parking {
  return { ...parking, reason: `${parking.reason} ${advice}` };
}

/** Two failures have one cause if they start alike, but for numbers such as times and ids. */
function causeIn(message: string): string {
  return oneLine(message.replace(/\S*\d\S*/g, ''), 100);
}
