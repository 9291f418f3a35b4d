// The repository's commit hooks run what a writer may have changed, so they are confined as the gates are.

import { join } from 'node:path';
import { readText } from '../../files/read';
import { removeAll } from '../../files/remove';
import { writeAtomic } from '../../files/write';
import { git } from '../../git/git';
import { copyIndexFile } from '../../git/objects';
import type { GateResult } from '../../model/record';
import { oneLine } from '../../model/text';
import { failingLines } from '../../runs/gate-output';
import { type Hook, MESSAGE_FILE } from '../../workspace/hooks';
import { setHead } from '../../workspace/repository';
import { ownFolder, type Workspace } from '../../workspace/workspace';
import type { Execution } from '../agent/execution';
import { runCommand } from '../agent/shell-command';
import { within } from './use';

export interface Commit {
  head: string;
  message: string;
  /** Stages what the hooks have changed in its files. By default, that is every tracked file. */
  restage?(): Promise<unknown>;
}

export interface Approval {
  message: string;
  /** The hook that did not pass. Its `command` is the event. */
  refused?: GateResult;
}

const LINES_SHOWN = 16;

/** Runs the hooks on what is staged, and once more if they have mended the files, or want a message that names its type. */
export async function approved(
  execution: Execution,
  id: string,
  workspace: Workspace,
  hooks: Hook[],
  { restage = () => git(workspace.checkout, ['add', '--update']), ...commit }: Commit,
): Promise<Approval> {
  if (hooks.length === 0) return { message: commit.message };
  const tree = () => git(workspace.checkout, ['write-tree']);
  let { message } = commit;
  for (let mended = false, due = hooks; ; ) {
    const before = await tree();
    const result = await runHooks(execution, id, workspace, due, { ...commit, message });
    await restage();
    if (result.refused?.command === 'commit-msg' && !/^\w+(?:\(.*\))?: /.test(message)) {
      message = message.replace(/^.*/, (subject) =>
        oneLine(`feat: ${subject.charAt(0).toLowerCase()}${subject.slice(1)}`, 72),
      );
      due = hooks.filter(({ event }) => event !== 'pre-commit');
    } else if (result.refused && !mended && before !== (await tree())) mended = true;
    else return result;
  }
}

/** Hooks stage and stash. Of what they do, only their changes to the files and to the message count. */
async function runHooks(
  execution: Execution,
  id: string,
  workspace: Workspace,
  hooks: Hook[],
  { head, message }: Commit,
): Promise<Approval> {
  const { checkout, site } = workspace;
  const [index, staged] = [join(checkout, '.git', 'index'), ownFolder(workspace, 'staged')];
  const messageFile = join(checkout, MESSAGE_FILE);
  copyIndexFile(index, staged);
  setHead(workspace, head);
  writeAtomic(messageFile, `${message}\n`);
  try {
    for (const { event, line } of hooks) {
      execution.log.step(id, `Hook: ${event}`);
      const env = { ...execution.env, COCKPIT_HOOK: line, GIT_EDITOR: ':' };
      const task = {
        line: 'git cockpit-hook',
        cwd: checkout,
        timeoutSeconds: site.timeoutSeconds,
        logName: `${event}.log`,
      };
      const ran = await runCommand(within({ ...execution, env }, workspace), id, task);
      if (ran.result === 'passed') continue;
      const detail = `the ${event} hook${ran.detail.slice(ran.command.length)}`;
      const output = failingLines({ ...ran, result: 'failed' }, LINES_SHOWN);
      return { message, refused: { ...ran, command: event, detail, output } };
    }
    return { message: readText(messageFile)?.text.trim() || message };
  } finally {
    removeAll(index);
    copyIndexFile(staged, index);
    setHead(workspace, head);
  }
}
