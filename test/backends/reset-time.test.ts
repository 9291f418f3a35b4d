import { expect, test } from 'vitest';
import { resetTime } from '../../src/backends/reset-time';
import { NOW } from './replay';

const local = (...parts) => new Date(...parts).toISOString();

test.each([
  ['resets 1:46pm (UTC)', '2026-12-25T13:46:00.000Z'],
  ['resets 9am (UTC)', '2026-12-26T09:00:00.000Z'],
  ['resets 12pm (UTC)', '2026-12-25T12:00:00.000Z'],
  ['resets 3pm (America/New_York)', '2026-12-25T20:00:00.000Z'],
  ['resets 3am (Asia/Kolkata)', '2026-12-25T21:30:00.000Z'],
  ['resets Jan 2, 5pm (Europe/Paris)', '2027-01-02T16:00:00.000Z'],
  ['or try again at Dec 29th, 2026 1:06 AM.', local(2026, 11, 29, 1, 6)],
  ['Your limits will reset when your monthly cycle ends on 1/14/2027.', local(2027, 0, 14)],
  ['Resets in 1h2m3s', '2026-12-25T13:02:03.000Z'],
  ['Try again in 2 days 3 hours. It ran for 5 minutes.', '2026-12-27T15:00:00.000Z'],
  ['Please retry in 34.5s.', '2026-12-25T12:00:34.500Z'],
  ['resets at 2026-12-26T08:00:00Z', '2026-12-26T08:00:00.000Z'],
  ['Try again later.', undefined],
  ['exceeded retry limit, last status: 429 Too Many Requests', undefined],
  ['retried 5 times (total retry wait time: 56.26 seconds)', undefined],
  ['resets in 99999999999999999999 days', undefined],
])('%s', (message, expected) => {
  expect(resetTime(message, NOW)).toBe(expected);
});
