import type { AskedItem } from '../model/asked-item';
import { oneLine } from '../model/text';

/** A prompt's text without the items that the brief lists as requirements, so that each is said once. */
export function withoutRequirements(markdown: string, requirements: AskedItem[] = []): string {
  const isListed = (item: string) => {
    const said = oneLine(item.replace(/^\S+\s+(?:\[ \]\s+)?/, ''), 2000);
    return requirements.some(({ text }) => text === said || text.endsWith(` — ${said}`));
  };
  const rest = markdown.replace(/^(?:[-*+]|\d{1,3}[.)])[ \t].*(?:\r?\n[ \t]+\S.*)*(?:\r?\n)?/gm, (item) =>
    isListed(item) ? '' : item,
  );
  // A heading goes with the last of its items.
  const isEmpty = (marks: string, next?: string) => next === undefined || next.length <= marks.length;
  return rest === markdown
    ? markdown
    : rest.replace(/^(#{2,6}) .*\s*(?=^(#{1,6}) |(?![\s\S]))/gm, (all, marks, next) =>
        isEmpty(marks, next) ? '' : all,
      );
}
