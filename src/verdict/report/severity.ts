import type { Severity } from '../../model/finding';

const WORDS: [Severity, string][] = [
  ['high', 'high|critical|blocker|blocking|severe|major|important|must[ -]fix|P0|P1'],
  ['medium', 'medium|med|moderate|warning|P2'],
  ['low', 'low|minor|nit|nitpick|trivial|info|informational|cosmetic|optional|suggestion|non-blocking|P3|P4'],
];
const PATTERNS = WORDS.map(([severity, words]) => ({
  severity,
  pattern: new RegExp(`(?<!non-)\\b(?:${words})s?\\b`, 'i'),
}));
const ANY = `(?:${WORDS.map(([, words]) => words).join('|')})`;
const TAG = `(?:severity:? )?${ANY}(?: ?[-/] ?${ANY})?(?:[ -](?:severity|priority|risk))?`;
const LEADING = new RegExp(`^(?:[[(]${TAG}[\\])]|${TAG}(?= ?[:：—–|·]|[.,] | [-([]))`, 'i');
const LEADING_WORD = new RegExp(`^${TAG}(?= )`, 'i');
const ELSEWHERE = new RegExp(`[[(]${TAG}[\\])]|[—–|-] ${TAG}(?=\\.?$| [—–|-])|\\bseverity: ${ANY}\\b`, 'i');
const EXPLAINED = new RegExp(`\\b${ANY}(?= ?[=:(])|(?<=\\d )${ANY}\\b`, 'gi');
const ALONE = new RegExp(
  `^[[(]?${TAG}s?[\\])]?(?: (?:findings?|issues?|problems?|before \\w+))?(?: \\([^()]{0,30}\\))?:?$`,
  'i',
);

/** The severity that a field's first words name. Of two, the worse. */
export function severityOf(text: string): Severity | undefined {
  const start =
    text
      .slice(0, 40)
      .split(/[(,;—–]| - /)
      .find((part) => part.trim()) ?? '';
  return PATTERNS.find(({ pattern }) => pattern.test(start))?.severity;
}

export function worstOf(severities: (Severity | undefined)[]): Severity | undefined {
  return WORDS.find(([severity]) => severities.includes(severity))?.[0];
}

/** A severity set apart in a finding's first line, and the line without it. "High load" names none. */
export function takeSeverity(headline: string): { severity?: Severity; rest: string } {
  const start = headline.slice(0, 600);
  const word = LEADING_WORD.exec(start);
  const tag = LEADING.exec(start) ?? (word && !/[a-z]/.test(word[0]) ? word : ELSEWHERE.exec(start));
  if (!tag) return { rest: headline };
  const rest = `${headline.slice(0, tag.index).trimEnd()} ${headline.slice(tag.index + tag[0].length).trimStart()}`;
  return { severity: severityOf(tag[0]), rest: rest.trim() };
}

/** The severity of a line that says nothing else, such as "Medium Severity" or "Minor issues". */
export function severityAlone(plain: string): Severity | undefined {
  return ALONE.test(plain) ? severityOf(plain) : undefined;
}

/** A line that explains or counts the severities. */
export function isLegend(plain: string): boolean {
  const explained = new Set([...plain.matchAll(EXPLAINED)].map(([word]) => severityOf(word)));
  return /^(?:severity )?(?:legend|scale|key|levels|definitions)(?:$| ?[:(])/i.test(plain) || explained.size === 3;
}
