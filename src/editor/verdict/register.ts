import * as vscode from 'vscode';
import { stackOf } from '../../files/stack';
import { readRun } from '../../history/read-run';
import { CockpitError } from '../../model/errors';
import { fieldsOf, stringOf } from '../../model/unknown';
import { verdictView } from '../../verdict/show/view';
import { PAGE_COMMANDS } from '../shell/actions';
import { type Handlers, runCommand } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { pageHtml, pageOptions } from '../shell/page';
import { Refresher } from '../shell/refresher';
import { ANY_RUN, isRunRef, type RunRef, runFor, verdictOwner } from '../shell/refs';
import { verdictMarkup } from './markup';

const VIEW_TYPE = 'harnessCockpit.verdict';

/** One verdict page per window. It follows its run, and comes back after a reload. */
export function registerVerdict(hub: Hub): Handlers<'verdict'> {
  let panel: vscode.WebviewPanel | undefined;
  let shown: RunRef | undefined;
  /** The run whose page is loaded. */
  let loaded: string | undefined;

  const redraw = hub.own(
    new Refresher(
      async () => {
        if (!panel || !shown) return;
        const { root, runId } = shown;
        const run = await readRun(hub.workspace.projectAt(root), runId);
        const view = verdictView(run);
        if (!panel) return;
        panel.title = `Verdict: ${view.who}`;
        const main = verdictMarkup(view, root, run);
        if (loaded === runId) return void panel.webview.postMessage({ runId, markup: main.markup });
        loaded = runId;
        panel.webview.html = pageHtml(panel.webview, panel.title, main);
      },
      (error) => hub.log.error(stackOf(error)),
    ),
  );

  function adopt(opened: vscode.WebviewPanel): void {
    panel?.dispose();
    panel = opened;
    loaded = undefined;
    opened.onDidDispose(() => {
      if (panel === opened) panel = undefined;
    });
    opened.webview.onDidReceiveMessage((message: unknown) => {
      if (fieldsOf(message).loaded) return void redraw.now();
      const [name, runId, findingId, gate] = ['command', 'run', 'finding', 'gate'].map((key) =>
        stringOf(fieldsOf(message)[key]),
      );
      const command = PAGE_COMMANDS.find((each) => each === name);
      if (shown && runId && command)
        void runCommand(command, {
          root: shown.root,
          runId,
          findingId: findingId || undefined,
          gate: gate ? Number(gate) : undefined,
        });
    });
  }

  hub.own(hub.runs.onDidChange(() => redraw.soon()));
  hub.own(
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      async deserializeWebviewPanel(restored, state: unknown) {
        const known =
          isRunRef(state) &&
          hub.workspace.projects.some(({ root, store }) => root === state.root && store.has(state.runId));
        if (!known || panel || !vscode.workspace.isTrusted) return void restored.dispose();
        shown = state;
        restored.webview.options = pageOptions();
        adopt(restored);
        await redraw.now();
      },
    }),
  );

  return {
    showVerdict: async (ref, how) => {
      const { project, run } = await runFor(hub, ref, ANY_RUN);
      const preserveFocus = how?.quietly;
      shown = { root: project.root, runId: verdictOwner(run) };
      if (panel) panel.reveal(undefined, preserveFocus);
      else
        adopt(
          vscode.window.createWebviewPanel(
            VIEW_TYPE,
            'Verdict',
            { viewColumn: vscode.ViewColumn.Beside, preserveFocus },
            pageOptions(),
          ),
        );
      await redraw.now();
    },
    openGateOutput: async (ref) => {
      const { run } = await runFor(hub, ref, ANY_RUN);
      const path = run.gates?.[ref?.gate ?? -1]?.logPath;
      if (!path) throw new CockpitError('not-found', 'This gate left no output. Run Verify to get some.');
      await vscode.window.showTextDocument(vscode.Uri.file(path), { viewColumn: vscode.ViewColumn.One });
    },
  };
}
