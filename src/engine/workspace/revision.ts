// A reader of a commit that is not checked out is given that commit's files, and not the user's.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { writeJson } from '../../files/json';
import { digest } from '../../git/disk';
import { tryGit } from '../../git/git';
import type { RunRecord } from '../../model/record';
import { frozenFolder } from '../../runs/frozen-folder';
import { resetFiles } from '../../workspace/files';
import { type Clone, changeNote, ownFolder } from '../../workspace/workspace';
import type { Execution } from '../agent/execution';
import { movedTo, type Task } from '../plan/task';
import { isOfCommits, receive } from './scratch';
import { leaveWorkspace, takeWorkspace } from './use';

interface PlaceToRead {
  /** The folder to start the agent in. */
  root: string;
  task: Task;
  /** Call when the reading is over, with the agent's session: some CLIs find that again only from the same folder. */
  leave?(sessionId?: string): Promise<void>;
}

const sessionFile = (clone: Pick<Clone, 'checkout'>, id: string) => ownFolder(clone, 'agent-sessions', digest(id));

export async function placeToRead(
  execution: Execution,
  { id, subject, frozenIn }: Pick<RunRecord, 'id' | 'subject' | 'frozenIn'>,
  task: Task,
): Promise<PlaceToRead> {
  const { root } = execution;
  if (!subject?.tree || !isOfCommits(subject) || subject.tree === (await tryGit(root, ['rev-parse', 'HEAD^{tree}'])))
    return { root, task };
  execution.log.step(id, 'That revision is not checked out, so it gets a workspace');
  const resumes = task.resume?.sessionId;
  const hasSession = (clone: Pick<Clone, 'checkout'>) =>
    resumes !== undefined && existsSync(sessionFile(clone, resumes));
  const workspace = await takeWorkspace(execution, { folder: '', timeoutSeconds: 0 }, undefined, hasSession);
  const { tree, head } = await receive(workspace, { subject, folder: frozenFolder(execution, frozenIn ?? id) });
  await resetFiles(workspace, tree, head);
  changeNote(workspace, { intact: false });
  const { checkout } = workspace;
  const guides = task.brief.guides.filter((path) => existsSync(join(checkout, path)));
  return {
    root: checkout,
    task: movedTo({ ...task, brief: { ...task.brief, guides } }, checkout),
    leave(sessionId) {
      if (sessionId) writeJson(sessionFile(workspace, sessionId), true);
      return leaveWorkspace(execution, workspace);
    },
  };
}
