import * as vscode from 'vscode';
import { answered } from './ask';
import { commandLink } from './commands';
import { plain } from './plain';

interface Pending {
  action: string;
  settle(send: boolean): void;
}

/** Files that the user edits and then sends on, with a lens at the top and a button in the title bar. */
export class Drafts implements vscode.Disposable {
  private readonly pending = new Map<string, Pending>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly owned: vscode.Disposable[] = [
    this.changed,
    vscode.window.onDidChangeActiveTextEditor(() => this.announce()),
    vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
      for (const { input } of closed) {
        if (input instanceof vscode.TabInputText && tabsOf(input.uri).length === 0) this.settle(input.uri, false);
      }
    }),
    vscode.languages.registerCodeLensProvider(
      { scheme: 'file', language: 'markdown' },
      { onDidChangeCodeLenses: this.changed.event, provideCodeLenses: ({ uri }) => this.lenses(uri) },
    ),
  ];

  /** Opens a Markdown file, and resolves to its text once the user takes `action`. Closing it is a dismissal. */
  async edit(path: string, action: string): Promise<string> {
    const uri = vscode.Uri.file(path);
    this.settle(uri, false);
    const { document } = await vscode.window.showTextDocument(uri, { preview: false });
    const send = await new Promise<boolean>((settle) => {
      this.pending.set(uri.fsPath, { action, settle });
      this.announce();
    });
    const text = document.getText();
    // Saved either way, so that what the user wrote is never lost to a later failure.
    if (!document.isClosed) await document.save();
    if (!this.pending.has(uri.fsPath)) await vscode.window.tabGroups.close(tabsOf(uri));
    return answered(send ? text : undefined);
  }

  dispose(): void {
    for (const each of this.owned) each.dispose();
  }

  /** Without an address, it is the draft in the active editor. */
  settle(uri: vscode.Uri | undefined, send: boolean): void {
    const path = (uri ?? vscode.window.activeTextEditor?.document.uri)?.fsPath ?? '';
    const pending = this.pending.get(path);
    this.pending.delete(path);
    pending?.settle(send);
    if (pending) this.announce();
  }

  private announce(): void {
    const active = this.pending.has(vscode.window.activeTextEditor?.document.uri.fsPath ?? '');
    void vscode.commands.executeCommand('setContext', 'harnessCockpit.editingDraft', active);
    if (this.pending.size > 0) this.changed.fire();
  }

  private lenses(uri: vscode.Uri): vscode.CodeLens[] {
    const pending = this.pending.get(uri.fsPath);
    const lens = (title: string, name: 'sendDraft' | 'discardDraft') =>
      new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), commandLink(title, name, uri));
    return pending ? [lens(`$(send) ${plain(pending.action)}`, 'sendDraft'), lens('Cancel', 'discardDraft')] : [];
  }
}

function tabsOf(uri: vscode.Uri): vscode.Tab[] {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.filter(({ input }) => input instanceof vscode.TabInputText && input.uri.fsPath === uri.fsPath);
}
