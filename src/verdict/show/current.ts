// Which of many reviews speaks for the code now.

import { backendName } from '../../backends/names';
import { partsOf } from '../../model/relation';
import { kindOf } from '../../model/roles';
import type { Run, RunFinding } from '../../model/run';
import { count } from '../../model/text';
import { isSettled } from '../recommend';

/** A file's state in a few words, from the latest review that covered it. */
export function reviewStateOf(runs: Run[], path: string, unsaved: boolean): { run: Run; text: string } | undefined {
  const covering = reviewsIn(runs).filter((run) => kindOf(run.role) === 'review' && covers(run, path));
  const run = covering.find(({ outcome }) => outcome !== 'cancelled');
  return run && { run, text: stateText(run, path, unsaved) };
}

function stateText(run: Run, path: string, unsaved: boolean): string {
  const who = run.backend ? backendName(run.backend) : 'several reviewers';
  if (run.outcome === 'running') return `under review by ${who}`;
  if (run.recommendation === 'unverified') return 'last review unverified';
  if (unsaved || run.staleFiles.includes(path) || (run.stale && run.staleFiles.length === 0))
    return 'changed since review';
  const open = run.findings.filter((finding) => finding.file === path && !isSettled(finding)).length;
  if (open > 0) return count(open, 'open finding');
  // A GO that our own checks do not back is never shown as one.
  return run.recommendation === 'ship' ? `GO from ${who}` : `reviewed by ${who}: ${run.recommendation}`;
}

/** The findings that no later review has superseded, newest run first. */
export function currentFindings(runs: Run[]): { run: Run; finding: RunFinding }[] {
  const covered = new Set<string>();
  // A review that repeats another has taken over its findings, however it ended.
  const takenOver = new Set<string>();
  return reviewsIn(runs).flatMap((run) => {
    const paths = run.subject?.files.map(({ path }) => path) ?? [];
    const superseded = takenOver.has(run.id) || (paths.length > 0 && paths.every((path) => covered.has(path)));
    if (run.follows && run.gone) takenOver.add(run.follows);
    for (const { earlier } of run.findings) if (earlier) takenOver.add(earlier.run);
    const findings = superseded ? [] : run.findings.filter(({ file }) => !covered.has(file ?? ''));
    const speaks = kindOf(run.role) === 'review' && run.outcome === 'reported' && run.recommendation !== 'unverified';
    // A review of a selection says nothing of the rest of its file.
    const partial = run.subject?.target.kind === 'files' && run.subject.target.lines !== undefined;
    if (speaks && !partial) for (const path of paths) covered.add(path);
    return findings.map((finding) => ({ run, finding }));
  });
}

/** One reviewer of a group speaks through the group, and a judge or a reply through the review. */
function reviewsIn(runs: Run[]): Run[] {
  const flatten = (run: Run): Run[] => [run, ...partsOf(run).flatMap(flatten)];
  return runs
    .flatMap(flatten)
    .filter(({ role }) => kindOf(role) === 'review' || role === 'unstuck')
    .sort((a, b) => b.startedAt.localeCompare(a.startedAt));
}

function covers({ subject }: Run, path: string): boolean {
  const whole = !(subject?.target.kind === 'files' && subject.target.lines);
  const live =
    subject?.target.kind !== 'commit' && subject?.target.kind !== 'range' && subject?.target.kind !== 'branch';
  return whole && live && (subject?.files.some((file) => file.path === path) ?? false);
}
