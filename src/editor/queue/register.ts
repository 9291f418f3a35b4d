import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { prepareContinue } from '../../jobs/continue-slice';
import { discardedText, discardQueue } from '../../jobs/landing/discard';
import { prepareQueue, type QueueRequest } from '../../jobs/queue/run';
import { limitsKept } from '../../jobs/queue/stored';
import type { Context } from '../../jobs/setup/context';
import { CockpitError } from '../../model/errors';
import { oneLine } from '../../model/text';
import { verdictMarkdown } from '../../verdict/show/markdown';
import { verdictView } from '../../verdict/show/view';
import { pickOne, pickSeveral } from '../shell/ask';
import { type Handlers, runCommand } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { launch } from '../shell/launch';
import { plain } from '../shell/plain';
import { isRunRef, type RunRef } from '../shell/refs';
import { saveFirst } from '../shell/unsaved';
import type { WorkRef } from '../shell/work-ref';
import { land } from './land';
import { QueueNews } from './news';
import { pickQueueOptions } from './options';
import { ParkedWindow } from './parked-window';
import { pullRequest } from './pull-request';
import { queueContext, queueFor, sliceFor } from './queue-for';
import { registerReading } from './reading';
import { giveUp, sendBack } from './steer';
import { tryIt } from './try';

export function registerQueue(hub: Hub): Handlers<'queue'> {
  const news = new QueueNews(hub);
  hub.own(hub.runs.onDidChange((project) => news.tell(project)));
  const parkedHere = ParkedWindow.ifItIsOne(hub, news);

  return {
    runQueue: (about) => runQueue(hub, about, async () => ({})),
    runQueueWith: (about) => runQueue(hub, about, pickQueueOptions),
    runQueueOnHostNetwork: (about) => runQueue(hub, about, async () => ({ hostNetwork: true })),
    showQueue: async (ref) => {
      const { project, run } = await queueFor(hub, ref);
      await runCommand('showVerdict', { root: project.root, runId: run.id });
    },
    copyQueue: async (ref) => {
      const { run } = await queueFor(hub, ref);
      await vscode.env.clipboard.writeText(verdictMarkdown(verdictView(run)));
      void vscode.window.showInformationMessage('Copied as Markdown, ready for a pull request.');
    },
    landQueue: (ref) => land(hub, ref),
    landQueueOnBranch: (ref) => land(hub, ref, true),
    tryQueue: (ref) => tryIt(hub, ref),
    openPullRequest: (ref) => pullRequest(hub, ref),
    ...registerReading(hub),
    discardQueue: async (ref) => {
      const queue = await queueFor(hub, ref);
      const discarding = await discardQueue(await queueContext(hub, queue), queue.run.id);
      await hub.runs.refresh(queue.project);
      void vscode.window.showInformationMessage(plain(discardedText(discarding)));
    },
    openSlice: async (ref) => {
      const { checkout, title } = (await sliceFor(hub, ref, 'parked')).slice;
      if (!checkout || !existsSync(checkout))
        throw new CockpitError('not-found', `"${title}" has no workspace to open. Continue it to make one.`);
      await vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(checkout), { forceNewWindow: true });
    },
    dropSlice: (ref) => giveUp(hub, ref, 'parked'),
    leaveOutSlice: (ref) => giveUp(hub, ref, 'shipped'),
    sendBackSlice: (ref) => sendBack(hub, ref),
    continueParkedSlice: (ref) => continueParked(hub, ref ?? parkedHere?.ref()),
  };
}

async function runQueue(
  hub: Hub,
  about: WorkRef | undefined,
  options: (context: Context) => Promise<QueueRequest>,
): Promise<void> {
  const again = isRunRef(about) ? await queueFor(hub, about) : undefined;
  const context = again
    ? await queueContext(hub, again)
    : await hub.context((await hub.cockpits.pickSurely(about)).cockpit.root);
  const request = { ...(again && limitsKept(context, again.run.id)), ...(await options(context)) };
  // It works elsewhere, but takes its prompts from the disk.
  await saveFirst(hub, context.root, { writes: false });
  await launch(hub, context, await prepareQueue(context, request));
}

async function continueParked(hub: Hub, ref: RunRef | undefined): Promise<void> {
  const parked = await sliceFor(hub, ref, 'parked');
  const { runId, title, question, checkout, toAllow = [] } = parked.slice;
  const context = await queueContext(hub, parked);
  if (!runId) return runQueue(hub, { root: context.root, runId: parked.run.id }, async () => ({}));
  // A box of one line would cut several questions off.
  if (question?.includes('\n') && !ref?.text) {
    await runCommand('showQueue', { root: context.root, runId: parked.run.id });
    return void vscode.window.showInformationMessage('Type your answers on the page, each under its question.');
  }
  const allow = ref?.text ? [] : await pathsToAccept(title, toAllow);
  const asked = question
    ? { title: `Your answer for ${title}`, detail: oneLine(question, 600) }
    : {
        title: `Continue ${title}`,
        detail:
          'Add a message for the writer, or leave this empty. What you changed in its workspace is checked first.',
      };
  const request =
    allow.length > 0 ? { allow } : { message: (ref?.text ?? (await context.ask.text(asked))).trim() || undefined };
  // An answer may be waiting, unsaved, in the prompt.
  await saveFirst(hub, context.root, { writes: false });
  if (checkout) await saveFirst(hub, checkout, { writes: true });
  await launch(hub, context, await prepareContinue(context, runId, request));
}

/** None, if the user would rather have the writer go on. */
async function pathsToAccept(title: string, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const accepts = await pickOne(`Continue ${title}`, 'The slice changed files that need your approval', [
    { label: 'Accept paths…', description: 'the slice is then checked and reviewed again', value: true },
    { label: 'Hand it back to the writer', value: false },
  ]);
  const rows = paths.map((value) => ({ value, label: plain(value), picked: paths.length === 1 }));
  return accepts ? pickSeveral('Accept these changes as part of the work?', 'Tick the ones that you want', rows) : [];
}
