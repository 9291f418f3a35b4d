// A report's answers to what its brief listed by id.
import type { AnsweredRequirement, AskedItem, Requirement } from '../../model/asked-item';
import { labelOf } from '../../model/asked-item';
import type { ChecklistItem, Recheck } from '../../model/finding';
import { plainOf, trimSeparators } from './lines';

const ID = /^\[?([A-Z]\d{1,4})\]?(?![\p{L}\d])/iu;
const SEPARATOR = /^ ?[:.)—–-]? ?/;

/** The item that a line opens with, and what follows its id and, if that is repeated, its name. */
export function itemAt(line: string, items: AskedItem[]): { item: AskedItem; rest: string } | undefined {
  const [opening, id] = ID.exec(line) ?? [];
  const item = items.find((each) => each.id === id?.toUpperCase());
  if (!item || !opening) return undefined;
  const rest = line.slice(opening.length).replace(SEPARATOR, '');
  const label = [labelOf(item), `(${labelOf(item)})`].find((each) => rest.toLowerCase().startsWith(each.toLowerCase()));
  return { item, rest: rest.slice(label?.length ?? 0).replace(label ? SEPARATOR : '', '') };
}

/** Ties each answer to the item that it names, by id or by name. Of two answers to one item, the worse counts. */
export function checklistFor(items: AskedItem[], answers: ChecklistItem[]): ChecklistItem[] {
  const named = answers.map((answer): ChecklistItem => {
    const written = plainOf(answer.item);
    const item =
      itemAt(written, items)?.item ?? items.find((each) => labelOf(each).toLowerCase() === written.toLowerCase());
    return item ? { ...answer, id: item.id, item: labelOf(item) } : answer;
  });
  const rank = ({ result }: ChecklistItem) => ['FAIL', 'WARN', 'PASS'].indexOf(result);
  const worst = named.toSorted((a, b) => rank(a) - rank(b));
  return named.filter((answer) => answer === worst.find(({ id, item }) => id === answer.id && item === answer.item));
}

/** Only a plain "fixed" is one. An item that is answered both ways is still there. */
export function rechecksFor(items: AskedItem[], entries: string[]): Recheck[] {
  const answers = entries.flatMap((entry): Recheck[] => {
    const { item, rest = '' } = itemAt(entry.replace(/\*\*|__/g, '').trim(), items) ?? {};
    const [said, fixed] =
      /^(?:(fixed)(?=\.?$|[.,:;] | ?[—–(]| --? )|still (?:there|present|open)|(?:not |un|part\w+ )fixed)/i.exec(rest) ??
      [];
    return item && said
      ? [{ id: item.id, fixed: fixed !== undefined, note: trimSeparators(rest.slice(said.length)) }]
      : [];
  });
  return items.flatMap(({ id }) => {
    const own = answers.filter((answer) => answer.id === id);
    return own.find(({ fixed }) => !fixed) ?? own.at(-1) ?? [];
  });
}

const WRITERS_ANSWERS: [AnsweredRequirement['answer'], RegExp][] = [
  ['not done', /^(?:not (?:done|met|kept)|part(?:ly|ial(?:ly)?)(?: done)?)\b/i],
  ['needs a person', /^needs a person\b/i],
  ['done', /^(?:done|kept)(?=\.?$|[.:;] | ?[—–(]| --? |,? (?:in|at|see) )/i],
];

/** Only a plain "done" is one, and of two answers the worse counts. */
export function requirementsFor(items: Requirement[], entries: string[]): AnsweredRequirement[] {
  const said = entries.flatMap((entry) => itemAt(entry.replace(/\*\*|__|[✅✓] ?/g, '').trim(), items) ?? []);
  return items.map((item) => {
    const own = said.filter((each) => each.item.id === item.id).map(({ rest }) => rest.replace(/^`([a-z ]+)`/i, '$1'));
    for (const [answer, words] of WRITERS_ANSWERS) {
      const rest = own.find((each) => words.test(each));
      if (rest !== undefined) return { ...item, answer, note: trimSeparators(rest.replace(words, '')) };
    }
    return { ...item, answer: 'no answer', note: own[0] ?? '' };
  });
}
