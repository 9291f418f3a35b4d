import * as vscode from 'vscode';
import { openFrozen } from '../../git/frozen';
import { CockpitError } from '../../model/errors';
import type { Run, RunFinding } from '../../model/run';
import { frozenFolder } from '../../runs/frozen-folder';
import type { Project } from '../../runs/project';
import { awaitsTriage } from '../../verdict/show/finding-view';
import { codeColumn } from '../shell/code-column';
import { runCommand } from '../shell/commands';
import type { Hub } from '../shell/hub';
import type { RunRef } from '../shell/refs';
import type { Placed, PlacedFindings } from './placed';
import { refTo } from './placed';
import type { FindingThreads } from './threads';

/**
 * The editor folds and opens threads a moment later, and has no event for that. It moves the lines below them, and
 * after two quick steps it may undo the second with the state of the first.
 */
const THREADS_REDRAWN_MS = 300;

/** Takes the user to findings in the code. */
export class FindingNavigator {
  private last?: string;

  constructor(
    private readonly hub: Hub,
    private readonly placed: PlacedFindings,
    private readonly threads: FindingThreads,
  ) {}

  async open(project: Project, run: Run, finding: RunFinding): Promise<void> {
    const placed = finding.oldSide ? undefined : this.placed.locate(project, run, finding);
    if (placed) return this.reveal(placed);
    const { file, line = 1, oldSide } = finding;
    const { subject, frozenIn = run.id } = project.store.read(run.id);
    const text =
      file &&
      subject &&
      (await openFrozen(project, subject, frozenFolder(project, frozenIn)).read(file, oldSide ? 'old' : 'new'));
    // Code that is no longer in the working tree is shown as it was reviewed.
    if (file && text)
      await this.hub.texts.show(file, text, {
        viewColumn: codeColumn(),
        selection: new vscode.Range(line - 1, 0, line - 1, 0),
      });
    else await runCommand('showVerdict', { root: project.root, runId: run.id });
  }

  /** Through the findings that nobody has accepted or put aside, by file and line, and round again. */
  async move(by: 1 | -1): Promise<void> {
    const open = this.placed.all
      .filter(({ finding }) => awaitsTriage(finding))
      .sort((a, b) => order(a.uri, a.range.start, b));
    const editor = vscode.window.activeTextEditor;
    const fromCursor = (each: Placed) => (editor ? order(editor.document.uri, editor.selection.start, each) : -by);
    const here = open.findIndex((each) => each.key === this.last && fromCursor(each) === 0);
    const beyond = by > 0 ? open.find((each) => fromCursor(each) <= 0) : open.findLast((each) => fromCursor(each) >= 0);
    const next = here >= 0 ? open.at((here + by) % open.length) : (beyond ?? open.at(by > 0 ? 0 : -1));
    if (!next) throw new CockpitError('nothing-to-review', 'No finding is open in the code.');
    await this.reveal(next);
  }

  /** The finding on the cursor's line. Of several, it is the one that the user was taken to. */
  atCursor(): RunRef | undefined {
    const { document, selection } = vscode.window.activeTextEditor ?? {};
    const line = selection?.active.line ?? -1;
    const here = this.placed.all.filter(
      ({ uri, range }) =>
        uri.toString() === document?.uri.toString() && range.start.line <= line && line <= range.end.line,
    );
    const meant = here.length === 1 ? here[0] : here.find(({ key }) => key === this.last);
    return meant && refTo(meant);
  }

  private async reveal({ uri, range, key }: Placed): Promise<void> {
    const beside = vscode.window.visibleTextEditors.find(
      ({ document }) => document.uri.toString() === uri.toString(),
    )?.viewColumn;
    const editor = await vscode.window.showTextDocument(uri, {
      viewColumn: beside ?? codeColumn(),
      selection: new vscode.Range(range.start, range.start),
    });
    this.last = key;
    const show = () => {
      this.threads.expand(key);
      // Near the top, which leaves room for the thread.
      editor.revealRange(range, vscode.TextEditorRevealType.AtTop);
    };
    show();
    setTimeout(() => this.last === key && editor.selection.start.isEqual(range.start) && show(), THREADS_REDRAWN_MS);
  }
}

function order(uri: vscode.Uri, position: vscode.Position, other: Placed): number {
  return uri.fsPath.localeCompare(other.uri.fsPath) || position.line - other.range.start.line;
}
