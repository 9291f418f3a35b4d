import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { LineComment } from '../../history/reading';
import { changeReading, nightReadingOf } from '../../history/reading';
import type { RunStore } from '../../runs/store';
import { setKey } from '../shell/context-keys';
import type { Hub } from '../shell/hub';
import { sliceFileAt, sliceUri } from '../shell/slice-files';

interface Shown {
  thread: vscode.CommentThread;
  store: RunStore;
  queue: string;
}

/** The user's comments in a night's diff. They are kept with the queue's run, and drawn from there. */
export class LineComments {
  private readonly controller = vscode.comments.createCommentController(
    'harnessCockpit.lines',
    'Comments for the writers',
  );
  private readonly shown = new Map<string, Shown>();

  constructor(private readonly hub: Hub) {
    hub.own(this.controller);
    this.controller.options = { prompt: 'Tell the writer…', placeHolder: 'What should change here?' };
    this.controller.commentingRangeProvider = {
      provideCommentingRanges: ({ uri, lineCount }) =>
        sliceFileAt(uri) ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [],
    };
    hub.own(hub.runs.onDidChange(() => void hub.guard(() => this.draw())));
  }

  async add(reply?: vscode.CommentReply): Promise<void> {
    const file = reply && sliceFileAt(reply.thread.uri);
    if (!reply || !file || !reply.text.trim()) return;
    const { root, queue, prompt, commit, path, oldSide } = file;
    const at = reply.thread.range?.start.line ?? 0;
    const quote = (await vscode.workspace.openTextDocument(reply.thread.uri)).lineAt(at).text.trim();
    const comment = {
      id: randomUUID(),
      prompt,
      commit,
      file: path,
      line: at + 1,
      oldSide,
      quote,
      text: reply.text.trim(),
    };
    changeReading(this.hub.workspace.projectAt(root).store, queue, ({ comments }) => ({
      comments: [...comments, comment],
    }));
    reply.thread.dispose();
    this.draw();
  }

  remove(thread: unknown): void {
    const [id, shown] = [...this.shown].find(([, each]) => each.thread === thread) ?? [];
    if (shown)
      changeReading(shown.store, shown.queue, ({ comments }) => ({
        comments: comments.filter((each) => each.id !== id),
      }));
    this.draw();
  }

  private draw(): void {
    const kept = new Set<string>();
    for (const { root, store } of this.hub.workspace.projects) {
      for (const { id: queue, slices = [] } of this.hub.runs.queuesOf({ root })) {
        for (const comment of nightReadingOf(store, queue).comments) {
          kept.add(comment.id);
          if (this.shown.has(comment.id)) continue;
          const at = slices.findIndex(({ prompt }) => prompt === comment.prompt);
          const { title, runId = '' } = slices[at] ?? {};
          const uri = sliceUri(`${at + 1}. ${title}`, { ...comment, root, queue, runId, path: comment.file });
          this.shown.set(comment.id, { thread: this.threadOf(uri, comment), store, queue });
        }
      }
    }
    for (const [id, { thread }] of this.shown) {
      if (kept.has(id)) continue;
      thread.dispose();
      this.shown.delete(id);
    }
    setKey('hasComments', kept.size > 0);
  }

  private threadOf(uri: vscode.Uri, { line, text }: LineComment): vscode.CommentThread {
    const said = { author: { name: 'You' }, label: 'not sent yet', body: text, mode: vscode.CommentMode.Preview };
    const thread = this.controller.createCommentThread(uri, new vscode.Range(line - 1, 0, line - 1, 0), [said]);
    const collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    return Object.assign(thread, { label: 'For the writer', canReply: false, contextValue: 'kept', collapsibleState });
  }
}
