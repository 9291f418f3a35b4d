import { join } from 'node:path';
import { diffLibrary } from '../files/libraries';
import { readText } from '../files/read';
import { openFrozen } from '../git/frozen';
import type { RunRecord } from '../model/record';
import type { LineRange, Target } from '../model/subject';
import { frozenFolder } from '../runs/frozen-folder';
import type { Project } from '../runs/project';

/** Past this many changed lines the file has been rewritten, and is reviewed whole. */
const MOST_EDITS = 2000;

/** A review's target, with its selected lines moved to where their code is now. If that is gone, it is the whole file. */
export async function followSelection(project: Project, review: RunRecord, target: Target): Promise<Target> {
  const { subject, frozenIn = review.id } = review;
  const path = subject?.files[0]?.path;
  if (target.kind !== 'files' || !target.lines || !subject || !path) return target;
  const before = await openFrozen(project, subject, frozenFolder(project, frozenIn)).read(path, 'new');
  const now = readText(join(project.root, path))?.text;
  if (now === undefined) return target;
  return { ...target, lines: before === undefined ? undefined : movedRange(target.lines, before, now) };
}

/** It takes in whatever replaces a selected line, or is put between two of them. */
export function movedRange(range: LineRange, before: string, now: string): LineRange | undefined {
  return rangeMover(before, now)(range);
}

/** The same for many ranges of one file. */
export function rangeMover(before: string, now: string): (range: LineRange) => LineRange | undefined {
  const linesOf = (text: string) => text.split(/\r?\n/).map((line) => line.trim());
  const edits = diffLibrary().diffArrays(linesOf(before), linesOf(now), { maxEditLength: MOST_EDITS }) ?? [];
  return ({ start, end }) => {
    const covered: number[] = [];
    let [oldLine, newLine] = [1, 1];
    let replacesSelected = false;
    for (const { added, removed, count } of edits) {
      const [first, last] = [Math.max(oldLine, start), Math.min(oldLine + count - 1, end)];
      if (added && replacesSelected) covered.push(newLine, newLine + count - 1);
      if (!added && !removed && first <= last) covered.push(first + newLine - oldLine, last + newLine - oldLine);
      replacesSelected = removed && first <= last;
      if (!added) oldLine += count;
      if (!removed) newLine += count;
    }
    return covered.length > 0 ? { start: Math.min(...covered), end: Math.max(...covered) } : undefined;
  };
}
