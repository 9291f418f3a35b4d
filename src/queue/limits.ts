// What stops a queue from spending more. A step that has begun is always left to end.

import { setTimeout as sleep } from 'node:timers/promises';
import { backendName } from '../backends/names';
import type { Limits } from '../engine/plan/queue';
import { CockpitError } from '../model/errors';
import type { QueueFacts } from '../model/queue';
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
/** For a limit that is still there after its stated time. */
const RETRY_MS = 5 * 60_000;
const MOST_RETRIES = 3;

export class Allowance {
  /** The first thing that held a slice back. */
  stopped?: Stop;
  private tokens = 0;
  /** When each limited backend is free again. Infinite where it did not say. */
  private readonly lifts = new Map<string, number>();
  private retries = 0;
  private lastCause?: string;
  private failing?: Stop;

  constructor(private readonly limits: Limits) {}

  spend(tokens: number): void {
    this.tokens += tokens;
  }

  limit(backend: string, resetsAt?: string): void {
    const stated = resetsAt ? Date.parse(resetsAt) : Number.POSITIVE_INFINITY;
    const isPast = stated <= Date.now();
    const retry =
      isPast && this.retries < MOST_RETRIES ? Date.now() + this.retries++ * RETRY_MS : Number.POSITIVE_INFINITY;
    this.lifts.set(backend, isPast ? (this.limits.waitForLimits ? retry : Number.POSITIVE_INFINITY) : stated);
  }

  /** Each slice's ending, with the outside cause of its failure, if it had one. */
  ended(failure?: { cause: string; message: string }): void {
    if (failure && failure.cause === this.lastCause)
      this.failing = { by: 'failures', message: `Two slices in a row failed the same way. ${failure.message}` };
    this.lastCause = failure?.cause;
    if (!failure) this.retries = 0;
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
      const left = (this.lifts.get(backend) ?? 0) - Date.now();
      if (left <= 0) return;
      if (!told) onWait(limitText(backend, Date.now() + left));
      await sleep(Math.min(left, NAP_MS), undefined, { signal }).catch(() => {});
    }
  }

  private stopFor(backend = ''): Stop | undefined {
    const { until, maxTokens, waitForLimits } = this.limits;
    const deadline = until ? Date.parse(until) : Number.MAX_VALUE;
    if (this.failing) return this.failing;
    if (until && Date.now() >= deadline)
      return { by: 'time', message: `It reached its time limit, ${localTime(until)}.` };
    if (maxTokens !== undefined && this.tokens >= maxTokens)
      return { by: 'tokens', message: `It reached its limit of ${maxTokens} tokens, with ${this.tokens} used.` };
    const lifts = this.lifts.get(backend) ?? 0;
    const waits = lifts <= Date.now() || (waitForLimits && lifts < deadline);
    return waits ? undefined : { by: 'usage-limit', message: limitText(backend, lifts) };
  }
}

function limitText(backend: string, lifts: number): string {
  const when = Number.isFinite(lifts)
    ? `until ${localTime(new Date(lifts).toISOString())}`
    : 'with no time given for its end';
  return `${backendName(backend)} is at a usage limit, ${when}.`;
}
