import type { ReviewedFile } from '../model/subject';

export type PatchCounts = Pick<ReviewedFile, 'added' | 'removed' | 'hunks'>;

/** The changed lines of each file in git's unified diff, in order. */
export function countPatch(patch: string): PatchCounts[] {
  const sections = patch.split(/(?:^|\n)diff --git /).slice(1);
  const files: PatchCounts[] = [];
  let previous: string | undefined;
  for (const section of sections) {
    const [header, ...lines] = section.replace(/\n$/, '').split('\n');
    const counts = countLines(lines);
    // A file that became a link, or the reverse, is shown as a deletion and then an addition.
    if (header === previous) counts.removed += files.pop()?.removed ?? 0;
    files.push(counts);
    previous = header;
  }
  return files;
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
