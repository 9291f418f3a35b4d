import * as vscode from 'vscode';
import { shippedPath } from '../../files/shipped';
import { placeOf } from '../../model/finding';
import { isMissed, missedText } from '../../model/mutant';
import type { MissedLine } from '../../verdict/memory/missed-lines';
import { missedLinesIn, runsOnCheckout } from '../../verdict/memory/missed-lines';
import { literal } from '../../verdict/show/markdown-parts';
import { commandLink } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { SCHEME } from '../shell/read-only';
import { Refresher } from '../shell/refresher';
import type { RunRef } from '../shell/refs';
import { everyRun } from '../shell/run-index';
import { SLICE_SCHEME, sliceFileAt } from '../shell/slice-files';

/** Marks the lines that no test vouches for, in the gutter of a file and of a run's diff. It starts no process. */
export class MissedLineMarks implements vscode.CodeActionProvider {
  private decoration?: vscode.TextEditorDecorationType;

  constructor(private readonly hub: Hub) {
    const redraw = hub.own(
      new Refresher(
        async () => this.draw(),
        (error) => hub.log.error(String(error)),
      ),
    );
    // Until a run has missed a line there is nothing to draw, and so no timer.
    const soon = () => this.decoration && redraw.soon();
    hub.own(hub.runs.onDidChange(() => void redraw.now()));
    hub.own(vscode.window.onDidChangeVisibleTextEditors(() => void redraw.now()));
    hub.own(vscode.workspace.onDidChangeTextDocument(soon));
    hub.own(
      vscode.languages.registerCodeActionsProvider(
        ['file', SCHEME, SLICE_SCHEME].map((scheme) => ({ scheme })),
        this,
      ),
    );
  }

  provideCodeActions(document: vscode.TextDocument, range: vscode.Range): vscode.CodeAction[] {
    const here = this.decoration && this.linesOf(document).find(({ line }) => line === range.start.line + 1);
    if (!here) return [];
    const action = new vscode.CodeAction(TEST_THIS, vscode.CodeActionKind.QuickFix);
    return [Object.assign(action, { command: commandLink(TEST_THIS, 'testLines', here.ref) })];
  }

  private linesOf(document: vscode.TextDocument): (MissedLine & { ref: RunRef; isStale: boolean })[] {
    const { hub } = this;
    const ofSlice = sliceFileAt(document.uri);
    const diffed = ofSlice && !ofSlice.oldSide ? { ...ofSlice, file: ofSlice.path } : hub.texts.subjectOf(document.uri);
    const saved = document.uri.scheme === 'file' ? hub.workspace.fileOf(document.uri) : undefined;
    const [root, file] = diffed ? [diffed.root, diffed.file] : [saved?.project.root, saved?.path];
    if (root === undefined || file === undefined) return [];
    const all = hub.runs.of({ root });
    const runs = diffed ? everyRun(all).filter(({ id }) => id === diffed.runId) : runsOnCheckout(all);
    if (!runs.some(({ mutants }) => mutants?.some((each) => each.file === file && isMissed(each)))) return [];
    return missedLinesIn(runs, file, document.getText().split('\n')).map((each) => ({
      ...each,
      ref: { root, runId: each.run.id, place: placeOf(each.mutant) },
      isStale: !diffed && (each.run.stale || document.isDirty),
    }));
  }

  private draw(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const marks = this.linesOf(editor.document).map(({ line, mutant, ref, isStale }): vscode.DecorationOptions => {
        const said = `The tests miss this line: ${missedText(mutant)}.${isStale ? ' The code has changed since that was tried.' : ''}`;
        const { range, firstNonWhitespaceCharacterIndex } = editor.document.lineAt(line - 1);
        return {
          range: range.with(range.start.with({ character: firstNonWhitespaceCharacterIndex })),
          hoverMessage: [new vscode.MarkdownString(literal(said)), linkTo(commandLink(TEST_THIS, 'testLines', ref))],
          renderOptions: { after: { contentText: isStale ? 'not tested (stale)' : 'not tested' } },
        };
      });
      if (marks.length > 0) this.decoration ??= this.hub.own(newDecoration());
      if (this.decoration) editor.setDecorations(this.decoration, marks);
    }
  }
}

const TEST_THIS = 'Have an agent test this';

/** The link can run this one command, and its argument is encoded, so no file name can end it. */
function linkTo({ title, command, arguments: args }: vscode.Command): vscode.MarkdownString {
  const query = encodeURIComponent(JSON.stringify(args)).replace(
    /[()]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16)}`,
  );
  const link = new vscode.MarkdownString(`[${title}](command:${command}?${query})`);
  return Object.assign(link, { isTrusted: { enabledCommands: [command] } });
}

function newDecoration(): vscode.TextEditorDecorationType {
  const warning = new vscode.ThemeColor('editorWarning.foreground');
  return vscode.window.createTextEditorDecorationType({
    gutterIconPath: vscode.Uri.file(shippedPath('media', 'missed-line.svg')),
    gutterIconSize: '70%',
    overviewRulerColor: warning,
    overviewRulerLane: vscode.OverviewRulerLane.Left,
    after: { color: warning, fontStyle: 'italic', margin: '0 0 0 2em' },
  });
}
