// Keeping from an agent the files that the user's own settings deny it.

import { join } from 'node:path';
import type { Launch } from '../../backends/backend';
import { paragraphs, pathCode } from '../../brief/markdown';
import type { BriefRequest } from '../../brief/request';
import { withoutOldLines } from '../../evidence/experiments/checks';
import { type Denial, deniedPaths, hideFromGit, removeDenied, withoutDenied } from '../../git/denied';
import { nothingToReview } from '../../git/left-out';
import type { Subject } from '../../model/subject';
import { someOf } from '../../model/text';
import { denialFor } from '../../runs/place';
import type { Project } from '../../runs/project';
import type { AgentPlan, Task } from '../plan/task';
import { launchFor } from './launch';

/** Takes out of a frozen folder what any of its readers may not read, and answers with the subject that is left. */
export function readableBy(
  project: Project,
  readers: (AgentPlan | undefined)[],
  subject: Subject,
  folder: string,
): Subject {
  const left = removeDenied(
    subject,
    folder,
    denialFor(
      project,
      readers.filter((reader) => reader !== undefined),
    ),
  );
  if (left.files.length === 0 && subject.files.length > 0) throw nothingToReview(left.label, left.leftOut);
  return left;
}

export function briefWithout(brief: BriefRequest, denial: Denial): BriefRequest {
  const isReadable = ({ file }: { file?: string }) => !file || !denial(file);
  const isWithheld = (file: string) =>
    !isReadable({ file }) || !!brief.subject?.leftOut.some(({ path }) => path === file);
  return {
    ...brief,
    items: brief.items?.map(({ id, text }) => ({ id, text: withoutOldLines(text, isWithheld) })),
    subject: brief.subject && withoutDenied(brief.subject, denial),
    unstated: brief.unstated?.filter((file) => isReadable({ file })),
    dismissals: brief.dismissals.filter(isReadable),
    earlier: brief.earlier && { ...brief.earlier, items: brief.earlier.items.filter(isReadable) },
  };
}

/** A launch that also keeps the denied files from the agent's shell and its git. */
export async function guardedLaunch(
  project: Project,
  id: string,
  task: Task,
  exchange: string,
  denial: Denial,
): Promise<Launch> {
  const denied = denial.isEmpty ? [] : await deniedPaths(project, denial);
  const launch = launchFor(project, id, task, exchange, denied);
  const hidden = await hideFromGit(project.root, denied, join(exchange, '.git-attributes'), project.env);
  const warning =
    denied.length > 0 &&
    `The user's settings forbid you to read ${someOf(denied.map(pathCode), 10)}. Do not try by git, a search or a script either.`;
  return {
    ...launch,
    advice: paragraphs(launch.advice, warning) || undefined,
    env: { ...launch.env, ...hidden.env },
    files: { ...launch.files, ...hidden.files },
  };
}
