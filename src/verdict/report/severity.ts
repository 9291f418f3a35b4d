import type { Severity } from '../../model/finding';
import type { Line } from './lines';
import { saysNone } from './lines';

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
const MENTIONED = new RegExp(ANY, 'i');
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
  if (!MENTIONED.test(start)) return { rest: headline };
  const inCapitals = (word: RegExpExecArray | null) => (word && !/[a-z]/.test(word[0]) ? word : null);
  const tag = LEADING.exec(start) ?? inCapitals(LEADING_WORD.exec(start)) ?? ELSEWHERE.exec(start);
  if (!tag) return { rest: headline };
  const rest = `${headline.slice(0, tag.index).trimEnd()} ${headline.slice(tag.index + tag[0].length).trimStart()}`;
  return { severity: severityOf(tag[0]), rest: rest.trim() };
}

/** The severity of a line that says nothing else, such as "Medium Severity" or "Minor issues". */
export function severityAlone(plain: string): Severity | undefined {
  return MENTIONED.test(plain) && ALONE.test(plain) ? severityOf(plain) : undefined;
}

/** A line that explains or counts the severities. */
export function isLegend(plain: string): boolean {
  const explained = new Set([...plain.matchAll(EXPLAINED)].map(([word]) => severityOf(word)));
  return /^(?:severity )?(?:legend|scale|key|levels|definitions)(?:$| ?[:(])/i.test(plain) || explained.size === 3;
}

const STATED = new RegExp(`\\b(?:severity|priority)\\W{1,5}(${ANY})\\b|\\b(${ANY})[ -](?:severity|priority)\\b`, 'i');
const IN_CAPITALS = /\b(?:HIGH|MEDIUM|CRITICAL|BLOCKER|MAJOR)\b/;
/** Words that grade a finding when they open a line. Elsewhere, as in "(optional)" or "a warning", they are prose. */
const PLAIN_GRADE = /[[(](?:high|medium|low|critical|blocker|P[0-3])[\])]/i;

/** The grade that a line gives to a finding, wherever that line stands. */
export function gradeOf({ plain, raw }: Line): Severity | undefined {
  if (saysNone(plain)) return undefined;
  const text = raw.replace(/[*`]/g, '');
  const tag =
    LEADING.exec(plain) ?? ALONE.exec(plain) ?? PLAIN_GRADE.exec(text) ?? IN_CAPITALS.exec(raw.replace(/`[^`]*`/g, ''));
  const [, after, before] = STATED.exec(text) ?? [];
  return worstOf([tag?.[0], after ?? before].map((word) => severityOf(word?.replace(/^\W+/, '') ?? '')));
}
