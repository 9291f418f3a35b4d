import * as vscode from 'vscode';
import { openPullRequest, pullRequestText } from '../../jobs/pull-request/open';
import { queueOffers } from '../../verdict/show/queue-offers';
import { runCommand } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { plain } from '../shell/plain';
import type { RunRef } from '../shell/refs';
import { queueContext, queueFor } from './queue-for';

const [OPEN, COPY] = ['Open in the browser', 'Copy the description'];

export async function pullRequest(hub: Hub, ref: RunRef | undefined): Promise<void> {
  const queue = await queueFor(hub, ref, (run) => queueOffers(run).some(({ action }) => action === 'pull-request'));
  const context = await queueContext(hub, queue);
  const followGates = (runId: string) => Promise.resolve(runCommand('showTerminal', { root: context.root, runId }));
  const request = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Opening a pull request' },
    () => openPullRequest(context, { run: queue.run.id, followGates }),
  );
  const address = request.compareUrl ?? request.url;
  const buttons = [...(address ? [OPEN] : []), ...(request.result === 'pushed' ? [COPY] : [])];
  void vscode.window.showInformationMessage(plain(pullRequestText(request)), ...buttons).then(async (picked) => {
    // The host's form needs the text in any case.
    if (picked && request.result === 'pushed') await vscode.env.clipboard.writeText(request.body);
    if (picked === OPEN && address) await vscode.env.openExternal(vscode.Uri.parse(address));
  });
}
