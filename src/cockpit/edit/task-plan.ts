// Another tool's task list as a plan of ours: a slice for each group that has an open task.

import { splitLines } from '../../model/lines';
import { plain } from '../../model/outline';
import { count, oneLine } from '../../model/text';
import { phaseKey } from '../base/names';
import { textBetween } from '../read/markdown';
import type { ListedTask, TaskGroup } from '../read/task-list';
import { readTaskList, unnumbered } from '../read/task-list';

export interface TaskSource {
  /** The list, and the documents that it is drawn from, as a prompt names them. */
  file: string;
  beside: string[];
  /** Empty for a list that nothing names, such as a project's TODO.md. */
  title: string;
  /** The prompts that are queued or shipped. We never tick a list, so it may hold their tasks still, beside new ones. */
  known?: { phase: string; title: string; text: string }[];
}

const LONGEST_SLUG = 44;

/** Undefined for a file with no task. `leftOut` are the open items that are not for an agent. */
export function planOfTasks(
  text: string,
  { file, beside, title, known = [] }: TaskSource,
): { plan: string; leftOut: string[] } | undefined {
  const { outline, groups } = readTaskList(text);
  if (groups.length === 0) return undefined;
  const under = (name: RegExp) => {
    const heading = outline.headings.find(({ words }) => name.test(words));
    const said = heading ? textBetween(outline, heading.start, heading.ownEnd) : '';
    return said.replace(/^.*\[[ xX]\] .*\n?/gm, '').trim();
  };
  const overview = under(/^(?:overview|goal|summary)$/);
  const verify = under(/^(?:validation|verification|test) commands$/) || "- The project's tests pass.";
  // "Setup" and "Polish" recur in every list of a project.
  const prefix = title
    .replace(/^(?:tasks|(?:implementation )?plan) ?[:—–-] ?| \(.*/gi, '')
    .replace(/(?<=^.{8,20})\s.*/, '')
    .slice(0, 20);
  const taken = new Set(known.map(({ phase }) => phaseKey(phase)));
  const origin = `It is one part of ${file},`;
  const earlier = known.filter(({ text }) => text.includes(origin));
  const headingOf = (group: TaskGroup) =>
    group.title === outline.title?.text ? '' : oneLine(unnumbered(group.title), 120);
  for (const group of groups) {
    const heading = headingOf(group);
    const built = earlier.filter(({ title }) => !heading || title === plain(heading));
    const lines = new Set(built.flatMap(({ text }) => splitLines(text)));
    for (const task of group.tasks) if (task.state === 'open' && lines.has(`- ${task.text}`)) task.state = 'done';
  }
  const isBuilt = ({ tasks }: TaskGroup) => tasks.some(({ state }) => state === 'open');
  const slices = groups.filter(isBuilt).map((group) => {
    const own = headingOf(group);
    const name = oneLine(own || title || nameFromTasks(group), 120);
    const slug = phaseKey(own ? `${prefix} ${name}` : name)
      .slice(0, LONGEST_SLUG)
      .trim();
    let nth = 1;
    while (taken.has(numbered(slug, nth))) nth++;
    taken.add(numbered(slug, nth));
    const listed = (state: ListedTask['state']) =>
      group.tasks
        .filter((task) => task.state === state)
        .map(itemOf)
        .join('\n');
    const sections = {
      Goal: `${name}. ${origin} at line ${group.at + 1}.${beside.length > 0 ? ` Read ${beside.join(', ')} with it.` : ''}`,
      Context: group.notes.join('\n').replace(/^(?:[\s-]*\n)+|(?:\n[\s-]*)+$/g, ''),
      'Must have': listed('open'),
      'Should have': listed('optional'),
      'Do not': `- Do not change ${file}, not even to tick a task.`,
      Verify: verify,
    };
    const parts = Object.entries(sections).flatMap(([heading, said]) =>
      said.trim() ? `## ${heading}\n\n${said}` : [],
    );
    return [`# ${name}`, `- slug: ${numbered(slug, nth)}`, ...parts].join('\n\n');
  });
  const leftOut = groups.flatMap((group) =>
    group.tasks.flatMap(({ state, text }) =>
      state === 'other' || (state === 'optional' && !isBuilt(group)) ? text : [],
    ),
  );
  return {
    plan:
      slices.length > 0
        ? `Goal: ${oneLine([title || `Do the open tasks of ${file}`, overview].filter(Boolean).join('. '), 600)}\n\n${slices.join('\n\n')}\n`
        : '',
    leftOut,
  };
}

const numbered = (slug: string, nth: number) => (nth > 1 ? `${slug} ${nth}` : slug);

function nameFromTasks({ tasks }: TaskGroup): string {
  const [first, ...others] = tasks.filter(({ state }) => state === 'open');
  const words = oneLine(unnumbered(plain(first?.text ?? '')), 70).replace(/\.$/, '');
  return others.length > 0 ? `${words}, and ${count(others.length, 'more task')}` : words;
}

function itemOf({ text, details }: ListedTask): string {
  return [`- ${text}`, ...details.map((line) => line && `  ${line}`)].join('\n').trimEnd();
}
