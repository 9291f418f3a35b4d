import * as vscode from 'vscode';
import { backendName } from '../../backends/names';
import { findingView } from '../../verdict/show/finding-view';
import { findingContext } from '../shell/actions';
import { prose } from '../shell/prose';
import type { RunRef } from '../shell/refs';
import type { Placed } from './placed';
import { refTo } from './placed';

interface Shown {
  thread: vscode.CommentThread;
  placed: Placed;
  /** What the thread says, so that one which has not changed is left alone. */
  content?: string;
  /** A reply that could not be sent. It stays in view, so the user's text is not lost. */
  unsent?: string;
}

interface Remark {
  author: string;
  label?: string;
  paragraphs: (string | undefined)[];
}

/** Each finding as a comment thread on its line. */
export class FindingThreads implements vscode.Disposable {
  private readonly controller = vscode.comments.createCommentController('harnessCockpit', 'Harness Cockpit');
  private readonly shown = new Map<string, Shown>();

  constructor() {
    this.controller.options = {
      prompt: 'Ask the reviewer about this…',
      placeHolder: 'Your reply goes to the same reviewer, in the same conversation',
    };
  }

  update(all: Placed[]): void {
    const keys = new Set(all.map(({ key }) => key));
    for (const [key, { thread }] of this.shown) {
      if (keys.has(key)) continue;
      thread.dispose();
      this.shown.delete(key);
    }
    for (const placed of all) {
      const shown = this.shown.get(placed.key) ?? {
        placed,
        thread: this.controller.createCommentThread(placed.uri, placed.range, []),
      };
      shown.placed = placed;
      this.shown.set(placed.key, shown);
      draw(shown);
    }
  }

  /** Opens one thread and folds the others. */
  expand(key: string): void {
    const { Expanded, Collapsed } = vscode.CommentThreadCollapsibleState;
    for (const [each, { thread }] of this.shown) thread.collapsibleState = each === key ? Expanded : Collapsed;
  }

  refOf(thread: vscode.CommentThread | undefined): RunRef | undefined {
    const placed = this.find(thread)?.placed;
    return placed && refTo(placed);
  }

  keepUnsent(thread: vscode.CommentThread | undefined, text: string | undefined): void {
    const shown = this.find(thread);
    if (!shown) return;
    shown.unsent = text;
    draw(shown);
  }

  dispose(): void {
    this.controller.dispose();
  }

  private find(thread: vscode.CommentThread | undefined): Shown | undefined {
    return [...this.shown.values()].find((shown) => shown.thread === thread);
  }
}

function draw(shown: Shown): void {
  const { thread, placed, unsent } = shown;
  const { finding, run, range } = placed;
  const { tags, opinions, judgement, proof, replies, folded } = findingView(finding, run);
  const stale = run.staleFiles.includes(finding.file ?? '') ? ['changed since review'] : [];
  const remarks: Remark[] = [
    {
      author: finding.raisedBy.map(backendName).join(' and '),
      label: [finding.severity, ...stale].join(', '),
      paragraphs: [
        finding.title,
        ...(opinions.length > 0 ? [] : [finding.body, finding.failureCase && `Failure case: ${finding.failureCase}`]),
        tags.join(' · '),
      ],
    },
    ...opinions.map(({ who, text }) => ({ author: who, paragraphs: [text] })),
    ...(judgement ? [{ author: 'Judge', label: finding.ruling, paragraphs: [judgement] }] : []),
    ...(proof
      ? [
          {
            author: 'Proof',
            label: finding.proof?.replace('-', ' '),
            paragraphs: [proof.summary, proof.command && `Command: ${proof.command}`],
          },
        ]
      : []),
    ...replies.flatMap(({ asked, answer, by }) => [
      { author: 'You', paragraphs: [asked] },
      { author: by, paragraphs: [answer] },
    ]),
    ...(unsent ? [{ author: 'You', label: 'not sent', paragraphs: [unsent] }] : []),
  ];
  if (!thread.range?.isEqual(range)) thread.range = range;
  thread.contextValue = findingContext(finding, run);
  const content = JSON.stringify(remarks);
  if (content === shown.content) return;
  shown.content = content;
  thread.label = `Finding ${finding.id}, ${finding.state}`;
  thread.state = folded ? vscode.CommentThreadState.Resolved : vscode.CommentThreadState.Unresolved;
  if (folded) thread.collapsibleState = vscode.CommentThreadCollapsibleState.Collapsed;
  thread.comments = remarks.map(({ author, label, paragraphs }) => ({
    author: { name: author },
    label,
    mode: vscode.CommentMode.Preview,
    body: commentBody(paragraphs.flatMap((text) => text || [])),
  }));
}

/** On one line it is a single block of HTML, in which the editor looks for no Markdown and no address. */
function commentBody(paragraphs: string[]): vscode.MarkdownString {
  const markup = paragraphs.map((text) => prose(text).markup).join('');
  return Object.assign(new vscode.MarkdownString(markup.replaceAll('\n', '&#10;')), { supportHtml: true });
}
