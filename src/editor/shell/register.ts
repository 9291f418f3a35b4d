import { existsSync } from 'node:fs';
import { delimiter } from 'node:path';
import * as vscode from 'vscode';
import { writeLauncher } from '../../files/launcher';
import { fillTemplate, shippedPath } from '../../files/shipped';
import { writeAtomic } from '../../files/write';
import { messageOf } from '../../model/errors';
import { ConfigError, configPath, loadConfig } from '../../routing/config';
import type { Handlers } from './commands';
import { runCommand } from './commands';
import type { Hub } from './hub';
import { launchEdited } from './launch';
import { moreCommands } from './more';

export function registerShell(hub: Hub): Handlers<'shell'> {
  try {
    const folder = writeLauncher(hub.workspace.env, process.execPath, shippedPath('dist', 'cli.js'));
    const { environmentVariableCollection: variables } = hub.extension;
    variables.description = 'Adds the cockpit command';
    // A login shell resets PATH, so it is applied again once the shell is up.
    variables.prepend('PATH', folder + delimiter, { applyAtProcessCreation: true, applyAtShellIntegration: true });
  } catch (error) {
    hub.log.error(`The cockpit command is not on the terminal's PATH: ${messageOf(error)}`);
  }

  return {
    openConfig: () => openConfig(hub),
    moreCommands: () => moreCommands(hub),
    showLog: () => hub.log.show(),
    sendDraft: (uri) => settleDraft(hub, uri, true),
    discardDraft: (uri) => settleDraft(hub, uri, false),
  };
}

async function settleDraft(hub: Hub, uri: vscode.Uri | undefined, send: boolean): Promise<void> {
  const stranded = await hub.drafts.takeStranded(uri);
  if (!stranded) return hub.drafts.settle(uri, send);
  if (!send) return;
  const { purpose, text } = stranded;
  if (purpose.kind === 'close') await runCommand('closeSession', { cockpitRoot: purpose.cockpitRoot });
  else if (purpose.kind === 'plan') await runCommand('queuePlan', { root: purpose.root, runId: purpose.runId });
  else await launchEdited(hub, purpose.cwd, purpose.job, text);
}

/** Opens config.toml, at the faulty line if it has one. */
async function openConfig({ workspace: { env } }: Hub): Promise<void> {
  const path = configPath(env);
  if (!existsSync(path)) writeAtomic(path, fillTemplate('config.toml'));
  const fault = await loadConfig(env).catch((error: unknown) => error);
  const line = ((fault instanceof ConfigError && fault.line) || 1) - 1;
  await vscode.window.showTextDocument(vscode.Uri.file(path), { selection: new vscode.Range(line, 0, line, 0) });
}
