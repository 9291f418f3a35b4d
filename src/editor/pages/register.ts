import * as vscode from 'vscode';
import { homeFolder } from '../../files/state-folder';
import type { Document, Table } from '../../model/document';
import { openProject } from '../../runs/project';
import { diagnose } from '../../tools/doctor';
import { diagnosisDocument } from '../../tools/doctor-page';
import { scorecard } from '../../tools/scorecard';
import { scorecardDocument } from '../../tools/scorecard-page';
import { installSkill, planSkill } from '../../tools/skill';
import { editorAsk, pickOne } from '../shell/ask';
import type { Handlers } from '../shell/commands';
import { type Html, html } from '../shell/html';
import type { Hub } from '../shell/hub';
import { pageHtml, pageOptions } from '../shell/page';
import { plain } from '../shell/plain';

export function registerPages(hub: Hub): Handlers<'pages'> {
  const { env } = hub.workspace;
  const panels = new Map<string, vscode.WebviewPanel>();
  const folder = async () => (hub.workspace.folders.length > 0 ? hub.workspace.pickFolder() : homeFolder(env));

  function show(name: string, document: Document): void {
    const panel =
      panels.get(name) ??
      vscode.window.createWebviewPanel(
        `harnessCockpit.${name}`,
        document.title,
        vscode.ViewColumn.Active,
        pageOptions(),
      );
    if (!panels.has(name)) panel.onDidDispose(() => panels.delete(name));
    panels.set(name, panel);
    panel.webview.html = pageHtml(panel.webview, document.title, documentMarkup(document));
    panel.reveal();
  }

  return {
    doctor: async () => {
      const origin = { cwd: await folder(), env, ask: editorAsk, host: vscode.env.appName };
      const progress = { location: vscode.ProgressLocation.Notification, title: 'Asking each agent CLI about itself' };
      show('doctor', diagnosisDocument(await vscode.window.withProgress(progress, () => diagnose(origin))));
    },
    scorecard: async () =>
      show('scorecard', scorecardDocument(scorecard(await openProject(await hub.workspace.pickFolder(), env)))),
    installSkill: async () => {
      const scope = await pickOne<'user' | 'project'>(
        'Install the skill that teaches your agents to ask for a second opinion',
        'For whom?',
        [
          { label: 'For me, in every project', value: 'user' },
          { label: 'For this project', description: 'files to commit', value: 'project' },
        ],
      );
      const project = await openProject(scope === 'user' ? homeFolder(env) : await hub.workspace.pickFolder(), env);
      const files = await installSkill({ env, ask: editorAsk }, planSkill(project, scope));
      const words = { written: 'Written', current: 'Already current', kept: 'Kept as you edited it' };
      void vscode.window.showInformationMessage(
        plain(files.map(({ path, result }) => `${words[result]}: ${path}.`).join(' ')),
      );
    },
  };
}

function documentMarkup({ title, sections }: Document): Html {
  const parts = sections.map(({ heading, blocks }) => [
    heading && html`<h2>${heading}</h2>`,
    blocks.map((block) => (typeof block === 'string' ? html`<p class="prose">${block}</p>` : table(block))),
  ]);
  return html`<main class="document"><h1>${title}</h1>${parts}</main>`;
}

function table({ columns, rows }: Table): Html {
  const head = columns && html`<tr>${columns.map((name) => html`<th scope="col">${name}</th>`)}</tr>`;
  const body = rows.map(
    ([label, ...cells]) => html`<tr><th scope="row">${label}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`,
  );
  return html`<table>${head}${body}</table>`;
}
