import { oneLine, wordsOf } from '../../model/text';
import { entriesIn } from '../read/entries';
import { contentLines, outlineOf, sectionsOf } from '../read/markdown';
import { NOW_SECTIONS, parseNow, UPDATED_LABEL, updatedAt } from '../read/now';
import { appendBlock, fitFor, replaceBody, spliceLines } from './splice';

export const DATED =
  /\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|(?:\d\d?(?:er)?[ -][a-zéû]{3,9}\.?|\b[a-z]{3,9}\.? \d\d?,?)[ -]\d{4}|YYYY-MM-DD/i;

/** Writes a new Updated line above the old one, which becomes Prior. */
export function pushUpdated(text: string, day: string, note: string): string {
  const outline = outlineOf(text);
  const at = updatedAt(outline);
  const old = outline.lines[at];
  const said = `${day} (${oneLine(note, 160)}).`;
  if (old === undefined) return spliceLines(text, outline.title?.start ?? 0, 0, ['', `> **Updated** : ${said}`]);
  const label = old.slice(0, UPDATED_LABEL.exec(old)?.[0].length);
  const joint = /^[*_\s:]{0,8}/.exec(old.slice(label.length))?.[0] ?? '';
  const gap = old.trimStart().startsWith('>') ? '>' : '';
  return spliceLines(text, at, 1, [`${label}${joint.trimEnd()} ${said}`, gap, old.replace(UPDATED_LABEL, '$1Prior')]);
}

/** Changes the date of the Updated line, if there is one. A `note` replaces what the line said in parentheses. */
export function setUpdated(text: string, day: string, note?: string): string {
  const outline = outlineOf(text);
  const at = updatedAt(outline);
  const old = outline.lines[at];
  if (old === undefined) return text;
  const line = DATED.test(old) ? old.replace(DATED, day) : `${old.trimEnd()} ${day}`;
  return spliceLines(text, at, 1, [note ? line.replace(/\([^()]*\)/, () => `(${oneLine(note, 160)})`) : line]);
}

export function setFocus(text: string, focus: string): string {
  const section = sectionsOf(outlineOf(text), NOW_SECTIONS).find(({ kind }) => kind === 'focus');
  return section ? replaceBody(text, section, focus) : appendBlock(text, `## Current focus\n\n${focus}`);
}

/** An empty action takes its budget out of the page. */
export function setAction(text: string, budget: string, action: string): string {
  const outline = outlineOf(text);
  const sections = sectionsOf(outline, NOW_SECTIONS);
  const section = sections.find((each) => each.kind === 'budget' && budgetKey(each.text) === budgetKey(budget));
  if (section && !action) {
    const end = (contentLines(outline, section.start, section.ownEnd).at(-1) ?? section.start - 1) + 1;
    const kept = outline.lines.filter((_, at) => at >= section.start && at < end && outline.hidden[at]);
    return spliceLines(
      text,
      section.at,
      end - section.at + Number(outline.lines[end] === '' && kept.length === 0),
      kept,
    );
  }
  if (section) return replaceBody(text, section, action);
  const listed = parseNow(text, '').actions.find((each) => budgetKey(each.budget) === budgetKey(budget));
  const entry = listed && entriesIn(outline, listed.line - 1, outline.lines.length).entries[0];
  const label = entry && /^[^:—]*[:—]\**/.exec(outline.lines[entry.at] ?? '')?.[0];
  if (!action) return entry ? spliceLines(text, entry.at, entry.end - entry.at, []) : text;
  if (entry && label) return spliceLines(text, entry.at, entry.end - entry.at, [`${label} ${oneLine(action, 2000)}`]);
  const last = sections.findLast(({ kind }) => kind === 'budget' || kind === 'actions');
  const block = `### ${budget}\n\n${action}`;
  if (!last) return appendBlock(text, `${fitFor(text, '## Concrete next action if I have…')}\n\n${block}`);
  const end = outline.lines.findLastIndex((line, at) => at < last.ownEnd && /[^\s-]/.test(line)) + 1;
  return spliceLines(text, Math.max(end, last.start), 0, ['', block]);
}

/** The same for "1 hour", "An hour" and "Une heure". */
export function budgetKey(budget: string): string {
  const words = wordsOf(budget);
  if (/half an hour|demi heure/.test(words)) return '30 min';
  if (/half|demi/.test(words)) return 'half day';
  if (/quart/.test(words)) return '15 min';
  return `${/\d+/.exec(words)?.[0] ?? 1} ${/min/.test(words) ? 'min' : /day|jour/.test(words) ? 'day' : 'hour'}`;
}
