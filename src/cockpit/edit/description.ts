import { posix } from 'node:path';
import { globLibrary } from '../../files/libraries';
import { fillTemplate } from '../../files/shipped';
import { CockpitError } from '../../model/errors';
import { fencedLines, splitLines } from '../../model/lines';
import { inert } from '../../model/memory';
import { printable } from '../../model/text';
import type { Cockpit } from '../base/model';
import { leavesProject } from '../base/names';
import { outlineOf, textBetween } from '../read/markdown';
import { decisionSections, withoutDecisions } from '../read/memory';
import { writtenPages } from '../read/templates';
import type { Edit } from './edit';
import { changeFile, isTaken } from './edit';
import { unfenced } from './planned-slices';
import { appendBlock, spliceLines } from './splice';

export interface Description {
  edit: Edit;
  /** The paths that the draft names and the project lacks. Each is marked in its page. */
  missing: string[];
}

const PAGES = [
  { name: 'architecture.md', title: /architecture/ },
  { name: 'carte.md', title: /\bmap\b|carte/ },
];

/** Puts an agent's draft in the pages that are still blank. `files` are the project's, relative to its root. */
export function descriptionEdit(cockpit: Cockpit, draft: string, files: string[]): Description {
  const { root, folder } = cockpit;
  const outline = outlineOf(unfenced(splitLines(printable(draft))).join('\n'));
  const titles = outline.headings.filter(({ level }) => level === 1);
  const missing = new Set<string>();
  const checked = (span: string, path: string) => {
    if (!isMissing(root, files, path)) return span;
    missing.add(path);
    return `${span} (not found)`;
  };
  const edits = PAGES.flatMap(({ name, title }) => {
    const file = `${folder}/${name}`;
    const part = titles.find(({ words }) => title.test(words));
    if (!part || writtenPages(cockpit).includes(file)) return [];
    // Decisions are the project's to make, and every later agent is held to them.
    const lines = splitLines(withoutDecisions(textBetween(outline, part.start, part.end)));
    const fenced = fencedLines(lines);
    const body = lines
      .map((line, at) => (fenced[at] ? line : inert(line).replace(/`([^`]+)`/g, checked)))
      .join('\n')
      .trim();
    const values = { project: cockpit.name, folder };
    return body
      ? changeFile(root, file, (page) => withBody(page || fillTemplate(`cockpit/${name}`, values), body))
      : [];
  });
  if (titles.length === 0)
    throw new CockpitError(
      'unreadable',
      "The draft has neither an Architecture nor a Map page. Read the agent's report to see what it wrote.",
    );
  return { edit: { title: 'Describe the project', root, files: edits }, missing: [...missing] };
}

/** The draft takes the place of the blank sections. All else stays. */
function withBody(page: string, body: string): string {
  const outline = outlineOf(page);
  const [decisions] = decisionSections(outline);
  const sections = outline.headings.filter(
    (each) => each !== outline.title && each.at < (decisions?.at ?? outline.lines.length),
  );
  const [first, last] = [sections[0], sections.at(-1)];
  if (first && last) return spliceLines(page, first.at, last.ownEnd - first.at, [body, '']);
  if (decisions) return spliceLines(page, decisions.at, 0, [body, '']);
  // The map has its table already, which the draft's rows carry on.
  const [head = '', , ...rows] = splitLines(body);
  const table = head.startsWith('|') ? outline.lines.indexOf(head) : -1;
  const end = table < 0 ? -1 : [...outline.lines, ''].findIndex((line, at) => at > table && !line.startsWith('|'));
  return end < 0 ? appendBlock(page, body) : spliceLines(page, end, 0, rows);
}

/** Only what looks like a path can be missing: it has a folder, or ends as one of the project's files does. */
function isMissing(root: string, files: string[], written: string): boolean {
  const path = written.replace(/^\.\/|(?::\d+(?:-\d+)?|#.*)$/g, '');
  if (/[\s:=<>{}]|^[/@~-]/.test(path)) return false;
  const ending = posix.extname(path);
  if (!path.includes('/') && !(ending && files.some((file) => file.endsWith(ending)))) return false;
  if (leavesProject(path)) return true;
  const matches = path.includes('*')
    ? globLibrary()([path, `${path.replace(/\/$/, '')}/**`], { dot: true })
    : undefined;
  return !isTaken(root, path) && !files.some((file) => matches?.(file) || `/${file}`.endsWith(`/${path}`));
}
