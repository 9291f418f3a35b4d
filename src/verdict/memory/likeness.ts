import type { Finding } from '../../model/finding';
import { readingsOf } from '../citations/quote';

const ALIKE = 0.55;
// These words fit any bug, so two titles that share them need not be about the same one.
const FILLER = new Set(
  `a an the is are was be been being it its this that of in on at to for from by with without and or as so too when if
  can could may might will would does do has have get gets not no never always still here missing lacks check checks
  checked bug issue problem possible potential incorrect wrong`.split(/\s+/),
);

/** The code that a finding is about: its quote where that was found, or else the cited lines. */
export function codeOfFinding(finding: Finding): string | undefined {
  return (isQuoted(finding) && finding.quote) || citedLines(finding);
}

export const isQuoted = ({ location }: Finding) => location === 'matches' || location === 'moved';

export function citedLines({ excerpt, line, endLine }: Finding): string | undefined {
  if (!excerpt || line === undefined) return undefined;
  const lines = excerpt.lines.slice(line - excerpt.startLine, (endLine ?? line) - excerpt.startLine + 1);
  return lines.join('\n').trim() || undefined;
}

/** The same code, whatever its spacing, diff prefix or closing semicolon. */
export function sameCode(a: string | undefined, b: string | undefined): boolean {
  if (a === undefined || b === undefined) return false;
  const others = formsOf(b);
  return formsOf(a).some((form) => others.includes(form));
}

/** Two pieces of code are the same when they have one of these in common. */
export function formsOf(code: string): string[] {
  return [code.trim(), ...readingsOf(code)].map((each) => each.replace(/[;,{]$/, ''));
}

/** From 0 to 1, how surely two findings describe one problem; 0 when they do not. */
export function problemLikeness(a: Finding, b: Finding): number {
  const code = `${codeOfFinding(a) ?? ''} ${codeOfFinding(b) ?? ''}`;
  const described = ({ title, failureCase }: Finding) => `${title} ${failureCase ?? ''}`;
  return Math.max(textLikeness(a.title, b.title, code), textLikeness(described(a), described(b), code));
}

/** The share of words in common, or 0 when it is too small. Words of `code` count half: any bug there uses them. */
export function textLikeness(a: string, b: string, code = ''): number {
  if (a === b) return 1;
  const [ours, theirs, inCode] = [wordsOf(a), wordsOf(b), wordsOf(code)];
  const weight = (words: Iterable<string>) => [...words].reduce((sum, word) => sum + (inCode.has(word) ? 0.5 : 1), 0);
  const shared = [...ours].filter((word) => theirs.has(word));
  const likeness = (2 * weight(shared)) / (weight(ours) + weight(theirs));
  return likeness === 1 || (shared.length >= 2 && likeness >= ALIKE) ? likeness : 0;
}

/** Whether two titles differ only in their order, their endings and words that fit any bug. */
export function sameWords(a: string, b: string): boolean {
  return textLikeness(a, b) === 1;
}

/** Whether two findings have any word of their own in common. */
export function shareAWord(a: Finding, b: Finding): boolean {
  const words = ({ title, failureCase = '', body }: Finding) => wordsOf(`${title} ${failureCase} ${body}`);
  const others = words(b);
  return [...words(a)].some((word) => others.has(word));
}

function wordsOf(text: string): Set<string> {
  const words =
    text
      .replace(/(?<=[a-z])(?=[A-Z])|n['’]t\b|['’]s\b/g, ' ')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return new Set(
    words.filter((word) => !FILLER.has(word)).map((word) => word.replace(/(?<=...)(?:ing|ed|es|e|(?<!s)s)$/, '')),
  );
}
