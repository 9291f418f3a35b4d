import { CockpitError } from './errors';
import { oneLine } from './text';

const UNIT_MS = { h: 3_600_000, m: 60_000, s: 1000 };
const SPAN = /^(?:\d+(?:\.\d+)?\s*[hms]\s*)+$/i;
const CLOCK = /^(\d{1,2})(?::([0-5]\d))?(?::([0-5]\d))?\s*([ap]m)?$/i;

/** Reads "06:30" or "7am" as the next such time, "8h" or "1h30m" as from now, and an ISO time as it is. */
export function timeAhead(written: string, now = new Date()): Date {
  const text = written.trim();
  const time =
    afterSpan(text, now) ?? nextOnClock(text, now) ?? (/^\d{4}-\d\d-\d\d[T ]/.test(text) ? new Date(text) : undefined);
  if (!time || Number.isNaN(time.getTime()))
    throw new CockpitError(
      'usage',
      `"${oneLine(written, 60)}" is not a time. Give one such as 06:30, 8h or 2030-01-31T06:30.`,
    );
  if (time <= now)
    throw new CockpitError(
      'usage',
      `${oneLine(written, 60)} has passed, so nothing could be built. Give a later time.`,
    );
  return time;
}

function afterSpan(text: string, now: Date): Date | undefined {
  if (!SPAN.test(text)) return undefined;
  const parts = Object.entries(UNIT_MS).map(
    ([unit, size]) => Number(new RegExp(`([\\d.]+)\\s*${unit}`, 'i').exec(text)?.[1] ?? 0) * size,
  );
  return new Date(parts.reduce((sum, part) => sum + part, now.getTime()));
}

function nextOnClock(text: string, now: Date): Date | undefined {
  const [, hours, minutes, seconds = 0, half] = CLOCK.exec(text) ?? [];
  // A bare number could be an hour or a span.
  if ((minutes ?? half) === undefined || Number(hours) > (half ? 12 : 23)) return undefined;
  const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === 'pm' ? 12 : 0) : Number(hours);
  const time = new Date(now);
  time.setHours(hour, Number(minutes ?? 0), Number(seconds), 0);
  if (time <= now) time.setDate(time.getDate() + 1);
  return time;
}
