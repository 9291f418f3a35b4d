import { resolve } from 'node:path';
import * as vscode from 'vscode';
import { healthOf } from '../../cockpit/check/check';
import { readCriticalRules } from '../../cockpit/critical-rules';
import { openingText, openSession, rulesText } from '../../cockpit/open';
import { readStatus, statusText } from '../../cockpit/status';
import { homeFolder } from '../../files/state-folder';
import { prepareCloseDraft } from '../../jobs/draft-close';
import { launch } from '../runs/launch';
import { copyText, handOver } from '../shell/hand-over';
import type { Hub } from '../shell/hub';
import { plain } from '../shell/plain';
import { saveFirst } from '../shell/unsaved';
import { closeSession } from './close';
import { type Cockpits, cockpitsOf } from './cockpits';
import { create, init, installHook } from './edits';
import { registerHealth } from './health';
import { isBuildable } from './rows';
import { CockpitTree } from './tree';

export function registerCockpit(hub: Hub): void {
  const cockpits = cockpitsOf(hub);
  const view = hub.own(
    vscode.window.createTreeView('harnessCockpit.cockpit', {
      treeDataProvider: new CockpitTree(cockpits),
      showCollapseAll: true,
    }),
  );
  cockpits.setVisible(view.visible);
  hub.own(view.onDidChangeVisibility(({ visible }) => cockpits.setVisible(visible)));
  registerHealth(hub, cockpits);
  hub.own(vscode.languages.registerCodeLensProvider({ scheme: 'file', language: 'markdown' }, promptLens(cockpits)));

  const home = homeFolder(hub.workspace.env);
  const locate = async (row: unknown) => (await cockpits.pick(row)).cockpit;
  // These read or write the cockpit's files, and leave git alone until the folder is trusted.
  const anywhere = (name: string, handler: (row: unknown) => unknown) =>
    hub.command(name, handler, { untrusted: true });
  const trust = () => ({ trusted: vscode.workspace.isTrusted });
  anywhere('init', () => init(hub, cockpits));
  anywhere('newPrompt', (row) => create(hub, cockpits, row, 'prompt'));
  anywhere('newLog', (row) => create(hub, cockpits, row, 'log'));
  anywhere('status', async (row) =>
    hub.texts.show('Cockpit status.txt', statusText((await readStatus(await locate(row), trust())).status)),
  );
  anywhere('showRules', async () =>
    hub.texts.show('Critical rules.txt', rulesText(readCriticalRules(await cockpits.pickFolder(), home))),
  );
  anywhere('check', async (row) => {
    await cockpits.refresh();
    const { check } = await cockpits.pick(row);
    if (check.findings.length > 0) await vscode.commands.executeCommand('workbench.actions.view.problems');
    const notRun = check.notRun.map(({ rules, reason }) => ` Not run: ${rules.join(', ')} (${reason}).`).join('');
    void vscode.window.showInformationMessage(plain(`Cockpit check: ${healthOf(check)}.${notRun}`));
  });
  anywhere('openSession', async (row) => {
    const cockpit = await locate(row);
    const text = openingText(await openSession(cockpit, home, trust()));
    await hub.texts.show('Open session.txt', text);
    if (vscode.workspace.isTrusted) await handOver(await hub.context(cockpit.root), 'Open session', text);
    else await copyText(text);
  });
  hub.command('installHook', (row) => installHook(hub, cockpits, row));
  hub.command('closeSession', (argument) => closeSession(hub, cockpits, argument));
  hub.command('draftClose', async (row) => {
    const context = await hub.context((await locate(row)).root);
    await saveFirst(hub, context.root, { writes: false });
    await launch(hub, context, await prepareCloseDraft(context, {}));
  });
}

function promptLens(cockpits: Cockpits): vscode.CodeLensProvider {
  return {
    onDidChangeCodeLenses: cockpits.onDidChange,
    provideCodeLenses({ uri }) {
      const runnable = cockpits.all.some(({ cockpit: { root, prompts } }) =>
        prompts.some((prompt) => isBuildable(prompt) && resolve(root, prompt.file) === uri.fsPath),
      );
      const command = { title: 'Implement slice', command: 'harnessCockpit.implementSlice', arguments: [uri] };
      const wanted = vscode.workspace.getConfiguration('harnessCockpit').get('codeLens') !== false;
      return runnable && wanted && vscode.workspace.isTrusted
        ? [new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), command)]
        : [];
    },
  };
}
