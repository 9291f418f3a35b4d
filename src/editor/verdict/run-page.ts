import * as vscode from 'vscode';
import { stackOf } from '../../files/stack';
import { readRun } from '../../history/read-run';
import { nightReadingOf } from '../../history/reading';
import { adviceFor } from '../../model/errors';
import { fieldsOf, stringOf } from '../../model/unknown';
import { verdictView } from '../../verdict/show/view';
import { PAGE_COMMANDS } from '../shell/actions';
import { runCommand } from '../shell/commands';
import { html } from '../shell/html';
import type { Hub } from '../shell/hub';
import { pageHtml, pageOptions } from '../shell/page';
import { Refresher } from '../shell/refresher';
import { isRunRef, type RunRef } from '../shell/refs';
import { verdictMarkup } from './markup';
import { morningMarkup } from './morning';

/** A panel that shows one run at a time. It follows that run, and comes back after a reload. */
export class RunPage {
  private readonly redraw: Refresher;
  private panel?: vscode.WebviewPanel;
  private shown?: RunRef;
  /** The run whose page is loaded. */
  private loaded?: string;

  constructor(
    private readonly hub: Hub,
    private readonly viewType: string,
    private readonly viewColumn: vscode.ViewColumn,
  ) {
    this.redraw = hub.own(
      new Refresher(
        () => this.draw(),
        (error) => this.showFailure(error),
      ),
    );
    hub.own(hub.runs.onDidChange(() => this.redraw.soon()));
    hub.own(
      vscode.window.registerWebviewPanelSerializer(viewType, {
        deserializeWebviewPanel: (restored, state: unknown) => this.restore(restored, state),
      }),
    );
  }

  async show(ref: RunRef, preserveFocus?: boolean): Promise<void> {
    const { viewType, viewColumn } = this;
    this.shown = ref;
    if (this.panel) this.panel.reveal(undefined, preserveFocus);
    else
      this.adopt(vscode.window.createWebviewPanel(viewType, 'Verdict', { viewColumn, preserveFocus }, pageOptions()));
    await this.redraw.now();
  }

  private async restore(restored: vscode.WebviewPanel, state: unknown): Promise<void> {
    const known =
      isRunRef(state) &&
      this.hub.workspace.projects.some(({ root, store }) => root === state.root && store.has(state.runId));
    if (!known || this.panel || !vscode.workspace.isTrusted) return void restored.dispose();
    this.shown = state;
    restored.webview.options = pageOptions();
    this.adopt(restored);
    await this.redraw.now();
  }

  private async draw(): Promise<void> {
    if (!this.panel || !this.shown) return;
    const { root, runId } = this.shown;
    const project = this.hub.workspace.projectAt(root);
    const run = await readRun(project, runId);
    const view = verdictView(run);
    const { panel } = this;
    if (!panel) return;
    panel.title = view.morning ? 'Morning page' : `Verdict: ${view.who}`;
    const page = {
      root,
      run,
      pictureAt: (file: string) => panel.webview.asWebviewUri(vscode.Uri.file(file)).toString(),
    };
    const main = view.morning
      ? morningMarkup(view, view.morning, page, nightReadingOf(project.store, runId))
      : verdictMarkup(view, page);
    if (this.loaded === runId) return void panel.webview.postMessage({ runId, markup: main.markup });
    this.loaded = runId;
    panel.webview.options = pageOptions(project.store.path(runId));
    panel.webview.html = pageHtml(panel.webview, panel.title, main);
  }

  private showFailure(error: unknown): void {
    this.hub.log.error(stackOf(error));
    if (!this.panel || this.loaded === this.shown?.runId) return;
    const main = html`<main><h1>This page cannot be shown</h1><p>${adviceFor(error, 'editor')}</p></main>`;
    this.loaded = undefined;
    this.panel.webview.html = main.markup;
  }

  private adopt(opened: vscode.WebviewPanel): void {
    this.panel = opened;
    this.loaded = undefined;
    opened.onDidDispose(() => {
      if (this.panel === opened) this.panel = undefined;
    });
    opened.webview.onDidReceiveMessage((message: unknown) => this.receive(fieldsOf(message)));
  }

  private receive(message: Record<string, unknown>): void {
    if (message.loaded) return void this.redraw.now();
    const [name, runId, findingId, gate, prompt, place, text] = [
      'command',
      'run',
      'finding',
      'gate',
      'prompt',
      'place',
      'text',
    ].map((key) => stringOf(message[key]) || undefined);
    const command = PAGE_COMMANDS.find((each) => each === name);
    if (this.shown && runId && command)
      void runCommand(command, {
        root: this.shown.root,
        runId,
        findingId,
        prompt,
        place,
        text,
        gate: gate ? Number(gate) : undefined,
      });
  }
}
