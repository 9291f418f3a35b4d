import { fencedLines } from '../../model/lines';
import { isFiller } from '../base/names';
import type { FrontMatter } from '../read/front-matter';
import { type Field, unquoted, valueEnd } from '../read/matter/field';
import type { CloseDraft } from './draft';

export const DRAFT_KEYS = {
  slug: 'slug',
  prompt: 'prompt',
  phase: 'phase',
  commit_message: 'commitMessage',
  next_phase: 'nextPhase',
  next_prompt: 'nextPrompt',
} as const;

export type Refuse = (line: number, cause: string) => Error;

const NAMES = Object.keys(DRAFT_KEYS);
const KEY_LINE = new RegExp(`^[\\s>-]*(${NAMES.join('|')}|shipped) ?:`);
// As a key, a list item, a bold label, a table row or a heading with its answer below.
const NOT_SHIPPED =
  /^[^a-z]{0,12}shipped[\s*_`"']{0,8}[:=?|\n][\s*_`"':]{0,8}(?:no|non|not|false|partly|partially)\b(.?.?)/i;

/** What a draft's front matter says. A value is kept as it was typed, or refused. */
export function draftKeys(matter: FrontMatter | undefined, lines: string[], refuse: Refuse): Partial<CloseDraft> {
  const draft: Partial<CloseDraft> = {};
  const [stray] = matter?.stray ?? [];
  if (stray) throw refuse(stray, 'This line is not "key: value". Correct it, or move it below the front matter.');
  for (const [key, field] of matter?.fields ?? []) {
    const { line, endLine, shape, values } = field;
    if (key !== 'shipped' && !Object.hasOwn(DRAFT_KEYS, key)) {
      throw refuse(line, `"${key}" is not a key of this file. Use ${NAMES.join(', ')} or shipped.`);
    }
    // To YAML, a wrapped line that starts with "#12" is a comment.
    let end = endLine;
    for (let at = end; /^(?:\s+#[^\s#]|\s*$)/.test(lines[at] ?? '---'); at++) if (lines[at]?.trim()) end = at + 1;
    const [first = '', ...below] = lines.slice(line - 1, end);
    const nested = shape === 'literal' || shape === 'folded' ? -1 : below.findIndex((each) => KEY_LINE.test(each));
    if (nested >= 0) throw refuse(line + nested + 1, `This key is indented, and so is part of "${key}". Unindent it.`);
    const typed = first.slice(first.indexOf(':') + 1).trim();
    const value = values.map((each) => each.text).join(', ');
    if (key === 'commit_message') {
      const message = commitMessageOf(field, [typed, ...below]) ?? value;
      if (message) draft.commitMessage = isFiller(message) && !/>./.test(message) ? '' : message;
    } else if (key !== 'shipped') {
      if (/^\s*#[^\s#]/.test(typed.slice(valueEnd(typed))) && !values[0]?.quoted) {
        throw refuse(
          line,
          `The value of "${key}" would be cut off at the "#". Put the value in quotes. If the "#" starts a comment, put a space after it.`,
        );
      }
      if (value) draft[DRAFT_KEYS[key as keyof typeof DRAFT_KEYS]] = isFiller(value) ? '' : value;
    } else if (/^(?:yes|true|oui|no|false|non)$/i.test(value)) draft.shipped = /^[yto]/i.test(value);
    else if (value) throw refuse(line, `"shipped" takes yes or no, and not "${value}".`);
  }
  return draft;
}

/** Refuses a key that stands where it would be taken for prose. `introEnd` is where the first known section starts. */
export function refuseLooseKeys(
  { lines, matter, introEnd }: { lines: string[]; matter: FrontMatter | undefined; introEnd: number },
  shipped: boolean | undefined,
  refuse: Refuse,
): void {
  const fenced = fencedLines(lines);
  const move = 'Put it between two "---" lines at the top of the draft, outside any code block.';
  lines.forEach((line, at) => {
    if (matter && at >= matter.line && at < matter.endLine) return;
    const key =
      at < introEnd && !(matter && (fenced[at] || line.startsWith('-'))) ? KEY_LINE.exec(line)?.[1] : undefined;
    if (key) throw refuse(at + 1, `"${key}" is outside the front matter, where it would be ignored. ${move}`);
    if (shipped === false || (shipped && fenced[at]) || !/shipped/i.test(line)) return;
    const [said, after = ''] = NOT_SHIPPED.exec(lines.slice(at, at + 4).join('\n')) ?? [];
    // "Shipped: no more rounding errors" is a sentence about what shipped.
    if (!said || /^(?:-\w| (?!yet)\w)/.test(after + line.slice(said.length))) return;
    throw refuse(
      at + 1,
      'This line says that the prompt has not shipped. Set "shipped: no" in the front matter, or reword the line.',
    );
  });
}

/** YAML would cut "Fix #12" and take "[ABC-12]" for a list. Undefined for a message in quotes or in a block. */
function commitMessageOf({ shape, values, line }: Field, [first = '', ...below]: string[]): string | undefined {
  if (shape === 'literal' || shape === 'folded' || shape === 'list') return undefined;
  const parts = [/^#(?:\s|$)/.test(first) ? '' : first, ...below].map((part) => part.trim());
  const typed = parts.filter(Boolean).join(' ');
  const inQuotes = /^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')(?:\s+#(?:\s.*)?)?$/.test(typed);
  if (inQuotes && values.length <= 1) return undefined;
  const gap = parts.findIndex((part, at) => !part && parts[at - 1]);
  const body = gap < 0 ? [] : below.slice(gap);
  if (body.some((each) => each.trim())) {
    const indent = Math.min(...body.filter((each) => each.trim()).map((each) => each.search(/\S/)));
    const text = body.map((each) => each.slice(indent).trimEnd()).join('\n');
    return `${parts.slice(0, gap).join(' ').trim()}\n\n${text.replace(/^\n+/, '').trimEnd()}`;
  }
  return /^(?:`[^`]*`|“[^“”]*”|‘[^‘’]*’)$/.test(typed) ? unquoted(typed, line).text : typed;
}
