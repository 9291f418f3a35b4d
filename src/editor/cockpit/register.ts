import { resolve } from 'node:path';
import * as vscode from 'vscode';
import { healthOf } from '../../cockpit/check/check';
import { readCriticalRules } from '../../cockpit/critical-rules';
import { openingText, openSession, rulesText } from '../../cockpit/open';
import { readStatus, statusText } from '../../cockpit/status';
import { homeFolder } from '../../files/state-folder';
import { prepareCloseDraft } from '../../jobs/draft-close';
import { orient } from '../../session/orient';
import { type Cockpits, isBuildable } from '../shell/cockpits';
import { commandLink, type Handlers, VIEWS } from '../shell/commands';
import { copyText, handOver } from '../shell/hand-over';
import type { Hub } from '../shell/hub';
import { launch } from '../shell/launch';
import { plain } from '../shell/plain';
import { saveFirst } from '../shell/unsaved';
import type { WorkRef } from '../shell/work-ref';
import { closeSession } from './close';
import { goOnWithClose } from './close-preview';
import { create, init, installHook } from './edits';
import { registerHealth, repair } from './health';
import { planSlices, queuePlan } from './plan';
import { moveSlice, queueDragging } from './reorder';
import { repairCockpit } from './sync';
import { CockpitTree } from './tree';

export function registerCockpit(hub: Hub): Handlers<'cockpit'> {
  const { cockpits } = hub;
  const view = hub.own(
    vscode.window.createTreeView(VIEWS.cockpit, {
      treeDataProvider: new CockpitTree(hub),
      dragAndDropController: queueDragging(hub),
      showCollapseAll: true,
    }),
  );
  cockpits.setVisible(view.visible);
  hub.own(view.onDidChangeVisibility(({ visible }) => cockpits.setVisible(visible)));
  registerHealth(hub);
  hub.own(vscode.languages.registerCodeLensProvider({ scheme: 'file', language: 'markdown' }, promptLens(cockpits)));

  const home = homeFolder(hub.workspace.env);
  const locate = async (row?: WorkRef) => (await cockpits.pick(row)).cockpit;
  const trust = () => ({ trusted: vscode.workspace.isTrusted });

  return {
    init: () => init(hub),
    newPrompt: (row) => create(hub, row, 'prompt'),
    newLog: (row) => create(hub, row, 'log'),
    status: async (row) =>
      hub.texts.show('Cockpit status.txt', statusText((await readStatus(await locate(row), trust())).status)),
    showRules: async () =>
      hub.texts.show('Critical rules.txt', rulesText(readCriticalRules(await cockpits.pickFolder(), home))),
    check: async (row) => {
      await cockpits.refresh();
      const { check } = await cockpits.pick(row);
      if (check.findings.length > 0) await vscode.commands.executeCommand('workbench.actions.view.problems');
      const notRun = check.notRun.map(({ rules, reason }) => ` Not run: ${rules.join(', ')} (${reason}).`).join('');
      void vscode.window.showInformationMessage(plain(`Cockpit check: ${healthOf(check)}.${notRun}`));
    },
    openSession: async (row) => {
      const cockpit = await locate(row);
      const orientation = vscode.workspace.isTrusted ? await orient(cockpit, hub.workspace.env) : undefined;
      const text = openingText({ ...(await openSession(cockpit, home, trust())), orientation });
      await hub.texts.show('Open session.txt', text);
      if (vscode.workspace.isTrusted)
        await handOver(await hub.context(cockpit.root), 'Brief my agent on this session', text);
      else await copyText(text);
    },
    installHook: (row) => installHook(hub, row),
    closeSession: (about) => closeSession(hub, about),
    goOnWithClose,
    draftClose: async (row) => {
      const context = await hub.context((await locate(row)).root);
      await saveFirst(hub, context.root, { writes: false });
      await launch(hub, context, await prepareCloseDraft(context, {}));
    },
    sync: (row) => repairCockpit(hub, row),
    planSlices: (about) => planSlices(hub, about),
    queuePlan: (run) => queuePlan(hub, run),
    moveSlice: (row) => moveSlice(hub, row),
    repair: (cockpitRoot, key) => repair(hub, cockpitRoot, key),
  };
}

function promptLens(cockpits: Cockpits): vscode.CodeLensProvider {
  return {
    onDidChangeCodeLenses: cockpits.onDidChange,
    provideCodeLenses({ uri }) {
      const runnable = cockpits.all.some(({ cockpit: { root, prompts } }) =>
        prompts.some((prompt) => isBuildable(prompt) && resolve(root, prompt.file) === uri.fsPath),
      );
      const command = commandLink('Implement slice', 'implementSlice', uri);
      const wanted = vscode.workspace.getConfiguration('harnessCockpit').get('codeLens') !== false;
      return runnable && wanted && vscode.workspace.isTrusted
        ? [new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), command)]
        : [];
    },
  };
}
