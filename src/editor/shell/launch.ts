import * as vscode from 'vscode';
import { backendName } from '../../backends/names';
import { writeAtomic } from '../../files/write';
import type { Context } from '../../jobs/setup/context';
import type { PreparedJob } from '../../jobs/setup/prepare';
import { discardJob } from '../../jobs/setup/prepare';
import { previewJob, withEditedBrief } from '../../jobs/setup/preview';
import { startJob } from '../../jobs/setup/start';
import { runCommand } from './commands';
import type { Hub } from './hub';
import { plain } from './plain';

/** Starts a prepared job, after the user has read its brief if they asked to, and shows it at work. */
export async function launch(
  hub: Hub,
  context: Context,
  job: PreparedJob,
  { editBrief = false } = {},
): Promise<string> {
  if (editBrief) return launchEdited(hub, context.cwd, job, await letUserEdit(hub, context, job));
  return start(context, job);
}

export async function launchEdited(hub: Hub, cwd: string, job: PreparedJob, brief: string): Promise<string> {
  try {
    const context = await hub.context(cwd);
    return await start(context, withEditedBrief(context, job, brief));
  } catch (error) {
    // The draft goes with the job that did not start.
    await vscode.window.showTextDocument(
      await vscode.workspace.openTextDocument({ language: 'markdown', content: brief }),
    );
    throw error;
  }
}

async function start(context: Context, job: PreparedJob): Promise<string> {
  const runId = await startJob(context, job);
  if (job.warning) void vscode.window.showWarningMessage(plain(job.warning));
  await runCommand('watchRun', { root: context.root, runId });
  if (context.store.tryRead(runId)?.queue) await runCommand('showQueue', { root: context.root, runId });
  return runId;
}

async function letUserEdit(hub: Hub, context: Context, job: PreparedJob): Promise<string> {
  try {
    const previews = previewJob(context, job);
    const path = context.store.path(job.id, 'brief-to-send.md');
    writeAtomic(path, previews[0]?.brief ?? '', 0o600);
    const action = `Send to ${previews.map(({ backend }) => backendName(backend)).join(' and ')}`;
    return await hub.drafts.edit(path, { action, kind: 'brief', cwd: context.cwd, job });
  } catch (error) {
    discardJob(context, job.id);
    throw error;
  }
}
