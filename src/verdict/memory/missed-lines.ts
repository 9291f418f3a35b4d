// The lines that no test vouches for, followed into the code as it is now.

import type { Mutant } from '../../model/mutant';
import { isMissed, LONGEST_QUOTE } from '../../model/mutant';
import type { Run } from '../../model/run';
import { relocate } from '../citations/relocate';

export interface MissedLine {
  run: Run;
  mutant: Mutant;
  /** Where it is now. */
  line: number;
}

/** Its line in a later version of the file, unless that line has been rewritten. */
export function lineNow({ line, around = [] }: Mutant, lines: string[]): number | undefined {
  const trimmed = (text = '') => text.trim().slice(0, LONGEST_QUOTE).trim();
  if (around.every((text, at) => trimmed(lines[line - 2 + at]) === text.trim())) return line;
  const excerpt = { startLine: line - 1, lines: around };
  return relocate({ line, excerpt, location: 'matches', inDiff: true }, lines.map(trimmed));
}

/** `runs` come newest first, and the newest that tried a line speaks for it. */
export function missedLinesIn(runs: Run[], file: string, lines: string[]): MissedLine[] {
  const tried = runs.flatMap((run) =>
    (run.mutants ?? []).flatMap((mutant) => (mutant.file === file && mutant.around ? { run, mutant } : [])),
  );
  const inDoubt = new Set(tried.flatMap(({ mutant }) => (isMissed(mutant) ? mutant.around?.[1] : [])));
  const latest = new Map<number, MissedLine>();
  for (const { run, mutant } of tried.filter((each) => inDoubt.has(each.mutant.around?.[1]))) {
    const line = lineNow(mutant, lines);
    if (line !== undefined && !latest.has(line)) latest.set(line, { run, mutant, line });
  }
  return [...latest.values()].filter(({ mutant }) => isMissed(mutant));
}

/** The runs whose work is in the user's checkout: their own, and the slices that have landed. */
export function runsOnCheckout(runs: Run[]): Run[] {
  return runs.flatMap((run) => {
    if (!run.queue) return run.checkout ? [] : [run, ...runsOnCheckout(run.children.toReversed())];
    const landed = run.slices?.filter(({ prompt }) => run.landed?.some((each) => each.prompt === prompt));
    return run.children.filter(({ id }) => landed?.some(({ runId }) => runId === id)).reverse();
  });
}
