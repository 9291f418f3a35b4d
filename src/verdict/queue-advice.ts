import type { NextStep } from '../model/next-step';
import type { Run } from '../model/run';
import { count, someOf } from '../model/text';

type Queue = Pick<Run, 'id' | 'outcome' | 'failure' | 'branch' | 'slices' | 'queue' | 'landed' | 'children'>;

/** A queue is `ship` only if every slice that it took on is on its branch. */
export function ofQueue(run: Queue): Pick<Run, 'recommendation' | 'reason'> & { next?: NextStep } {
  const { id, outcome, failure, branch, slices = [], queue, landed = [] } = run;
  if (queue?.discarded) return { recommendation: 'read', reason: 'It was discarded, with its branch and checkouts.' };
  const taken = slices.filter(({ beyondMax, result }) => !beyondMax || result !== 'not-started');
  const amount = (result: string) => taken.filter((slice) => slice.result === result).length;
  const [shipped, parked, unstarted] = [amount('shipped'), amount('parked'), amount('not-started')];
  const again: NextStep | undefined = queue?.isolated ? undefined : { action: 'run-queue' };
  const tally = [
    `${shipped} of ${count(taken.length, 'slice')} shipped`,
    parked > 0 && `${parked} parked`,
    unstarted > 0 && `${unstarted} not started`,
  ].filter(Boolean);
  if (outcome !== 'reported') {
    const cause = failure?.message ?? `It ended as ${outcome}.`;
    const didNotStart = queue?.stopped?.by === 'base';
    const reason = didNotStart ? cause : `${tally.join(', ')}. ${cause}`;
    return { recommendation: 'unverified', reason, next: didNotStart ? failure?.next : again };
  }
  if (queue?.strays?.length) {
    const moved = `Something else moved its branch while it ran. That was put back, and the commits are on ${someOf(queue.strays)}.`;
    return { recommendation: 'decide', reason: `${tally.join(', ')}. ${moved}` };
  }
  if (shipped > 0 && shipped === taken.length) {
    const more =
      slices.length > shipped ? ` ${count(slices.length - shipped, 'more slice is', 'more slices are')} queued.` : '';
    const reason = `${count(shipped, 'slice')} shipped on ${branch}.${more}`;
    return {
      recommendation: 'ship',
      reason,
      next: landed.length < shipped ? { action: 'land-queue', run: id } : undefined,
    };
  }
  const sole = queue?.isolated && run.children.find((child) => child.id === slices[0]?.runId)?.recommendation;
  if (sole) return { recommendation: sole === 'ship' ? 'decide' : sole, reason: slices[0]?.reason ?? '' };
  const reason = `${tally.join(', ')}. ${queue?.stopped?.message ?? ''}`.trim();
  return { recommendation: 'decide', reason, next: queue?.stopped && again };
}
