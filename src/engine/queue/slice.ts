// A slice, from its checkout to the branch. Whatever is not `ship` is parked, with its work.

import { stackOf } from '../../files/stack';
import { CockpitError, messageOf } from '../../model/errors';
import type { QueuedSlice } from '../../model/queue';
import type { Run } from '../../model/run';
import { oneLine } from '../../model/text';
import { gateChecks } from '../../verdict/checks/writing';
import type { Bench } from './bench';
import { furnish, makeCheckout, reopenCheckout, setUp, untrackedIn } from './checkout';
import { earn } from './earn';
import { joinBranch } from './join';
import { tipOf } from './ledger';
import { cutOff, takeTurn } from './turn';

const LONGEST_QUESTION = 4000;

/** Why a slice is parked. With a `cause`, that lies outside its work, and the same cause twice stops the queue. */
interface Parking extends Pick<QueuedSlice, 'reason' | 'question' | 'paused'> {
  cause?: string;
}

export async function buildSlice(bench: Bench): Promise<void> {
  const { shop, slice } = bench;
  const began = Date.now();
  const fresh = { question: undefined, paused: undefined, dropped: undefined, endedAt: undefined };
  const startedAt = slice.startedAt ?? new Date(began).toISOString();
  bench.change({ ...fresh, stage: 'setting-up', result: 'not-started', reason: 'It is under way.', startedAt });
  const parking = await build(bench).catch((error: unknown): Parking => {
    if (!(error instanceof CockpitError)) console.error(stackOf(error));
    const reason = messageOf(error);
    return { reason, paused: true, cause: bench.place.signal.aborted ? undefined : causeIn(reason) };
  });
  bench.change({ endedAt: new Date().toISOString(), milliseconds: (slice.milliseconds ?? 0) + Date.now() - began });
  if (parking) {
    const { cause, ...parked } = parking;
    const hasWork = bench.slice.runId !== undefined;
    const kept = { ...parked, tip: undefined, workCommit: undefined, ...(!hasWork && { checkout: undefined }) };
    bench.change({ ...kept, stage: 'done', result: 'parked' });
  } else shop.spares.push(bench.room);
  bench.say(parking ? `parked. ${oneLine(parking.reason, 300)}` : 'shipped');
  shop.allowance.ended(parking?.cause === undefined ? undefined : { cause: parking.cause, message: parking.reason });
}

async function build(bench: Bench): Promise<Parking | undefined> {
  const { shop, place, planned } = bench;
  await openCheckout(bench);
  const handedBackAt = new Set<string>();
  for (;;) {
    let { earned } = bench.notes;
    const isFresh = !earned;
    if (!earned) {
      const run = await takeTurn(bench);
      const cut = cutOff(run);
      const limited = cut?.outcome === 'usage-limit' && !place.signal.aborted && cut.backend;
      if (limited && shop.allowance.allows(limited)) {
        await bench.waitFor(limited);
        continue;
      }
      if (cut || run.recommendation !== 'ship') return parkingOf(run, cut);
      const result = await earn(bench, run);
      if ('obstacle' in result) return { reason: result.obstacle };
      earned = result;
      bench.note({ earned });
    }
    bench.change({ stage: 'joining' });
    const work = earned;
    const misfit = await shop.joining(() => joinBranch(bench, work, isFresh));
    if (!misfit) return undefined;
    // One round for each state of the branch: another slice may join while this one is mended.
    if (planned.step.kind !== 'rounds' || handedBackAt.has(misfit.tip)) return { reason: misfit.reason };
    handedBackAt.add(misfit.tip);
    bench.say(`back to its writer. ${misfit.reason}`);
  }
}

/** A slice keeps the checkout that holds its work. Any other starts at the tip, and so sees all that has shipped. */
async function openCheckout(bench: Bench): Promise<void> {
  const { shop, room, slice, notes, place } = bench;
  if (slice.checkout && slice.runId && reopenCheckout(room)) return;
  const tip = tipOf(shop.scope);
  if (!notes.earned) bench.note({ next: undefined, conflicts: undefined });
  bench.change({ checkout: room.checkout, base: tip, ...(!notes.earned && { runId: undefined }) });
  bench.say('making its checkout');
  await makeCheckout(room, tip, shop.spares.pop());
  // Work that is only to join the branch again is set up with it.
  if (notes.earned) return;
  furnish(room, shop.site);
  if (shop.site.setup)
    await bench.underRun('Set up', async ({ id }) => {
      const gates = [await setUp(place, id, room, shop.site)].flatMap((each) => each ?? []);
      place.store.update(id, { gates, checks: gateChecks(gates), outcome: 'reported' });
      const red = gates.find(({ result }) => result !== 'passed');
      if (red)
        throw new CockpitError('refused', [`Its set-up did not pass: ${red.detail}.`, red.output].join('\n').trim());
    });
  bench.note({ leftovers: await untrackedIn(room) });
}

function parkingOf(run: Run, cut?: Run): Parking {
  if (cut) {
    const isOurs = ['interrupted', 'cancelled', 'usage-limit'].includes(cut.outcome);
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

/** Two failures have one cause if they start alike, but for numbers such as times and ids. */
function causeIn(message: string): string {
  return oneLine(message.replace(/\S*\d\S*/g, ''), 100);
}
