import { type Outline, plain } from '../../model/outline';
import type { Roadmap, Row } from '../base/model';
import { type Entry, entriesIn, isEmptyCell } from './entries';
import { outlineOf, type Section, sectionsOf } from './markdown';
import { updatedIn } from './now';

export type RoadmapPart = 'next' | 'inFlight' | 'blocked' | 'queue' | 'backlog' | 'shipped' | 'scoreboard';

const PARTS: [RoadmapPart, RegExp][] = [
  ['scoreboard', /scoreboard|tableau/],
  ['next', /^(?:now|next|up next|maintenant)\b/],
  ['backlog', /backlog|post launch|non criti|\blater\b|plus tard|someday/],
  ['queue', /queue|attente|ensuite|a venir|after next/],
  ['inFlight', /in ?flight|in progress|under ?way|en cours|en vol/],
  ['blocked', /\bblock|bloqu|blocage|parked/],
  ['shipped', /shipped|\blivree?s?\b|\bdone\b|termine|completed/],
  ['next', /\bnext\b|prochain|a livrer/],
];

export const COLUMNS = {
  title: /^(?:item|title|titre|element|sujet|tache|slice|task|what)\b/,
  prompt: /prompt/,
  status: /^(?:status|statut|state|etat)\b/,
  phase: /^phase/,
  date: /^date/,
  commit: /^commit/,
  log: /\blog\b|journal/,
};

export function parseRoadmap(text: string, file: string): Roadmap {
  const outline = outlineOf(text);
  const sections = roadmapSections(outline);
  const rows = (part: RoadmapPart) =>
    sections
      .filter(({ kind }) => kind === part)
      .flatMap(({ start, ownEnd }) => entriesIn(outline, start, ownEnd).entries)
      .flatMap((entry) => rowOf(entry, file) ?? []);
  return {
    file,
    updated: updatedIn(outline, file),
    hasNext: sections.some(({ kind }) => kind === 'next'),
    next: rows('next'),
    inFlight: rows('inFlight'),
    blocked: rows('blocked'),
    queue: rows('queue'),
    backlog: rows('backlog'),
    shipped: rows('shipped'),
  };
}

/** A subheading that means nothing to us belongs to the section above it. */
export function roadmapSections(outline: Outline): Section<RoadmapPart>[] {
  let parent: Section<RoadmapPart> | undefined;
  return sectionsOf(outline, PARTS).map((section) => {
    if (section.kind) parent = section;
    return parent && section.at < parent.end ? { ...section, kind: parent.kind } : section;
  });
}

/** Undefined for an entry that only holds the place of one. */
export function rowOf({ at, cells, table }: Entry, file: string): Row | undefined {
  const column = (pattern: RegExp) => table?.columns.findIndex((name) => pattern.test(name)) ?? -1;
  const isRank = (cell: string) => /^\d{1,3}\.?$/.test(cell);
  const titleAt = column(COLUMNS.title) < 0 ? cells.findIndex((cell) => !isRank(cell)) : column(COLUMNS.title);
  const title = cells[titleAt] ?? '';
  if (isEmptyCell(title)) return undefined;
  const place = { file, line: at + 1 };
  const prompt = promptIn(cells[column(COLUMNS.prompt)] ?? title, column(COLUMNS.prompt) >= 0);
  const others = cells.filter((cell, index) => index !== titleAt && !isRank(cell) && !isEmptyCell(cell));
  return {
    ...place,
    text: plain(title.replace(/^\[[ xX]\]/, '')),
    detail: others.map(plain).join(' · '),
    status: plain(cells[column(COLUMNS.status)] ?? '') || undefined,
    prompt: prompt ? { ...place, text: prompt } : undefined,
    done: /^(?:\*\*)?~~|^\[[xX]\]/.test(title),
  };
}

/** Outside a Prompt column, a Markdown file counts only when it is named or placed like a prompt. */
function promptIn(cell: string, ownColumn: boolean): string | undefined {
  const quoted = [...cell.matchAll(/\]\(([^()]+)\)|`([^`]+)`/g)].map((match) => match[1] ?? match[2] ?? '');
  const paths = [...quoted, ...cell.split(/[\s()[\]`*~,;]+/)].filter((word) => /\.md$/i.test(word));
  return paths.find((path) => !path.includes('://') && (ownColumn || /sessions\/|(?:^|\/)phase-/i.test(path)));
}
