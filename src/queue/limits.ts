// What stops a queue from spending more. A step that has begun is always left to end.

import { setTimeout as sleep } from 'node:timers/promises';
import { backendName } from '../backends/names';
import type { Limits } from '../engine/plan/queue';
import { CockpitError } from '../model/errors';
import type { QueueFacts } from '../model/queue';
import type { RunRecord } from '../model/record';
import { localTime } from '../model/time';

export type Stop = NonNullable<QueueFacts['stopped']>;

/** A slice stops here, and goes on when the queue is run again. */
export class Paused extends CockpitError {
  constructor(message: string) {
    super('refused', message, { next: { action: 'run-queue' } });
  }
}

/** Short, since a timer stands still while the machine sleeps. */
const NAP_MS = 5000;
const FIRST_PAUSE_MS = 5000;
const LONGEST_PAUSE_MS = 15 * 60_000;
/** How long an outage is waited out where the user has set no time. */
const PATIENCE_MS = 2 * 3_600_000;

/** A backend that is given no work for now. */
interface Hold {
  /** When it is free again. Infinite where that is not in this sitting. */
  lifts: number;
  by: Stop['by'];
  /** For an outage: when it began, the pause that it has come to, and what the backend last said. */
  outage?: { since: number; pause: number; said: string };
}

type Ended = Pick<RunRecord, 'outcome' | 'failure'>;

/** It ended for a cause that lies with its backend, and that time may mend. */
export function isHeldUp({ outcome, failure }: Ended): boolean {
  return outcome === 'usage-limit' || Boolean(failure?.passing);
}

export class Allowance {
  /** The first thing that held a slice back. */
  stopped?: Stop;
  private tokens = 0;
  private readonly holds = new Map<string, Hold>();
  private lastCause?: string;
  private failing?: Stop;

  constructor(private readonly limits: Limits) {}

  spend(tokens: number): void {
    this.tokens += tokens;
  }

  limit(backend: string, resetsAt?: string): void {
    this.holds.set(backend, { by: 'usage-limit', lifts: resetsAt ? Date.parse(resetsAt) : Number.POSITIVE_INFINITY });
  }

  /** How an agent of this backend has ended. */
  heard(backend: string, run: Ended): void {
    const { outcome, failure } = run;
    const [now, held] = [Date.now(), this.holds.get(backend)];
    const isWaiting = held !== undefined && held.lifts > now;
    if (outcome === 'reported' && !isWaiting) this.holds.delete(backend);
    if (!isHeldUp(run)) return;
    const stated = failure?.resetsAt ? Date.parse(failure.resetsAt) : undefined;
    // A limit that lifts within a pause, or is still there after its time, is an outage like any other.
    const isOutage = stated === undefined ? failure?.passing : stated <= now + LONGEST_PAUSE_MS;
    if (!isOutage) this.limit(backend, failure?.resetsAt);
    // Slices that meet it side by side count as one try.
    if (!isOutage || isWaiting) return;
    const since = held?.outage?.since ?? now;
    const pause = held?.outage ? Math.min(held.outage.pause * 2, LONGEST_PAUSE_MS) : FIRST_PAUSE_MS;
    const end = this.endOfWait(since);
    const next = Math.max(Math.min(now + pause, end), stated ?? 0);
    this.holds.set(backend, {
      by: outcome === 'usage-limit' ? outcome : 'failures',
      lifts: now < end ? next : Number.POSITIVE_INFINITY,
      outage: { since, pause, said: failure?.message ?? '' },
    });
  }

  /** Each slice's ending, with the outside cause of its failure, if it had one. */
  ended(failure?: { cause: string; message: string }): void {
    if (failure && failure.cause === this.lastCause)
      this.failing = { by: 'failures', message: `Two slices in a row failed the same way. ${failure.message}` };
    this.lastCause = failure?.cause;
  }

  /** Whether this backend may be given work, now or after a wait. */
  allows(backend?: string): boolean {
    const stop = this.stopFor(backend);
    this.stopped ??= stop;
    return stop === undefined;
  }

  /** Resolves once the backend may work, and throws `Paused` if that is not in this sitting. */
  async clear(backend: string, signal: AbortSignal, onWait: (until: string) => void): Promise<void> {
    for (let told = false; !signal.aborted; told = true) {
      if (!this.allows(backend)) throw new Paused(this.stopFor(backend)?.message ?? 'The queue has stopped.');
      const hold = this.holds.get(backend);
      const left = (hold?.lifts ?? 0) - Date.now();
      if (!hold || left <= 0) return;
      if (!told) onWait(this.waitText(backend, hold));
      await sleep(Math.min(left, NAP_MS), undefined, { signal }).catch(() => {});
    }
  }

  private stopFor(backend = ''): Stop | undefined {
    const { until, maxTokens, waitForLimits } = this.limits;
    const deadline = until ? Date.parse(until) : Number.MAX_VALUE;
    if (this.failing) return this.failing;
    if (until && Date.now() >= deadline)
      return { by: 'time', message: `The queue reached its time limit, ${localTime(until)}.` };
    if (maxTokens !== undefined && this.tokens >= maxTokens)
      return { by: 'tokens', message: `The queue reached its limit of ${maxTokens} tokens, with ${this.tokens} used.` };
    const hold = this.holds.get(backend);
    if (!hold || hold.lifts <= Date.now()) return undefined;
    const { by, lifts, outage } = hold;
    if (outage ? lifts <= deadline : waitForLimits && lifts < deadline) return undefined;
    const lasted =
      outage &&
      `The queue has waited for ${backendName(backend)} since ${timeAt(outage.since)}, and can wait no longer. ${outage.said}`;
    return { by, message: lasted ?? limitText(backend, lifts) };
  }

  private endOfWait(since: number): number {
    return this.limits.until ? Date.parse(this.limits.until) : since + PATIENCE_MS;
  }

  private waitText(backend: string, { lifts, outage }: Hold): string {
    if (!outage) return limitText(backend, lifts);
    const end = timeAt(this.endOfWait(outage.since));
    return `The queue waits for ${backendName(backend)} until ${end} at most, and tries again at ${timeAt(lifts)}. ${outage.said}`;
  }
}

const timeAt = (milliseconds: number) => localTime(new Date(milliseconds).toISOString());

function limitText(backend: string, lifts: number): string {
  const when = Number.isFinite(lifts) ? `until ${timeAt(lifts)}` : 'and did not say when it ends';
  return `${backendName(backend)} is at a usage limit, ${when}.`;
}
