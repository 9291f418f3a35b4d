// Which of many reviews speaks for the code now.

import { backendName } from '../../backends/names';
import { partsOf } from '../../model/relation';
import { kindOf } from '../../model/roles';
import type { Run, RunFinding } from '../../model/run';
import { count } from '../../model/text';
import { isSettled } from '../recommend';

/** A file's state in a few words: its open findings, or else the latest review that covered it. */
export function reviewStateOf(
  runs: Run[],
  listed: { run: Run; finding: RunFinding }[],
  path: string,
  unsaved: boolean,
): { run: Run; text: string } | undefined {
  const open = listed.filter(({ finding }) => finding.file === path && !isSettled(finding));
  const latest = reviewsIn(runs).find((run) => covers(run, path) && run.outcome !== 'cancelled');
  const run = latest?.outcome === 'running' ? latest : (open[0]?.run ?? latest);
  return run && { run, text: stateText(run, path, unsaved, open.length) };
}

function stateText(run: Run, path: string, unsaved: boolean, open: number): string {
  const who = run.backend ? backendName(run.backend) : 'several reviewers';
  if (run.outcome === 'running') return `under review by ${who}`;
  const isChanged = unsaved || run.staleFiles.includes(path) || (run.stale && run.staleFiles.length === 0);
  if (open > 0) return `${count(open, 'open finding')}${isChanged ? ', changed since review' : ''}`;
  if (run.recommendation === 'unverified') return 'last review unverified';
  if (isChanged) return 'changed since review';
  // A GO that our own checks do not back is never shown as one.
  return run.recommendation === 'ship' ? `GO from ${who}` : `reviewed by ${who}: ${run.recommendation}`;
}

/** One reviewer of a group speaks through the group, and a judge or a reply through the review. */
function reviewsIn(runs: Run[]): Run[] {
  const flatten = (run: Run): Run[] => [run, ...partsOf(run).flatMap(flatten)];
  return runs
    .flatMap(flatten)
    .filter(({ role }) => kindOf(role) === 'review')
    .sort((a, b) => b.startedAt.localeCompare(a.startedAt));
}

function covers({ subject }: Run, path: string): boolean {
  const whole = !(subject?.target.kind === 'files' && subject.target.lines);
  const live =
    subject?.target.kind !== 'commit' && subject?.target.kind !== 'range' && subject?.target.kind !== 'branch';
  return whole && live && (subject?.files.some((file) => file.path === path) ?? false);
}
