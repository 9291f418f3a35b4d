import * as vscode from 'vscode';
import { homeFolder } from '../../files/state-folder';
import type { Document, Table } from '../../model/document';
import { fieldsOf } from '../../model/unknown';
import { openProject } from '../../runs/project';
import { scorecard } from '../../tools/scorecard';
import { scorecardDocument } from '../../tools/scorecard-page';
import { installSkill, planSkill } from '../../tools/skill';
import { editorAsk, pickOne } from '../shell/ask';
import type { Handlers } from '../shell/commands';
import { type Html, html } from '../shell/html';
import type { Hub } from '../shell/hub';
import { pageHtml, pageOptions } from '../shell/page';
import { plain } from '../shell/plain';
import type { PageAction } from './doctor';
import { openDoctor } from './doctor';

export function registerPages(hub: Hub): Handlers<'pages'> {
  const { env } = hub.workspace;
  const panels = new Map<string, vscode.WebviewPanel>();
  const buttons = new Map<string, PageAction[]>();
  const folder = async () => (hub.workspace.folders.length > 0 ? hub.workspace.pickFolder() : homeFolder(env));

  function show(name: string, document: Document, actions: PageAction[] = []): void {
    const panel =
      panels.get(name) ??
      vscode.window.createWebviewPanel(
        `harnessCockpit.${name}`,
        document.title,
        vscode.ViewColumn.Active,
        pageOptions(),
      );
    if (!panels.has(name)) {
      panel.onDidDispose(() => panels.delete(name));
      panel.webview.onDidReceiveMessage((message: unknown) =>
        hub.guard(() => buttons.get(name)?.[Number(fieldsOf(message).command)]?.run()),
      );
    }
    buttons.set(name, actions);
    panels.set(name, panel);
    panel.webview.html = pageHtml(panel.webview, document.title, documentMarkup(document, actions));
    panel.reveal();
  }

  return {
    doctor: async () => {
      const origin = { cwd: await folder(), env, ask: editorAsk, wording: 'editor' as const, host: vscode.env.appName };
      await openDoctor(origin, (document, actions) => show('doctor', document, actions));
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

function documentMarkup({ title, sections }: Document, actions: PageAction[]): Html {
  const buttons = actions.map(
    ({ label }, at) => html`<button type="button" class="secondary" data-command="${String(at)}">${label}</button>`,
  );
  const parts = sections.map(({ heading, blocks }) => [
    heading && html`<h2>${heading}</h2>`,
    blocks.map((block) => (typeof block === 'string' ? html`<p class="prose">${block}</p>` : table(block))),
  ]);
  return html`<main class="document"><h1>${title}</h1>${buttons.length > 0 && html`<div class="actions">${buttons}</div>`}${parts}</main>`;
}

function table({ columns, rows }: Table): Html {
  const head = columns && html`<tr>${columns.map((name) => html`<th scope="col">${name}</th>`)}</tr>`;
  const body = rows.map(
    ([label, ...cells]) => html`<tr><th scope="row">${label}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`,
  );
  return html`<table>${head}${body}</table>`;
}
