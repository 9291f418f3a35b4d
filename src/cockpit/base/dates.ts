const MONTHS = 'jan f[eé][bv] mar a[pv]r ma[yi] jun|juin jul|juil aug|ao[uû] sep oct nov d[eé]c'.split(' ');

/** The day on the user's own calendar, as YYYY-MM-DD. */
export function localDay(now = new Date()): string {
  return dayOf(now.getFullYear(), now.getMonth() + 1, now.getDate()) ?? '';
}

/** The first date in a text, as YYYY-MM-DD. One that reads two ways, such as 01/02/2026, is none. */
export function findDay(text: string): string | undefined {
  const start = text.slice(0, 200);
  const iso = /\b(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)/.exec(start);
  if (iso) return dayOf(Number(iso[1]), Number(iso[2]), Number(iso[3]));
  const numeric = /\b(\d\d?)[-/.](\d\d?)[-/.](\d{4})\b/.exec(start);
  if (numeric) {
    const [a = 0, b = 0, year = 0] = numeric.slice(1).map(Number);
    return a === b || Math.max(a, b) > 12 ? dayOf(year, Math.min(a, b), Math.max(a, b)) : undefined;
  }
  const named = /\b(?:(\d\d?)(?:er)?[ -]([a-zéû]{3,9})\.?|([a-z]{3,9})\.? (\d\d?),?)[ -](\d{4})\b/i.exec(start);
  if (!named) return undefined;
  const month = MONTHS.findIndex((name) => new RegExp(`^(?:${name})`, 'i').test(named[2] ?? named[3] ?? ''));
  return dayOf(Number(named[5]), month + 1, Number(named[1] ?? named[4]));
}

export function daysBetween(from: string, to: string): number {
  return Math.round((Date.parse(to) - Date.parse(from)) / 86_400_000);
}

function dayOf(year: number, month: number, day: number): string | undefined {
  const date = new Date(Date.UTC(year, month - 1, day));
  return date.getUTCMonth() === month - 1 ? date.toISOString().slice(0, 10) : undefined;
}
