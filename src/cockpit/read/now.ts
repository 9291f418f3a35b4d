import { type Heading, type Outline, plain } from '../../model/outline';
import { wordsOf } from '../../model/text';
import { findDay } from '../base/dates';
import type { Item, Now } from '../base/model';
import { entriesIn, isEmptyCell, LIST_MARKER } from './entries';
import { contentLines, outlineOf, sectionsOf } from './markdown';

export const BUDGET =
  /\b(?:\d+ ?|(?:an?|one|une?|two|deux|half|demi|full|whole|quart d) )(?:min(?:ute)?s?|h|hrs?|hours?|heures?|days?|jours?|journee)\b/;

export const NOW_SECTIONS: ['distractions' | 'constraints' | 'focus' | 'budget' | 'actions', RegExp][] = [
  ['distractions', /distract|distrai|dispers|\bignore|not now|a eviter|do not focus|don t focus/],
  ['constraints', /constraint|contrainte/],
  ['focus', /\bfocus\b|priorit|objecti|working on|current goal|\bcap\b/],
  ['budget', BUDGET],
  ['actions', /\bactions?\b|next step|if i have|si j ai/],
];

export function parseNow(text: string, file: string): Now {
  const outline = outlineOf(text);
  const sections = sectionsOf(outline, NOW_SECTIONS);
  const ofKind = (wanted: string) => sections.filter(({ kind }) => kind === wanted);
  const items = (kind: string) => ofKind(kind).flatMap((section) => itemsOf(outline, section, file));
  const headed = ofKind('budget').flatMap((section) => {
    const item = paragraphOf(outline, section, file);
    return item ? [{ ...item, budget: section.text }] : [];
  });
  const listed = items('actions').flatMap((item) => {
    const [, budget = '', action = ''] = /^([^:—]{1,40})[:—](.*)$/.exec(item.text) ?? [];
    return BUDGET.test(wordsOf(budget)) ? [{ ...item, budget: budget.trim(), text: action.trim() }] : [];
  });
  const [focus] = ofKind('focus');
  return {
    file,
    updated: updatedIn(outline, file),
    focus: focus && paragraphOf(outline, focus, file),
    actions: [...headed, ...listed],
    distractions: items('distractions'),
    constraints: items('constraints'),
  };
}

export const UPDATED_LABEL = /^([>\s*_]*)((?:last )?updated|mise? [àa] jour|derni[èe]re mise [àa] jour)\b/i;

/** The position of the line that opens with "Updated", or -1. */
export function updatedAt({ lines, hidden }: Outline): number {
  return lines.findIndex((line, at) => !hidden[at] && UPDATED_LABEL.test(line));
}

/** Its text is empty when the line holds no date that reads one way. */
export function updatedIn(outline: Outline, file: string): Item | undefined {
  const at = updatedAt(outline);
  return at < 0 ? undefined : { file, line: at + 1, text: findDay(outline.lines[at] ?? '') ?? '' };
}

function paragraphOf(outline: Outline, { start, ownEnd }: Heading, file: string): Item | undefined {
  const found = contentLines(outline, start, ownEnd);
  const lines = found.map((at) => outline.lines[at]?.replace(/^\s*>/, '').replace(LIST_MARKER, ''));
  return found[0] === undefined ? undefined : { file, line: found[0] + 1, text: plain(lines.join(' ')) };
}

function itemsOf(outline: Outline, section: Heading, file: string): Item[] {
  const { entries } = entriesIn(outline, section.start, section.ownEnd);
  const items = entries.map(({ at, cells }) => ({ file, line: at + 1, text: plain(cells.join(' — ')) }));
  const found = items.length > 0 ? items : [paragraphOf(outline, section, file) ?? []].flat();
  return found.filter(({ text }) => !isEmptyCell(text));
}
