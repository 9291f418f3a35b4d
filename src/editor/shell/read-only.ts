import * as vscode from 'vscode';
import type { RunRef } from './refs';

export const SCHEME = 'harness-cockpit';
const MOST_KEPT = 2000;

export interface ShownChange {
  path: string;
  /** The run whose work its new side shows. */
  of?: RunRef;
  before?: () => Promise<string> | string;
  after?: () => Promise<string> | string;
}

/** Texts of ours that open in an editor and cannot be changed there. */
export class ReadOnlyTexts implements vscode.Disposable {
  private readonly sources = new Map<string, () => Promise<string> | string>();
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: (uri) =>
      this.sources.get(uri.query)?.() ?? 'This view has expired. Open it again from Harness Cockpit.',
  });
  private readonly subjects = new Map<string, RunRef>();
  private made = 0;

  /** `name` is what the tab shows, and its ending picks the language. The source is read when the tab opens. */
  uri(name: string, source: () => Promise<string> | string): vscode.Uri {
    const query = `${Date.now()}-${this.made++}`;
    this.sources.set(query, source);
    const [oldest = ''] = this.sources.keys();
    if (this.sources.size > MOST_KEPT) for (const known of [this.sources, this.subjects]) known.delete(oldest);
    return vscode.Uri.from({ scheme: SCHEME, path: `/${name.replace(/^\/+/, '')}`, query });
  }

  /** For the new side of a run's diff: that run, and the file. */
  subjectOf(uri: vscode.Uri): (RunRef & { file: string }) | undefined {
    const ref = uri.scheme === SCHEME ? this.subjects.get(uri.query) : undefined;
    return ref && { ...ref, file: uri.path.slice(1) };
  }

  async show(name: string, text: string, options?: vscode.TextDocumentShowOptions): Promise<void> {
    await vscode.window.showTextDocument(
      this.uri(name, () => text),
      options,
    );
  }

  /** Several files before and after, in one diff editor. A side that is undefined does not exist. */
  async showChanges(title: string, files: ShownChange[]): Promise<void> {
    const rows = files.map(({ path, of, before, after }) => {
      const [left, right] = [before, after].map((side) => side && this.uri(path, side));
      if (right && of) this.subjects.set(right.query, of);
      return [right ?? left, left, right];
    });
    await vscode.commands.executeCommand('vscode.changes', title, rows);
  }

  /** The same, for as long as a question about them is open. */
  async preview<T>(title: string, files: ShownChange[], ask: () => Promise<T>): Promise<T> {
    await this.showChanges(title, files);
    const { tabGroups } = vscode.window;
    const tab = tabGroups.activeTabGroup.activeTab;
    try {
      return await ask();
    } finally {
      const open = tabGroups.all.flatMap(({ tabs }) => tabs);
      await tabGroups.close(open.filter((each) => each === tab && each.label.startsWith(title)));
    }
  }

  dispose(): void {
    this.registration.dispose();
  }
}
