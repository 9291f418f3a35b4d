// A Markdown task list, as Spec Kit, Kiro, OpenSpec and ralphex write them.

import { stripVTControlCharacters } from 'node:util';
import type { Heading, Outline } from '../../model/outline';
import { plain } from '../../model/outline';
import { outlineOf } from './markdown';

export interface ListedTask {
  text: string;
  /** `other`: no agent is to build it. It is a step for a person, a checkpoint, or no task at all. */
  state: 'open' | 'optional' | 'done' | 'other';
  at: number;
  /** The lines beneath it that are no tasks. */
  details: string[];
  children: ListedTask[];
}

export interface TaskGroup {
  title: string;
  at: number;
  /** What it says beside its tasks. */
  notes: string[];
  /** In the file's order, whatever their depth. */
  tasks: ListedTask[];
}

export interface TaskList {
  outline: Outline;
  groups: TaskGroup[];
  /** The groups have numbers, so the file is plainly a list of tasks. */
  isNumbered: boolean;
}

/** Kiro marks an optional task with a star, and one that was begun with a dash or a tilde. */
const BOX = /^\s*(?:[-*+•]|\d+[.)])\s*\[\s?([xX✓✔~/-]?)\s?\](?!\()(\\?\*(?=\s))?\s*(\S.*)/;
const NUMBERED = /^[^\p{L}\d]*(?:\p{L}+[ -]){0,2}\p{L}?\d/u;
const BY_HAND = String.raw`manual(?:ly)?(?: \w+)? (?:steps?|tasks?|test|verif|check|qa\b|actions?|review|validat|confirm|follow)`;
const TAGGED = String.raw`[([](?:manual(?:ly)?|human|by hand)(?: \w+)?[)\]]|(?:^|[:—–-] )(?:manual|human)(?::|$)`;
const MANUAL_TASK = new RegExp(
  `^(?:${BY_HAND}|manually |move th(?:is|e) plan\\b|(?:final )?checkpoint(?: ?[-:—–]|$))|${TAGGED}`,
  'i',
);
const MANUAL_HEADING = new RegExp(
  `^(?:${BY_HAND}|post.?(?:completion|merge|deploy)|after (?:the )?(?:merg|deploy|release)|(?:human|operator) (?:steps|tasks|actions))|(?:^|(?:steps|tasks|do|done) )(?:by hand|for (?:an? |the )?(?:person|human|user|operator)s?)$|${TAGGED}`,
  'i',
);
const NO_TASKS =
  /^(?:success|acceptance) criteria$|^definition of done$|^(?:out of scope|non goals?|notes|open questions|overview|context)$/;

export function readTaskList(text: string): TaskList {
  // A rule above the title opens no front matter.
  const outline = outlineOf(stripVTControlCharacters(text).replace(/^---(?=\s*\n# [A-Z])/, ''));
  const sections = sectionsIn(outline);
  const listing = sections.filter(({ tasks }) => tasks.length > 0);
  const innermost = (path: Heading[]) => path.findLast((heading) => NUMBERED.test(heading.text));
  // A phase with tasks of its own stays whole, or "Layer 1 tests" would be built apart from what they test.
  const whole = new Set(listing.flatMap(({ path }) => (isManual(path) ? [] : (innermost(path) ?? []))));
  const numbered = (path: Heading[]) => path.find((heading) => whole.has(heading)) ?? innermost(path);
  const parentOf = (path: Heading[], heading: Heading) => `${path[path.indexOf(heading) - 1]?.at} ${heading.level}`;
  // "Final phase" stands among the numbered ones.
  const ranks = new Set(
    listing.flatMap(({ path }) => [numbered(path) ?? []].flat().map((each) => parentOf(path, each))),
  );
  const tops = listing.flatMap(({ tasks }) => tasks);
  const isByItem = ranks.size === 0 && tops.some(({ text }) => /^\W*\d+[.)]\W* /.test(text));

  const groups = new Map<Heading | ListedTask | undefined, TaskGroup>();
  for (const { path, notes, tasks } of sections) {
    const head =
      ranks.size > 0 ? (numbered(path) ?? path.findLast((each) => ranks.has(parentOf(path, each)))) : path.at(-1);
    const isOther =
      isManual(path) ||
      (head && NO_TASKS.test(head.words)) ||
      (ranks.size > 0 && !numbered(path) && (!head || head.words.endsWith('checklist')));
    for (const task of tasks) settle(task, isOther ? 'other' : undefined);
    if (isByItem) {
      for (const task of tasks) {
        const [title, inner] = [plain(task.text), task.children.flatMap(flattened)];
        groups.set(task, {
          title,
          at: task.at,
          ...(inner.length > 0 ? { notes: task.details, tasks: inner } : { notes: [], tasks: [task] }),
        });
      }
      continue;
    }
    const group = groups.get(head) ?? {
      title: head?.text ?? outline.title?.text ?? '',
      at: head?.at ?? 0,
      notes: [],
      tasks: [],
    };
    groups.set(head, group);
    if (!isOther) group.notes.push(...notes);
    group.tasks.push(...tasks.flatMap(flattened));
  }
  return {
    outline,
    groups: [...groups.values()].filter(({ tasks }) => tasks.length > 0),
    isNumbered: isByItem || ranks.size > 0,
  };
}

/** A title without its "Task 2:", "2.1" or "T014 [P]". */
export function unnumbered(title: string): string {
  const number = /^(?:\p{L}+ (?:\d[\d.]*[a-z]?|N) ?[:.)—–-]|T?\d[\d.]*[:)]?(?= ))\s*(?:\[(?:P|US\d+)\]\s*)*/u;
  return title.replace(number, '') || title;
}

/** A task with what is written beneath it, on one line. */
export function taskLine({ text, details }: ListedTask): string {
  return [text, ...details.map((line) => line.trim())].join(' ').trim();
}

const isManual = (path: Heading[]) => path.some(({ text }) => MANUAL_HEADING.test(unnumbered(text)));

const flattened = (task: ListedTask): ListedTask[] => [task, ...task.children.flatMap(flattened)];

function settle(task: ListedTask, above?: ListedTask['state']): void {
  if (task.state !== 'done')
    task.state = above === 'other' || MANUAL_TASK.test(unnumbered(plain(task.text))) ? 'other' : (above ?? task.state);
  for (const child of task.children)
    settle(child, task.state === 'other' || task.state === 'optional' ? task.state : above);
}

/** Kiro often writes "2.1" flush with the "2." that it belongs to. */
function numberedAbove({ text }: ListedTask, above?: ListedTask): ListedTask | undefined {
  const number = /^\W*(\d+)\.\d/.exec(text)?.[1];
  return number && /^\W*(\d+)[.)]\W* /.exec(above?.text ?? '')?.[1] === number ? above : undefined;
}

