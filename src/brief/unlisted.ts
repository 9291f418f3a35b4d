import type { AskedItem } from '../model/asked-item';
import { readOutline } from '../model/outline';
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
  return rest === markdown ? markdown : withoutEmptySections(rest);
}

/** A heading goes with the last of its items. */
function withoutEmptySections(markdown: string): string {
  const { lines, headings } = readOutline(markdown);
  const empty = headings.filter(({ level, start, end }) => level > 1 && !lines.slice(start, end).join('').trim());
  return lines.filter((_, line) => !empty.some(({ at, end }) => line >= at && line < end)).join('\n');
}
