import { resolve } from 'node:path';
import type { Run } from '../../model/run';
import { queueOffers, sliceOffers } from '../../verdict/show/queue-offers';
import { type SliceStatus, sliceStanding } from '../../verdict/show/slice-standing';
import { resultOf } from '../shell/refs';
import type { Row } from './rows';

const LOOKS: Record<SliceStatus, Pick<Row, 'icon' | 'colour'>> = {
  landed: { icon: 'check-all' },
  shipped: { icon: 'pass', colour: 'testing.iconPassed' },
  'under-way': { icon: 'loading~spin' },
  parked: { icon: 'warning', colour: 'list.warningForeground' },
  paused: { icon: 'debug-pause' },
  dropped: { icon: 'circle-slash' },
  'not-started': { icon: 'circle-large-outline' },
};

/** A queue's run with each slice's stage, for as long as it has work that is under way, parked or waiting to land. */
export function queueRunRow(root: string, run: Run): Row | undefined {
  const slices = (run.slices ?? []).map((slice) => ({ slice, ...sliceStanding(run, slice) }));
  const running = run.outcome === 'running';
  if (!running && !slices.some(({ status }) => ['shipped', 'parked', 'paused'].includes(status))) return undefined;
  const built = slices.filter(({ slice }) => slice.result === 'shipped').length;
  // What it never started has its place in the queue below.
  const own = slices.filter(({ status }) => running || status !== 'not-started');
  const neediestFirst = own.toSorted(
    (one, other) => Number(other.status === 'parked') - Number(one.status === 'parked'),
  );
  const ref = { root, runId: run.id };
  const kind = (offers: { action: string }[]) => ` queue ${offers.map(({ action }) => action).join(' ')} ` as const;
  return {
    label: run.queue?.isolated ? 'Isolated slice' : 'Queue run',
    description: `${running ? 'running' : resultOf(run)}, ${built} of ${slices.length} shipped`,
    tooltip: `${run.branch}\n${run.reason}`,
    icon: 'run-all',
    run: ref,
    kind: kind(queueOffers(run).filter(({ prompt }) => !prompt)),
    expanded: true,
    children: () =>
      neediestFirst.map(({ slice, status, word }) => ({
        // A long title would push the stage out of a narrow sidebar.
        label: `${status === 'parked' && slice.question ? 'asks a question' : word} · ${slice.title}`,
        holds: status === 'dropped' ? undefined : resolve(root, slice.prompt),
        tooltip: [slice.title, status === 'under-way' ? word : (slice.question ?? slice.reason)].join('\n'),
        ...LOOKS[status],
        run: { ...ref, prompt: slice.prompt },
        kind: kind(sliceOffers(run, slice)),
      })),
  };
}
