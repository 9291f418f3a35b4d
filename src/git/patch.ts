import type { ReviewedFile } from '../model/subject';

export type PatchCounts = Pick<ReviewedFile, 'added' | 'removed' | 'hunks'>;

/** The changed lines of each file in git's unified diff, in order. */
export function countPatch(patch: string): PatchCounts[] {
  return patchSections(patch).map((section) => {
    const parts = section
      .replace(/\n$/, '')
      .split('\ndiff --git ')
      .map((part) => countLines(part.split('\n')));
    return { added: 0, hunks: [], ...parts.at(-1), removed: parts.reduce((sum, { removed }) => sum + removed, 0) };
  });
}

/** The text of each file's part of the diff, in order. */
export function patchSections(patch: string): string[] {
  const sections: string[] = [];
  for (const part of patch.split(/(?<=\n)(?=diff --git )/).filter((each) => each.startsWith('diff --git '))) {
    // A file that became a link, or the reverse, is shown as a deletion and then an addition.
    const continues = sections.at(-1)?.startsWith(part.slice(0, part.indexOf('\n') + 1));
    sections.push(continues ? sections.pop() + part : part);
  }
  return sections;
}

function countLines(lines: string[]): PatchCounts {
  const counts: PatchCounts = { added: 0, removed: 0, hunks: [] };
  let next = 0;
  for (const line of lines) {
    if (line.startsWith('@@')) {
      next = Math.max(1, Number(/\+(\d+)/.exec(line)?.[1]));
    } else if (next > 0 && (line.startsWith('+') || line.startsWith('-'))) {
      const last = counts.hunks.at(-1);
      if (last && last.end >= next - 1) last.end = next;
      else counts.hunks.push({ start: next, end: next });
      counts[line.startsWith('+') ? 'added' : 'removed']++;
      if (line.startsWith('+')) next++;
    } else if (next > 0 && !line.startsWith('\\')) {
      next++;
    }
  }
  // Lines that were removed from the end of the file belong to its last line.
  const last = counts.hunks.at(-1);
  if (last && last.end >= next) {
    last.end = Math.max(1, next - 1);
    last.start = Math.min(last.start, last.end);
  }
  return counts;
}

export function lineCount(text: string): number {
  return text === '' ? 0 : text.replace(/\n$/, '').split('\n').length;
}
