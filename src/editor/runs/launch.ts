import { backendName } from '../../backends/names';
import { writeAtomic } from '../../files/write';
import type { Draft } from '../../jobs/plan';
import type { Context } from '../../jobs/setup/context';
import { discardDraft } from '../../jobs/setup/draft';
import { previewDraft, useEditedBrief } from '../../jobs/setup/preview';
import { startJob } from '../../jobs/setup/start';
import { type Hub, runCommand } from '../shell/hub';
import type { RunRef } from '../shell/refs';

/** Starts a prepared job, after the user has read its brief if they asked to, and shows it at work. */
export async function launch(hub: Hub, context: Context, draft: Draft, { editBrief = false } = {}): Promise<string> {
  if (editBrief) await letUserEdit(hub, context, draft);
  const runId = await startJob(context, draft);
  await runCommand('watchRun', { root: context.root, runId } satisfies RunRef);
  return runId;
}

async function letUserEdit(hub: Hub, context: Context, draft: Draft): Promise<void> {
  try {
    const previews = previewDraft(context, draft);
    const path = context.store.path(draft.id, 'brief-to-send.md');
    writeAtomic(path, previews[0]?.brief ?? '', 0o600);
    const text = await hub.drafts.edit(
      path,
      `Send to ${previews.map(({ backend }) => backendName(backend)).join(' and ')}`,
    );
    if (text !== previews[0]?.brief) useEditedBrief(context, draft, text);
  } catch (error) {
    discardDraft(context, draft);
    throw error;
  }
}
