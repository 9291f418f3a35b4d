// What a plan is read from: a planner's run, or a file of the user's, which is never changed.

import { dirname } from 'node:path';
import { backendName } from '../backends/names';
import { paragraphs, pathCode } from '../brief/markdown';
import type { Cockpit } from '../cockpit/base/model';
import { isOpen } from '../cockpit/base/names';
import { phaseOf } from '../cockpit/base/queue';
import { doubtsIn, questionsBlock } from '../cockpit/edit/plan-questions';
import type { PlannedSlice } from '../cockpit/edit/planned-slices';
import { parsePlan } from '../cockpit/edit/planned-slices';
import { planOfTasks, type TaskSource } from '../cockpit/edit/task-plan';
import { findCockpit } from '../cockpit/find';
import { readCockpit } from '../cockpit/read/cockpit';
import { outlineOf } from '../cockpit/read/markdown';
import { pageText } from '../cockpit/read/memory';
import { parsePromptBody } from '../cockpit/read/prompt-body';
import { readTaskList } from '../cockpit/read/task-list';
import { inRealFolder, pathInside, realPath } from '../files/paths';
import { readText } from '../files/read';
import { CockpitError } from '../model/errors';
import { related } from '../model/relation';
import type { Run } from '../model/run';
import { oneLine, someOf } from '../model/text';
import type { Project } from '../runs/project';
import type { Context } from './setup/context';
import { documentsBeside, ownTitleOf, titleOfFile } from './slice/task-file';

export type PlanFile =
  | { kind: 'plan'; text: string }
  /** Another tool's list, in our layout, with what is not queued. */
  | { kind: 'tasks'; text: string; notes: string[] }
  /** Only a planner can make slices of it. */
  | { kind: 'other' };

const OUR_LAYOUT = /^#+ +must have\s*$|^\W*(?:slug|depends_on)\W*:/im;

export async function readPlanFile({ root, cwd }: Pick<Context, 'root' | 'cwd'>, path: string): Promise<PlanFile> {
  const text = readText(path)?.text;
  if (text === undefined) throw new CockpitError('not-found', `${path} does not exist. Check its path.`);
  if (!text.trim()) throw new CockpitError('usage', `${path} is empty. Name a plan or a list of tasks.`);
  const slices = parsePlan(text);
  const isWhole = ({ body }: PlannedSlice) => {
    const { scope, doNots, verify } = parsePromptBody(body).sections;
    return scope && doNots && verify && !readTaskList(body).isNumbered;
  };
  if (slices.length > 0 && (OUR_LAYOUT.test(text.replace(/^---\r?\n.*?\n---/s, '')) || slices.every(isWhole)))
    return { kind: 'plan', text };
  const shown = (file: string) => pathCode(pathInside(root, inRealFolder(file)) ?? file);
  const cockpit = findCockpit(cwd);
  const heading = outlineOf(text).title?.text ?? '';
  // A list's folder names its work, unless that is the project's own folder.
  const isAtTop = [root, cockpit?.root].some((folder) => folder && realPath(folder) === dirname(inRealFolder(path)));
  const listed = planOfTasks(text, {
    file: shown(path),
    beside: documentsBeside(path).map(shown),
    title: isAtTop ? (ownTitleOf(path, text, heading) ?? '') : titleOfFile(path, text, heading),
    known: cockpit && knownPrompts(await readCockpit(cockpit)),
  });
  if (!listed) return { kind: 'other' };
  const { plan, leftOut } = listed;
  const notes =
    leftOut.length > 0
      ? [
          `These tasks are left for you to do: ${someOf(
            leftOut.map((task) => oneLine(task, 100)),
            20,
          )}`,
        ]
      : [];
  if (!plan)
    throw new CockpitError(
      'refused',
      [`${path} has no new task for an agent. A task that is queued or shipped is not queued again.`, ...notes].join(
        '\n',
      ),
    );
  return { kind: 'tasks', text: plan, notes };
}

function knownPrompts(cockpit: Cockpit): TaskSource['known'] {
  return cockpit.prompts
    .filter((prompt) => prompt.status === 'shipped' || isOpen(prompt))
    .map(({ file, title }) => ({ phase: phaseOf(cockpit, file), title, text: pageText(cockpit.root, file) }));
}

/** A planner may be unable to read outside the project, so it is given such a file's text. */
export function goalOfFile({ root }: Pick<Project, 'root'>, path: string): string {
  const inside = pathInside(root, inRealFolder(path));
  return paragraphs(`Build what ${pathCode(inside ?? path)} sets out.`, !inside && readText(path)?.text);
}

/** What stands above a planner's slices: the questions, and what came of the second opinion. */
export function planOpening(run: Run): string {
  const [opinion, revision] = related(run, 'planning');
  const by = opinion?.backend && backendName(opinion.backend);
  const isRevised = revision?.sections?.answer === run.sections?.answer;
  const said = revision
    ? `${by} has read this plan, ${isRevised ? 'and the planner revised it' : 'but its revision failed'}. The remarks are in ${opinion?.reportPath}`
    : `${by} gave no second opinion on this plan. ${opinion?.reason}`;
  const note = opinion ? `<!-- ${oneLine(said, 600).replaceAll('-->', '')} -->\n\n` : '';
  return questionsBlock(doubtsIn(run.sections?.unverified)) + note;
}
