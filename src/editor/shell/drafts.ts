import { rmSync } from 'node:fs';
import * as v from 'valibot';
import * as vscode from 'vscode';
import { readStored, writeJson } from '../../files/json';
import { pathInside } from '../../files/paths';
import { stateFolder } from '../../files/state-folder';
import { PREPARED_JOB } from '../../jobs/setup/prepare';
import type { Infer } from '../../model/schema';
import { text } from '../../model/schema';
import { answered } from './ask';
import { commandLink } from './commands';
import { setKey } from './context-keys';
import { plain } from './plain';
import type { Workspace } from './workspace';

/** What a draft is for. It is kept beside the file, since a reload brings back the tab and ends the command that waited. */
const PURPOSE = v.intersect([
  v.object({ action: text }),
  v.variant('kind', [
    v.object({ kind: v.literal('brief'), cwd: text, job: PREPARED_JOB }),
    v.object({ kind: v.literal('close'), cockpitRoot: text }),
    v.object({ kind: v.literal('plan'), root: text, runId: text }),
  ]),
]);
export type Purpose = Infer<typeof PURPOSE>;

const purposeFile = (path: string) => `${path}.json`;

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

  constructor(private readonly workspace: Workspace) {
    this.announce();
  }

  /** Opens a Markdown file, and resolves to its text once the user takes `action`. Closing it is a dismissal. */
  async edit(path: string, purpose: Purpose): Promise<string> {
    const { action } = purpose;
    const uri = vscode.Uri.file(path);
    this.settle(uri, false);
    writeJson(purposeFile(path), purpose);
    // Claimed before it shows: the tab may be open already, and whoever waited for it before would close it.
    const answer = new Promise<boolean>((settle) => this.pending.set(uri.fsPath, { action, settle }));
    const { document } = await vscode.window.showTextDocument(uri, { preview: false });
    this.announce();
    const send = await answer;
    const written = await this.putAway(document);
    return answered(send ? written : undefined);
  }

  /** Takes up a draft that a reload has left with no command waiting for it. */
  async takeStranded(given: vscode.Uri | undefined): Promise<{ purpose: Purpose; text: string } | undefined> {
    const uri = given ?? vscode.window.activeTextEditor?.document.uri;
    const purpose = uri && !this.pending.has(uri.fsPath) && this.storedPurpose(uri);
    if (!purpose) return undefined;
    return { purpose, text: await this.putAway(await vscode.workspace.openTextDocument(uri)) };
  }

  private async putAway(document: vscode.TextDocument): Promise<string> {
    const { uri } = document;
    const written = document.getText();
    if (!this.pending.has(uri.fsPath)) rmSync(purposeFile(uri.fsPath), { force: true });
    // Saved either way, so that what the user wrote is never lost to a later failure.
    if (!document.isClosed) await document.save();
    if (!this.pending.has(uri.fsPath)) await vscode.window.tabGroups.close(tabsOf(uri));
    return written;
  }

  /** Only our own state folder is believed: a project could ship such a file. */
  private storedPurpose({ fsPath }: vscode.Uri): Purpose | undefined {
    const ours = pathInside(stateFolder(this.workspace.env), fsPath) !== undefined;
    return ours ? readStored(purposeFile(fsPath), PURPOSE) : undefined;
  }

  private actionOf(uri: vscode.Uri | undefined): string | undefined {
    return uri && (this.pending.get(uri.fsPath) ?? this.storedPurpose(uri))?.action;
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
    const active = this.actionOf(vscode.window.activeTextEditor?.document.uri) !== undefined;
    setKey('editingDraft', active);
    if (this.pending.size > 0) this.changed.fire();
  }

  private lenses(uri: vscode.Uri): vscode.CodeLens[] {
    const action = this.actionOf(uri);
    const lens = (title: string, name: 'sendDraft' | 'discardDraft') =>
      new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), commandLink(title, name, uri));
    return action ? [lens(`$(send) ${plain(action)}`, 'sendDraft'), lens('Cancel', 'discardDraft')] : [];
  }
}

function tabsOf(uri: vscode.Uri): vscode.Tab[] {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.filter(({ input }) => input instanceof vscode.TabInputText && input.uri.fsPath === uri.fsPath);
}
