import { backendName } from '../../backends/names';
import { readRun } from '../../history/read-run';
import type { JobId } from '../../model/actions';
import { CockpitError } from '../../model/errors';
import { isComment } from '../../model/relation';
import type { Run } from '../../model/run';
import { localTime } from '../../model/time';
import { hasText } from '../../model/unknown';
import type { Project } from '../../runs/project';
import { parentOf } from '../../runs/store';
import { nextActions } from '../../verdict/show/next-actions';
import { wordFor } from '../../verdict/show/view';
import { nameFolder } from './command-folder';
import type { Hub } from './hub';
import { pickInFolder } from './pick-in-folder';
import { plain } from './plain';
import { everyRun } from './run-index';

/** How commands, tree rows, lenses and the verdict page name a run, or one of its findings or gates. */
export interface RunRef {
  root: string;
  runId: string;
  findingId?: string;
  /** Its place among the run's gates. */
  gate?: number;
  /** What the user typed on the page. */
  text?: string;
  /** One of its missed lines, as FILE:LINE. */
  place?: string;
  /** One of a queue's slices. */
  prompt?: string;
}

export interface Wanted {
  /** Completes "There is no run". */
  what: string;
  fits(run: Run): boolean;
}

export function isRunRef(value: unknown): value is RunRef {
  return hasText(value, 'root', 'runId');
}

export const ANY_RUN: Wanted = { what: 'yet', fits: () => true };

export function offering(action: JobId, what: string): Wanted {
  return { what, fits: (run) => nextActions(run).includes(action) };
}

/** The run that a command is about: its argument, the only candidate in the active folder, or the one that the user picks. */
export async function runFor(
  hub: Hub,
  ref: RunRef | undefined,
  wanted: Wanted,
): Promise<{ project: Project; run: Run }> {
  if (ref) {
    const project = hub.workspace.projectAt(ref.root);
    nameFolder(hub.workspace.nameOf(project.root));
    return { project, run: await readRun(project, project.store.resolve(ref.runId)) };
  }
  await Promise.all(hub.workspace.projects.map((project) => hub.runs.refresh(project)));
  const candidates = hub.workspace.projects.flatMap((project) =>
    everyRun(hub.runs.of(project))
      .filter(wanted.fits)
      .map((run) => ({ project, run })),
  );
  if (candidates.length === 0)
    throw new CockpitError('refused', `There is no run ${wanted.what}.`, { next: { action: 'list-runs' } });
  const rows = candidates.map((value) => ({
    value,
    label: plain(value.run.asked),
    description: plain(runSummary(value.run)),
    folders: foldersOfRun(hub, value),
  }));
  const question = { title: 'Which run?', placeHolder: `A run ${wanted.what}`, active: hub.workspace.activeFolder() };
  return pickInFolder(hub.workspace, rows, question);
}

/** Several folders of one repository share its runs, so a run is placed by the files that it is about. */
export function foldersOfRun({ workspace }: Hub, { project, run }: { project: Project; run: Run }): string[] {
  const { prompt, queue, changedFiles, subject } = run;
  const paths = [prompt, queue?.cockpit?.project, ...changedFiles, ...(subject?.files ?? []).map(({ path }) => path)];
  return workspace.foldersOf(
    project.root,
    paths.flatMap((path) => path ?? []),
  );
}

/** "fix · Codex · 13:31" */
export function runSummary(run: Run): string {
  return [resultOf(run), run.backend && backendName(run.backend), localTime(run.startedAt)].filter(Boolean).join(' · ');
}

/** The verdict's word. A row has no room for the reason, so it also names how a run failed. */
export function resultOf(run: Run): string {
  const word = wordFor({ ...run, joint: undefined });
  const result = word === 'unverified' && run.outcome !== 'reported' ? run.outcome : word === 'read' ? 'done' : word;
  return `${result}${run.stale ? ', stale' : ''}`;
}

/** What a judge or a reply says is shown on the findings that it is about, and one of several opinions beside the others. */
export function verdictOwner(run: Pick<Run, 'id' | 'job' | 'role' | 'relation'>): string {
  // A review that a writer's paths held back is shown as part of that writer's verdict.
  const heldBack = run.relation === 'review' && run.job === run.id;
  return isComment(run) || heldBack || run.relation === 'opinion' ? (parentOf(run.id) ?? run.id) : run.id;
}
