import type { Requirement } from '../../model/asked-item';
import { oneLine, wordsOf } from '../../model/text';
import { contentLines, outlineOf } from './markdown';
import { type PromptSection, parsePromptBody } from './prompt-body';
import type { ListedTask } from './task-list';
import { readTaskList, taskLine } from './task-list';

const LONGEST = 600;
const MARKER = /^(\s*)(?:[-*+]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?/;
const LABEL = /^(?:#{1,6}\s+(.*)|(?:\*\*|__)([^*_]+)(?:\*\*|__):?|([^.:`]{1,40}):)\s*$/;
const INLINE_LABEL = /^(?:\*\*|__)?([^.:`*_]{1,30})(?:\*\*|__)?\s?:/;
const OPTIONAL =
  /^(?:should|could|nice to|optional|stretch|defer|later|if time|won t|out\b|not in scope|non goal|souhait|facultati|report[e ]|plus tard|hors)/;
const PLACEHOLDER = /^(?:<[^<>]*>|none\.?|n\/a)$/i;
const SAYS_NOT = /^\W*(?:do not|don['’]t|never|no|must not|ne|n['’]|pas|jamais)\b/i;

/** A prompt's must-haves, do-nots and verify items, numbered in that order. */
export function requirementsOf(prompt: string): Requirement[] {
  const { scope, doNots, verify, endOfSession } = parsePromptBody(prompt).sections;
  const { groups, isNumbered } = readTaskList(prompt);
  // In another tool's list the boxes are the work, whatever their headings are called.
  const boxes = isNumbered || !scope ? groups.flatMap(({ tasks }) => tasks) : [];
  const isBox = (entry: string) => boxes.some(({ text }) => entry.startsWith(oneLine(text, LONGEST)));
  const entries = (section?: PromptSection, ranked = false) =>
    entriesOf(section, ranked).filter((entry) => !isNumbered || !isBox(entry));
  const isTaken = ({ text }: ListedTask) => !isNumbered && [doNots, verify].some((each) => each?.text.includes(text));
  const tasks = boxes.filter(
    (task) => task.state === 'open' && !isTaken(task) && !endOfSession?.text.includes(task.text),
  );
  const musts = [...entries(scope, true), ...tasks.map((task) => oneLine(taskLine(task), LONGEST))];
  const items: Omit<Requirement, 'id'>[] = [
    ...musts.filter((text) => !PLACEHOLDER.test(text)).map((text) => ({ kind: 'must' as const, text })),
    ...entries(doNots).map((text) => ({
      kind: 'do-not' as const,
      text: SAYS_NOT.test(text) ? text : `Under "${doNots?.heading}" — ${text}`,
    })),
    ...entries(verify).map((text) => ({ kind: 'verify' as const, text: `Verify — ${text}` })),
  ];
  return items.map((item, at) => ({ id: `R${at + 1}`, ...item }));
}

interface Entry {
  text: string;
  listed: boolean;
  optional: boolean;
}

/** Its list items, each with what is nested in it, or else its paragraphs. `ranked`: some may be marked as optional. */
function entriesOf(section: PromptSection | undefined, ranked = false): string[] {
  if (!section) return [];
  const isOptional = (label = '') => ranked && OPTIONAL.test(wordsOf(label));
  const outline = outlineOf(`\n${section.text}`);
  const entries: Entry[] = [];
  let optional = isOptional(section.heading);
  let open: Entry | undefined;
  let depth = 0;
  let last = -1;
  for (const at of contentLines(outline, 0, outline.lines.length)) {
    const line = outline.lines[at] ?? '';
    if (!line.trim()) continue;
    const follows = at === last + 1;
    last = at;
    const marker = MARKER.exec(line);
    const indent = line.length - line.trimStart().length;
    const text = line.slice(marker?.[0].length ?? 0).trim();
    const label = marker || indent > 0 ? null : LABEL.exec(line);
    if (label) {
      optional = isOptional(label[1] ?? label[2] ?? label[3]);
      open = undefined;
    } else if (open && ((open.listed && indent > depth + 1) || (follows && !marker))) {
      open.text += ` ${text}`;
    } else {
      open = { text, listed: marker !== null, optional: optional || isOptional(INLINE_LABEL.exec(text)?.[1]) };
      depth = indent;
      entries.push(open);
    }
  }
  const wanted = entries.filter((entry) => !entry.optional && !PLACEHOLDER.test(entry.text));
  const listed = wanted.filter((entry) => entry.listed);
  return (listed.length > 0 ? listed : wanted).map(({ text }) => oneLine(text, LONGEST));
}
