// A reader of a commit that is not checked out is given that commit's files, and not the user's.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { tryGit } from '../../git/git';
import type { RunRecord } from '../../model/record';
import { frozenFolder } from '../../runs/frozen-folder';
import type { Execution } from '../agent/execution';
import { movedTo, type Task } from '../plan/task';
import { isOfCommits, noteAgentSession, openScratch } from './scratch';

interface PlaceToRead {
  /** The folder to start the agent in. */
  root: string;
  task: Task;
  /** Call with the agent's session, which some CLIs find again only from the same folder. */
  keep?(sessionId?: string): void;
}

export async function placeToRead(
  execution: Execution,
  { id, subject, frozenIn }: Pick<RunRecord, 'id' | 'subject' | 'frozenIn'>,
  task: Task,
): Promise<PlaceToRead> {
  const { root } = execution;
  if (!subject?.tree || !isOfCommits(subject) || subject.tree === (await tryGit(root, ['rev-parse', 'HEAD^{tree}'])))
    return { root, task };
  execution.log.step(id, 'That revision is not checked out, so it gets a scratch checkout');
  const frozen = { subject, folder: frozenFolder(execution, frozenIn ?? id) };
  const scratch = await openScratch(execution, id, frozen, { bare: true, resumes: task.resume?.sessionId });
  await scratch.show(scratch.tree);
  const { checkout } = scratch.room;
  const guides = task.brief.guides.filter((path) => existsSync(join(checkout, path)));
  return {
    root: checkout,
    task: movedTo({ ...task, brief: { ...task.brief, guides } }, checkout),
    keep: (sessionId) => sessionId && noteAgentSession(scratch, sessionId),
  };
}
