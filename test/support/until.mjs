import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until `probe` gives something truthy, and returns that. */
export async function until(probe, what, timeout = 60_000) {
  const deadline = Date.now() + timeout;
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${what}`);
    await sleep(100);
  }
}
