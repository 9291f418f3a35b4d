// What the cockpit's pages remember. People edit them, so they are read afresh each time.

import { join } from 'node:path';
import { readText } from '../../files/read';
import type { Heading, Outline } from '../../model/outline';
import type { Cockpit, CockpitLocation, Row } from '../base/model';
import { slugOfLog } from '../base/names';
import { entriesIn, isEmptyCell } from './entries';
import { contentLines, outlineOf, sectionsOf } from './markdown';
import { isTemplatePhrase } from './placeholders';

const DECISIONS: ['gone' | 'decisions', RegExp][] = [
  ['gone', /^prior\b|supersed|replaced|reversed|rejected|\bopen\b|pending/],
  ['decisions', /\bdecisions?\b|\badrs?\b/],
];
export const KEPT_PARTS = { lasting: /later slices/, answers: /\b(?:answers|reponses)\b/, followUps: /follow ups/ };
const MOST_LOGS_READ = 200;

export const architectureOf = ({ folder }: CockpitLocation) => `${folder}/architecture.md`;

/** Empty for a page that is missing or cannot be read: the check reports that, and no job should stop for it. */
export function pageText(root: string, file: string): string {
  try {
    return readText(join(root, file))?.text ?? '';
  } catch {
    return '';
  }
}

/** The sections that hold decisions, with their subsections. */
export function decisionSections(outline: Outline): Heading[] {
  const sections = sectionsOf(outline, DECISIONS);
  const kindOf = ({ at }: Heading) => sections.findLast((each) => each.kind && each.at <= at && at < each.end)?.kind;
  return sections.filter((section) => kindOf(section) === 'decisions');
}

/** Oldest first. One that is struck through no longer stands. */
export function decisionsIn(page: string): Passage[] {
  const outline = outlineOf(page);
  return decisionSections(outline)
    .flatMap((section) => {
      const found = passagesIn(outline, section);
      // A decision may be a heading, with its reason below.
      const isNamed = !DECISIONS.some(([, pattern]) => pattern.test(section.words));
      return isNamed ? found.map((each) => ({ ...each, text: `${section.text}: ${each.text}` })) : found;
    })
    .filter(({ text }) => !/^(?:\*\*)?~~/.test(text));
}

export function withoutDecisions(page: string): string {
  const outline = outlineOf(page);
  const sections = decisionSections(outline);
  return outline.lines.filter((_, at) => !sections.some((each) => each.at <= at && at < each.ownEnd)).join('\n');
}

/** The texts of the latest logs, newest first. */
export function latestLogs({ root, logs }: Cockpit): string[] {
  const dated = logs.filter(({ id }) => slugOfLog(id));
  return dated
    .slice(-MOST_LOGS_READ)
    .reverse()
    .map(({ file }) => pageText(root, file));
}

/** The items of one of the sections in which a log holds what outlasts it. */
export function keptIn(log: string, part: keyof typeof KEPT_PARTS): string[] {
  const pattern = KEPT_PARTS[part];
  const outline = outlineOf(log);
  return outline.headings
    .filter(({ words, level }) => level > 1 && pattern.test(words))
    .flatMap((section) => passagesIn(outline, section))
    .map(({ text }) => text);
}

export const UNANSWERED = 'No answer yet.';

/** How a close starts each row that it adds to the backlog. */
export const FOLLOW_UP = {
  person: 'For a person to check',
  deferred: 'Deferred',
  finding: 'Open finding',
  undone: 'Left undone',
};

/** Of a finding, in its row. */
export const LONGEST_TITLE = 300;

/** The backlog's rows of these kinds that nobody has ticked or struck, newest first. */
export function followUpsIn({ roadmap }: Cockpit, ...kinds: (keyof typeof FOLLOW_UP)[]): Row[] {
  const isOfKind = (text: string) => kinds.some((kind) => text.startsWith(`${FOLLOW_UP[kind]}: `));
  return roadmap.backlog.filter(({ text, done }) => !done && (kinds.length === 0 || isOfKind(text))).reverse();
}

export interface Passage {
  at: number;
  end: number;
  text: string;
}

/** The items of a Markdown list, or its paragraphs. */
export function itemsIn(markdown: string): string[] {
  const outline = outlineOf(`\n${markdown}`);
  return passagesIn(outline, { start: 0, ownEnd: outline.lines.length }).map(({ text }) => text);
}

/** A section's list items, table rows and other paragraphs. */
function passagesIn(outline: Outline, { start, ownEnd }: Pick<Heading, 'start' | 'ownEnd'>): Passage[] {
  const { entries, tables } = entriesIn(outline, start, ownEnd);
  const entryAt = new Map(entries.map((entry) => [entry.at, entry]));
  const passages: Passage[] = [];
  for (const at of contentLines(outline, start, ownEnd)) {
    const [entry, last, line = ''] = [entryAt.get(at), passages.at(-1), outline.lines[at]?.trim()];
    if (at < (last?.end ?? 0) || tables.some(({ rulerAt }) => at === rulerAt || at === rulerAt - 1)) continue;
    if (entry) passages.push({ at, end: entry.end, text: entry.cells.join(' — ') });
    else if (last?.end === at) Object.assign(last, { end: at + 1, text: `${last.text} ${line}` });
    else passages.push({ at, end: at + 1, text: line });
  }
  return passages.filter(({ text }) => !isEmptyCell(text) && !isTemplatePhrase(text));
}
