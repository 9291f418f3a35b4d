import * as vscode from 'vscode';
import { realPath } from '../../files/paths';
import { isQueue, type QueueRecord } from '../../history/queues';
import { isUnderWay, type QueuedSlice } from '../../model/queue';
import { oneLine } from '../../model/text';
import { type Project, projectAt } from '../../runs/project';
import { keeperOf } from '../../workspace/pool';
import { buttonFor } from '../shell/actions';
import { commandLink } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { plain } from '../shell/plain';
import type { RunRef } from '../shell/refs';
import type { QueueNews } from './news';

/** A window on a slice's workspace says what it is. It only reads records, so it does that before the folder is trusted. */
export class ParkedWindow {
  private readonly item = vscode.window.createStatusBarItem('harnessCockpit.parked', vscode.StatusBarAlignment.Left, 1);
  private said?: string;

  static ifItIsOne(hub: Hub, news: QueueNews): ParkedWindow | undefined {
    for (const checkout of hub.workspace.folders.map(realPath)) {
      const { job, project: root } = keeperOf(checkout) ?? {};
      if (!job || !root) continue;
      const record = projectAt({ root, git: true }, hub.workspace.env).store.tryRead(job);
      const slice = isQueue(record) && record.slices.find((each) => each.checkout === checkout);
      if (!slice) continue;
      news.passOver(record);
      return new ParkedWindow(hub, hub.workspace.add({ root, git: true }), record, slice);
    }
    return undefined;
  }

  private constructor(
    hub: Hub,
    private readonly project: Project,
    private readonly queue: QueueRecord,
    private readonly opened: QueuedSlice,
  ) {
    hub.own(this.item).name = 'Parked slice';
    // Its title is the project's, so nothing else tells this window from the user's own.
    this.item.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');
    hub.own(hub.runs.onDidChange(() => this.show()));
    this.show();
  }

  /** Undefined once the workspace no longer holds the slice. */
  ref(): RunRef | undefined {
    return this.slice() && { root: this.project.root, runId: this.queue.id, prompt: this.opened.prompt };
  }

  private slice(): QueuedSlice | undefined {
    const { prompt, checkout } = this.opened;
    const { slices, queue } = this.project.store.tryRead(this.queue.id) ?? {};
    return queue?.discarded ? undefined : slices?.find((each) => each.prompt === prompt && each.checkout === checkout);
  }

  private show(): void {
    const [slice, ref] = [this.slice(), this.ref()];
    const title = oneLine(this.opened.title, 40);
    const waits = slice && !isUnderWay(slice) ? slice : undefined;
    const why = waits?.question ? `Its writer asks: ${waits.question}` : waits?.reason;
    const [word, text] = waits
      ? ['Parked', `This is the workspace of "${title}", which is parked. ${oneLine(why ?? '', 400)}`]
      : slice
        ? ['Under way', `The queue is at work on "${title}" in this folder.`]
        : ['No longer here', `The queue no longer uses this folder for "${title}", so edits here are not kept.`];
    this.item.text = `$(${waits ? 'debug-pause' : 'info'}) ${word}: ${plain(title)}`;
    this.item.tooltip = text;
    this.item.command = waits && commandLink('Continue', 'continueParkedSlice', ref);
    this.item.show();
    // A paused slice is about to be taken up, or was when the window opened.
    const isNews = this.said === undefined || !slice || (waits && !waits.paused);
    if (text === this.said) return;
    this.said = text;
    if (!isNews) return;
    const way: vscode.Command = waits
      ? commandLink(buttonFor(waits.question ? 'answer' : 'continue-parked').label, 'continueParkedSlice', ref)
      : { title: 'Close this window', command: 'workbench.action.closeWindow' };
    void vscode.window
      .showWarningMessage(plain(text), way)
      .then((picked) => picked && vscode.commands.executeCommand(way.command, ref));
  }
}
