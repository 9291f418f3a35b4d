import { readRun } from '../../history/read-run';
import type { Context } from '../../jobs/setup/context';
import { CockpitError } from '../../model/errors';
import type { QueuedSlice } from '../../model/queue';
import type { Run } from '../../model/run';
import type { Project } from '../../runs/project';
import { parentOf } from '../../runs/store';
import { slicesOffering } from '../../verdict/show/queue-offers';
import { pickOne } from '../shell/ask';
import type { Hub } from '../shell/hub';
import { pickInFolder } from '../shell/pick-in-folder';
import { plain } from '../shell/plain';
import { foldersOfRun, type RunRef, runSummary } from '../shell/refs';

interface Queue {
  project: Project;
  run: Run;
}

/** The queue that a command is about: that of its argument, the only one that fits in the active folder, or the user's pick. */
export async function queueFor(hub: Hub, ref: RunRef | undefined, fits = (_: Run) => true): Promise<Queue> {
  if (ref) {
    const project = hub.workspace.projectAt(ref.root);
    const id = project.store.resolve(ref.runId);
    const run = await readRun(project, parentOf(id) ?? id);
    if (run.queue) return { project, run };
  }
  const { projects } = hub.workspace;
  await Promise.all(projects.map((project) => hub.runs.refresh(project)));
  const all = projects.flatMap((project) => hub.runs.queuesOf(project).map((run) => ({ project, run })));
  const fitting = all.filter(({ run }) => fits(run));
  if (all.length === 0) throw new CockpitError('refused', 'No queue has a branch here. Run the queue first.');
  // With none that fits, the job itself says why a project's latest will not do.
  const latest = all.filter((queue) => queue === all.find(({ project }) => project === queue.project));
  const rows = (fitting.length > 0 ? fitting : latest).map((value) => ({
    value,
    label: plain(value.run.branch ?? value.run.asked),
    description: plain(`${runSummary(value.run)} · ${value.run.asked}`),
    folders: foldersOfRun(hub, value),
  }));
  const active = hub.workspace.activeFolder();
  return pickInFolder(hub.workspace, rows, {
    title: 'Which queue?',
    placeHolder: 'Each has a branch of its own',
    active,
  });
}

/** A queue's jobs are prepared from the folder of its cockpit. */
export function queueContext(hub: Hub, { project, run }: Queue): Promise<Context> {
  return hub.context(hub.workspace.folderFor(project.root, run.queue?.cockpit?.project));
}

const STATES = { parked: ['drop', 'parked'], shipped: ['leave-out', 'waiting to land'] } as const;

/** The slice that was clicked, or else one in that state, which the user picks. */
export async function sliceFor(
  hub: Hub,
  ref: RunRef | undefined,
  state: keyof typeof STATES,
): Promise<Queue & { slice: QueuedSlice }> {
  const [action, words] = STATES[state];
  const queue = await queueFor(hub, ref, (run) => slicesOffering(run, action).length > 0);
  const turn = ref && ref.runId !== queue.run.id ? ref.runId : undefined;
  const fitting = slicesOffering(queue.run, action).filter(({ prompt, runId }) =>
    ref?.prompt ? prompt === ref.prompt : runId === (turn ?? runId),
  );
  const [first, second] = fitting;
  if (!first)
    throw new CockpitError(
      'refused',
      `${ref?.prompt || turn ? 'That slice is not' : 'No slice is'} ${words}. The morning page shows the state of each slice.`,
    );
  const rows = fitting.map((value) => ({ value, label: plain(value.title), detail: plain(value.reason) }));
  return { ...queue, slice: second ? await pickOne('Which slice?', `These are ${words}`, rows) : first };
}
