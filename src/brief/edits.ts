// What the user changed in a brief, in a form that outlasts the snapshot which that brief was about.

import { diffArrays } from 'diff';
import type { BriefRequest } from './request';

type Edits = NonNullable<BriefRequest['edits']>;

const linesOf = (text: string) => text.split(/\r?\n/).map((line) => line.trimEnd());

export function editsBetween(composed: string, edited: string): Edits {
  const changes = diffArrays(linesOf(composed), linesOf(edited));
  const kept = new Set(linesOf(edited));
  return {
    added: changes.flatMap(({ added, value }) => (added ? value.filter(Boolean) : [])),
    removed: changes.flatMap(({ removed, value }) => (removed ? value.filter((line) => line && !kept.has(line)) : [])),
  };
}

export function withoutRemoved(brief: string, edits?: Edits): string {
  if (!edits?.removed.length) return brief;
  return linesOf(brief)
    .filter((line) => !edits.removed.includes(line))
    .join('\n');
}
