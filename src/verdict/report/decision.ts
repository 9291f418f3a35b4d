import type { Decision } from '../../model/finding';
import { plainOf } from './lines';

/** `menu` lists the choices without making one; `mixed` makes two. */
export type Reading = Decision | 'menu' | 'mixed' | 'unreadable';

const APPROVAL = 'GO|APPROVED?|PASS(?:ED)?|LGTM';
const WORDS: [Decision, string][] = [
  [
    'NO-GO',
    `NO[-_ ]{0,3}GO|NOT (?:AN? )?(?:${APPROVAL}|READY)|(?:DO NOT|DON'T|CANNOT) (?:MERGE|SHIP|APPROVE)|REQUEST(?:ED)?[-_ ]CHANGES|CHANGES[-_ ](?:REQUESTED|REQUIRED)|NEEDS[-_ ](?:WORK|CHANGES|ATTENTION)|FAIL(?:ED)?|REJECT(?:ED)?`,
  ],
  [
    'GO-WITH-FIXES',
    `(?:${APPROVAL})[-_ ,(—–]{1,3}WITH[-_ ](?:\\w{1,12} )?(?:FIX(?:ES)?|CHANGES|COMMENTS|NITS|CONDITIONS|CAVEATS|WARNINGS|RESERVATIONS)|CONDITIONAL(?:LY)? (?:${APPROVAL})`,
  ],
  ['BLOCKED', 'BLOCKED'],
  ['DONE', 'DONE'],
  ['GO', APPROVAL],
];
const WORD = new RegExp(
  `(?<![\\p{L}\\d_-])(?:${WORDS.map(([, words]) => `(${words})`).join('|')})(?![\\p{L}\\d_])`,
  'giu',
);
const CONDITION =
  /^(?:[ ,;:(—–-]{1,4}(?:but|if|once|after|unless|provided|only (?:if|once|after|when|with)|when|except|assuming|or|not)|\W{1,4}with)\b/i;
/** A reason that withdraws the approval which it follows. */
const UNFINISHED =
  /^\W{1,4}(?:partially|partly|mostly|partial\)|(\d+) of (?!\1\b)\d+\b)|\b(?:is|are) not (?:yet )?(?:implemented|done|finished)\b|(?<!\b(?:no|nothing)\b[^.;]{0,20})\b(?:must (?:be )?fix|after fixing)/i;

export const approves = (reading: Reading) => reading === 'GO' || reading === 'DONE';

/** Reads what follows a verdict's label. The decision comes first and is a whole word. */
export function readDecision(written: string): Reading {
  const value = plainOf(written)
    .replace(/~~[^~]{0,40}~~ ?/g, '')
    .replace(/[‐‑]|(?<=\w)[–—](?=GO|WITH|FIX)/gi, '-')
    .replace(/^(?:\[x\] |[["“<])/i, '');
  const words = decisionsIn(value);
  const [first, second] = words;
  if (value.startsWith('[ ]')) return 'menu';
  if (first?.start !== 0) return 'unreadable';
  const between = second && value.slice(first.end, second.start);
  if (between && second.decision !== first.decision && /^ ?(?:[/|]|,? ?or|,) ?$/i.test(between)) {
    if (between.trim() !== ',' || words.length > 2) return 'menu';
  }
  if (/^not /i.test(first.text) && second?.decision === 'BLOCKED') return 'BLOCKED';
  if (!approves(first.decision)) return first.decision;

  if (words.filter(isObjection).some(({ decision }) => first.decision === 'GO' || decision === 'BLOCKED'))
    return 'mixed';
  const rest = value.slice(first.end);
  const endsThere =
    /^(?:$|[.!,;:\]"”](?!\w)| ?[(—–]| -{1,2} )/.test(rest) && !CONDITION.test(rest) && !UNFINISHED.test(rest);
  return endsThere && !/[❌⛔🚫🔴✗✘]/u.test(written) ? first.decision : 'unreadable';
}

export function objectsIn(text: string): boolean {
  return decisionsIn(text).some(isObjection);
}

/** In running text, ordinary words such as "fail" are prose; capitals and phrases are decisions. */
function isObjection({ decision, text }: { decision: Decision; text: string }): boolean {
  return !approves(decision) && /^[^a-z]+$|[-_ ]/.test(text);
}

function decisionsIn(text: string) {
  return [...text.matchAll(WORD)].map((match) => ({
    decision: WORDS[match.slice(1).findIndex(Boolean)]?.[0] ?? 'NO-GO',
    text: match[0],
    start: match.index,
    end: match.index + match[0].length,
  }));
}