/** What stands under each heading, with the headings above it. */
function sectionsIn({ lines, hidden, headings, title }: Outline) {
  let path: Heading[] = [];
  return [undefined, ...headings].map((heading) => {
    if (heading && heading !== title) path = [...path.filter(({ level }) => level < heading.level), heading];
    const notes: string[] = [];
    const tasks: ListedTask[] = [];
    let open: { task: ListedTask; indent: number }[] = [];
    const end = heading ? heading.ownEnd : (headings[0]?.at ?? lines.length);
    for (let at = heading?.start ?? 0; at < end; at++) {
      const line = (lines[at] ?? '').replace(/^[\t \u00a0]+/, (space) =>
        space.replaceAll('\t', '    ').replaceAll('\u00a0', ' '),
      );
      const indent = line.search(/\S/);
      const [, mark = '', star, text] = (!hidden[at] && BOX.exec(line)) || [];
      const isWrapped = !text && !hidden[at] && lines[at - 1]?.trim() && /^\s*[\p{L}\d`(]/u.test(line);
      if (indent >= 0 && !isWrapped && !(hidden[at] && hidden[at - 1]))
        open = open.filter((each) => each.indent < indent);
      const inside = open.at(-1);
      if (text === undefined) {
        if (inside) inside.task.details.push(line.slice(Math.min(Math.max(indent, 0), inside.indent + 2)));
        else notes.push(line);
        continue;
      }
      const state = /[xX✓✔]/.test(mark) || /^~~.*~~\s*$/.test(text) ? 'done' : star ? 'optional' : 'open';
      const task: ListedTask = { text: text.trim(), state, at, details: [], children: [] };
      ((inside?.task ?? numberedAbove(task, tasks.at(-1)))?.children ?? tasks).push(task);
      open.push({ task, indent });
    }
    return { path, notes, tasks };
  });
}
