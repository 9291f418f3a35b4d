// What the user changed in a brief, in a form that outlasts the snapshot which that brief was about.

import { diffLibrary } from '../files/libraries';
import type { BriefRequest } from './request';

type Edits = NonNullable<BriefRequest['edits']>;

const linesOf = (text: string) => text.split(/\r?\n/).map((line) => line.trimEnd());

/** Stands for the exchange folder, which is another in each run. */
const EXCHANGE = '<exchange>';

export function editsBetween(composed: string, edited: string, exchange: string): Edits {
  const changes = diffLibrary().diffArrays(linesOf(composed), linesOf(edited));
  const added = changes.flatMap(({ added, value }) => (added ? value.filter(Boolean) : []));
  const kept = new Set(linesOf(edited));
  // A line that the user only wrote more on still has its job to do where it stands.
  const isStruck = (line: string) => line !== '' && !kept.has(line) && !added.some((each) => each.startsWith(line));
  return {
    added: added.map((line) => line.replaceAll(exchange, EXCHANGE)),
    removed: changes.flatMap(({ removed, value }) => (removed ? value.filter(isStruck) : [])),
  };
}

export function addedText(edits: Edits | undefined, exchange: string): string {
  return (edits?.added ?? []).join('\n').replaceAll(EXCHANGE, () => exchange);
}

export function withoutRemoved(brief: string, edits?: Edits): string {
  if (!edits?.removed.length) return brief;
  return linesOf(brief)
    .filter((line) => !edits.removed.includes(line))
    .join('\n');
}
