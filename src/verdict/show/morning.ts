import type { Offer } from '../../model/next-step';
import { isOfSameSlice } from '../../model/queue';
import type { GateResult } from '../../model/record';
import { related } from '../../model/relation';
import type { Run } from '../../model/run';
import { landedText, ofQueue } from '../queue-advice';
import { lookingOffers, queueOffers } from './queue-offers';
import { LEFT_OUT, OUTDATED, SENT_BACK, STATUS_WORD } from './slice-standing';
import type { SliceView } from './slice-view';
import { isBuilt, sliceView } from './slice-view';
import type { VerdictView } from './view';

/** A queue's run, in the words that the terminal, the page and Markdown all show. */
export interface MorningView {
  branch: string;
  /** "3 shipped, 1 parked, 1 not started" */
  summary: string;
  /** The run's reason without its next step, which is of no use to other people. */
  reason: string;
  /** In the queue's order. */
  slices: SliceView[];
  /** The same, with what needs the user first. No group is empty. */
  groups: { title: string; slices: SliceView[] }[];
  /** The set-up and gates that were red before any slice was built. */
  redOnBase: GateResult[];
  /** The run that they belong to. */
  baseRunId?: string;
  notes: string[];
  offers: Offer[];
  looking: Offer[];
}

/** Undefined for a run that is no queue. */
export function morningView(run: Run, viewOf: (child: Run) => VerdictView): MorningView | undefined {
  const { queue, branch } = run;
  if (!queue || branch === undefined || !run.slices) return undefined;
  const children = new Map(run.children.map((child) => [child.id, child]));
  const ofSlice = childrenBySlice(run);
  const later = answeredLater(run, children);
  const slices = run.slices.map((slice, at) => {
    const turn = children.get(slice.runId ?? '');
    const view = sliceView(run, slice, turn, ofSlice(turn), viewOf);
    const findings = view.findings.filter(({ finding }) => !later.has(`${view.reviewId} ${finding.id}`));
    return { ...view, findings, number: at + 1 };
  });
  const onBase = queue.stopped?.by === 'base' ? related(run, 'gates').at(-1) : undefined;
  const words = slices.map(({ status, word }) => (status === 'under-way' ? STATUS_WORD[status] : word));
  const tally = [...Object.values(STATUS_WORD), SENT_BACK, LEFT_OUT, OUTDATED].flatMap((word) => {
    const amount = words.filter((each) => each === word).length;
    return amount > 0 ? `${amount} ${word}` : [];
  });
  // The reason of a cancelled run says already that the user stopped it.
  const stopped = queue.stopped?.by === 'user' && run.outcome === 'cancelled' ? undefined : queue.stopped?.message;
  return {
    branch,
    summary: tally.join(', ') || 'no slice',
    reason: ofQueue(run).reason,
    slices,
    groups: GROUPS.map(([title]) => ({ title, slices: slices.filter((slice) => groupOf(slice) === title) })).filter(
      (group) => group.slices.length > 0,
    ),
    redOnBase: onBase?.gates?.filter(({ result }) => result !== 'passed') ?? [],
    baseRunId: onBase?.id,
    notes: [stopped ?? '', landedText(run)].filter((note) => !run.reason.includes(note)),
    offers: queueOffers(run),
    looking: lookingOffers(run),
  };
}

/** The findings that a review of another shipped slice has found fixed, or has taken over. */
function answeredLater({ slices = [] }: Run, children: Map<string, Run>): Set<string> {
  const turns = slices.flatMap(({ result, runId = '' }) => (result === 'shipped' && children.get(runId)) || []);
  const withEarlierTurns = new Set(turns);
  for (const { continues = '' } of withEarlierTurns) {
    const earlier = children.get(continues);
    if (earlier) withEarlierTurns.add(earlier);
  }
  return new Set(
    [...withEarlierTurns]
      .flatMap((turn) => related(turn, 'review'))
      .flatMap(({ findings, gone = [] }) => [
        ...findings.flatMap(({ earlier }) => (earlier ? `${earlier.run} ${earlier.findingId}` : [])),
        ...gone.flatMap(({ run, id, fixedBy }) => (fixedBy === undefined ? [] : `${run} ${id}`)),
      ]),
  );
}

/** A slice is in the first that fits. */
const GROUPS: [title: string, fits: (slice: SliceView) => boolean][] = [
  ['Questions', ({ questions }) => questions.length > 0],
  ['Parked', ({ status }) => status === 'parked' || status === 'paused'],
  ['Under way', ({ status }) => status === 'under-way'],
  ['Shipped, with notes to read', (slice) => isBuilt(slice) && slice.admitted.length > 0],
  ['Shipped', isBuilt],
  ['Not built', () => true],
];
const groupOf = (slice: SliceView) => GROUPS.find(([, fits]) => fits(slice))?.[0];

/** The queue's runs that belong to the same slice as a turn. */
function childrenBySlice({ children }: Run): (turn?: Run) => Run[] {
  const keyOf = ({ ofSlice, checkout }: Run) => ofSlice ?? checkout;
  const groups = new Map<string | undefined, Run[]>();
  for (const child of children) groups.set(keyOf(child), [...(groups.get(keyOf(child)) ?? []), child]);
  // An earlier release named no slice in a run.
  const unnamed = children.filter(({ ofSlice }) => ofSlice === undefined);
  return (turn) =>
    turn
      ? [...new Set([...unnamed, ...(groups.get(keyOf(turn)) ?? [])])].filter((each) => isOfSameSlice(each, turn))
      : [];
}
