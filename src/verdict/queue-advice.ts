import type { NextStep } from '../model/next-step';
import type { GateResult } from '../model/record';
import type { Run } from '../model/run';
import { count, oneLine, someOf } from '../model/text';

type Queue = Pick<Run, 'outcome' | 'failure' | 'branch' | 'slices' | 'queue' | 'children' | 'landed'>;

type Advice = Pick<Run, 'recommendation' | 'reason'> & { next?: NextStep };

export function ofQueue(run: Queue): Advice {
  const advice = ofSlices(run);
  if (run.queue?.discarded) return advice;
  const flakes = new Map(
    gatesUnder(run).flatMap(({ command, flaky }) => (flaky ? [[command, flakeText({ command, flaky })] as const] : [])),
  );
  const uncounted = (run.slices ?? []).flatMap(({ title, tokensUnknown }) => (tokensUnknown ? `"${title}"` : []));
  const remarks = [
    ...[...flakes.values()].map((text) => `${text}.`),
    ...(uncounted.length > 0
      ? [`A turn did not finish in ${someOf(uncounted)}, and we do not know how many tokens it used.`]
      : []),
  ];
  return { ...advice, reason: [advice.reason, ...remarks].join(' ') };
}

export function landedText({ landed = [] }: Pick<Run, 'landed'>): string {
  const arrived = landed.filter(({ isLeftOut }) => !isLeftOut);
  const into = [...new Set(arrived.map((each) => each.into))];
  return [
    arrived.length > 0 && `${count(arrived.length, 'slice')} landed on ${into.join(' and ')}.`,
    arrived.length < landed.length &&
      `Your branch has ${count(landed.length - arrived.length, 'slice')} in another version.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function flakeText({ command, flaky }: Pick<GateResult, 'command' | 'flaky'>): string | undefined {
  return flaky && `${command} is flaky: it failed (${oneLine(flaky, 160)}), and then passed`;
}

function gatesUnder({ children }: Pick<Run, 'children'>): GateResult[] {
  return children.flatMap((child) => [...(child.gates ?? []), ...gatesUnder(child)]);
}

/** A queue is `ship` only if every slice that it took on is on its branch. */
function ofSlices(run: Queue): Advice {
  const { outcome, failure, branch, slices = [], queue } = run;
  if (queue?.discarded)
    return { recommendation: 'read', reason: 'The queue was discarded, with its branch and its parked work.' };
  const taken = slices.filter(
    ({ beyondMax, outdated, result }) => !outdated && (!beyondMax || result !== 'not-started'),
  );
  const amount = (result: string) => taken.filter((slice) => slice.result === result).length;
  const [shipped, parked, unstarted] = [amount('shipped'), amount('parked'), amount('not-started')];
  const paused = taken.filter((slice) => slice.result === 'parked' && slice.paused).length;
  const dropped = taken.filter((slice) => slice.dropped).length;
  const again: NextStep | undefined = queue?.isolated ? undefined : { action: 'run-queue' };
  const tally = [
    `${shipped} of ${count(taken.length, 'slice')} shipped`,
    parked > paused && `${parked - paused} parked`,
    paused > 0 && `${paused} paused`,
    dropped > 0 && `${dropped} dropped`,
    unstarted > dropped && `${unstarted - dropped} not started`,
  ].filter(Boolean);
  if (outcome !== 'reported') {
    const cause = failure?.message ?? `The queue ended with the outcome "${outcome}".`;
    const didNotStart = queue?.stopped?.by === 'base';
    const reason = didNotStart ? cause : `${tally.join(', ')}. ${cause}`;
    return { recommendation: 'unverified', reason, next: didNotStart ? failure?.next : again };
  }
  if (queue?.strays?.length) {
    const moved = `Commits that no slice made were taken off the queue's branch. They are on ${someOf(queue.strays)}.`;
    return { recommendation: 'decide', reason: `${tally.join(', ')}. ${moved}` };
  }
  if (shipped > 0 && shipped === taken.length) {
    const queued = slices.filter(({ result, outdated }) => result === 'not-started' && !outdated).length;
    const more = queued > 0 ? ` ${count(queued, 'more slice is', 'more slices are')} queued.` : '';
    const where = run.landed?.length === shipped ? landedText(run) : `${count(shipped, 'slice')} shipped on ${branch}.`;
    const reason = `${where}${more}`;
    return { recommendation: 'ship', reason };
  }
  const sole = queue?.isolated && run.children.find((child) => child.id === slices[0]?.runId)?.recommendation;
  if (sole) return { recommendation: sole === 'ship' ? 'decide' : sole, reason: slices[0]?.reason ?? '' };
  const reason = `${tally.join(', ')}. ${queue?.stopped?.message ?? ''}`.trim();
  return { recommendation: 'decide', reason, next: queue?.stopped && again };
}
