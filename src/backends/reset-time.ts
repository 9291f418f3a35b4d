const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const UNITS: Record<string, number> = { d: DAY, h: 60 * MINUTE, m: MINUTE, s: 1000 };
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];
const WEEKDAY = /\b(?:sun|mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?)(?:day)?\b/i;
const SPAN = /(\d+(?:\.\d+)?) ?(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])/gi;
const NAMED_DATE = new RegExp(`\\b(${MONTHS.join('|')})[a-z]* (\\d{1,2})(?:st|nd|rd|th)?\\b(?:,? (\\d{4}))?`, 'i');

/** The ISO time at which a limit lifts, read from the CLI's prose. A time with no zone is local. */
export function resetTime(message: string, now: Date): string | undefined {
  const epoch = /\|(\d{10})\b/.exec(message)?.[1];
  if (epoch) return fromEpochSeconds(Number(epoch));
  const phrase = /\b(?:resets?|try again|retry)\b(?! later)(.*)/i.exec(message)?.[1];
  return phrase === undefined ? undefined : isoTime(stamp(phrase) ?? afterSpan(phrase, now) ?? onClock(phrase, now));
}

export function fromEpochSeconds(seconds: number | undefined): string | undefined {
  return seconds === undefined ? undefined : isoTime(seconds * 1000);
}

function isoTime(time: number | undefined): string | undefined {
  const date = new Date(time ?? Number.NaN);
  return Number.isNaN(date.getTime()) ? undefined : date.toISOString();
}

function stamp(phrase: string): number | undefined {
  const text = /\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:\d\d)?)?/.exec(phrase)?.[0];
  return text === undefined ? undefined : Date.parse(text);
}

function afterSpan(phrase: string, now: Date): number | undefined {
  const sentence = /^ (?:in|after) (.*?)(?:\. |$)/i.exec(phrase)?.[1] ?? '';
  const spans = [...sentence.matchAll(SPAN)].map(
    ([, amount, unit = '']) => Number(amount) * (UNITS[unit.charAt(0).toLowerCase()] ?? 0),
  );
  return spans.length > 0 ? spans.reduce((sum, span) => sum + span, now.getTime()) : undefined;
}

function onClock(phrase: string, now: Date): number | undefined {
  const minutes = minutesOfDay(phrase);
  const date = calendarDate(phrase);
  const weekday = WEEKDAYS.indexOf(WEEKDAY.exec(phrase)?.[0].slice(0, 3).toLowerCase() ?? '');
  if (minutes === undefined && !date && weekday < 0) return undefined;

  const zone = /\((UTC|\w+\/[\w/+-]+)\)/.exec(phrase)?.[1];
  const today = new Date(now.getTime() + zoneOffset(now.getTime(), zone));
  const at = (year: number, month: number, day: number) => {
    const wall = Date.UTC(year, month, day) + (minutes ?? 0) * MINUTE;
    return wall - zoneOffset(wall - zoneOffset(wall, zone), zone);
  };
  const year = today.getUTCFullYear();
  if (date?.year) return at(date.year, date.month, date.day);
  const daysAhead = (next: number) =>
    weekday < 0 ? Number(/\btomorrow\b/i.test(phrase)) + next : ((weekday - today.getUTCDay() + 7) % 7) + 7 * next;
  const candidates = [0, 1].map((next) =>
    date ? at(year + next, date.month, date.day) : at(year, today.getUTCMonth(), today.getUTCDate() + daysAhead(next)),
  );
  // Times are given to the minute, so one that has only just passed still means today.
  return candidates.find((time) => time > now.getTime() - (date ? DAY : MINUTE));
}

function minutesOfDay(phrase: string): number | undefined {
  const [, hour, minute = '0', half] = /\b(\d{1,2})(?::(\d\d))?\s?([ap])m\b/i.exec(phrase) ?? [];
  if (half) return ((Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0)) * 60 + Number(minute);
  const clock = /\b(\d{1,2}):(\d\d)\b/.exec(phrase);
  return clock ? Number(clock[1]) * 60 + Number(clock[2]) : undefined;
}

function calendarDate(phrase: string): { year?: number; month: number; day: number } | undefined {
  const [, name, day, year] = NAMED_DATE.exec(phrase) ?? [];
  if (name)
    return { year: year ? Number(year) : undefined, month: MONTHS.indexOf(name.toLowerCase()), day: Number(day) };
  const american = /\b(\d{1,2})\/(\d{1,2})\/(\d{4})\b/.exec(phrase);
  return american ? { year: Number(american[3]), month: Number(american[1]) - 1, day: Number(american[2]) } : undefined;
}

/** How far a zone's clocks are ahead of UTC at `time`. An absent or unknown zone is the local one. */
function zoneOffset(time: number, timeZone: string | undefined): number {
  try {
    const text = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' }).format(time);
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(text) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE;
  } catch {
    return -new Date(time).getTimezoneOffset() * MINUTE;
  }
}
