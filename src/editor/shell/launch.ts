import { backendName } from '../../backends/names';
import { writeAtomic } from '../../files/write';
import type { Context } from '../../jobs/setup/context';
import type { PreparedJob } from '../../jobs/setup/prepare';
import { discardJob } from '../../jobs/setup/prepare';
import { previewJob, useEditedBrief } from '../../jobs/setup/preview';
import { startJob } from '../../jobs/setup/start';
import { runCommand } from './commands';
import type { Hub } from './hub';

/** Starts a prepared job, after the user has read its brief if they asked to, and shows it at work. */
export async function launch(
  hub: Hub,
  context: Context,
  job: PreparedJob,
  { editBrief = false } = {},
): Promise<string> {
  if (editBrief) await letUserEdit(hub, context, job);
  const runId = await startJob(context, job);
  await runCommand('watchRun', { root: context.root, runId });
  return runId;
}

async function letUserEdit(hub: Hub, context: Context, job: PreparedJob): Promise<void> {
  try {
    const previews = previewJob(context, job);
    const path = context.store.path(job.id, 'brief-to-send.md');
    writeAtomic(path, previews[0]?.brief ?? '', 0o600);
    const text = await hub.drafts.edit(
      path,
      `Send to ${previews.map(({ backend }) => backendName(backend)).join(' and ')}`,
    );
    if (text !== previews[0]?.brief) useEditedBrief(context, job, text);
  } catch (error) {
    discardJob(context, job.id);
    throw error;
  }
}
