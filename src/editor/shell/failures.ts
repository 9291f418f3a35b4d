import * as vscode from 'vscode';
import { SelfRoute } from '../../jobs/setup/choose-agent';
import { CockpitError, type ErrorCode, messageOf } from '../../model/errors';
import { toChatOrClipboard } from './hand-over';
import { plain } from './plain';

const CONFIG = { 'Open config.toml': 'harnessCockpit.openConfig' };

/** The next step that each kind of failure offers, as buttons and their commands. */
const WAYS_OUT: Partial<Record<ErrorCode, Record<string, string>>> = {
  config: CONFIG,
  'not-installed': { Doctor: 'harnessCockpit.doctor', ...CONFIG },
  untrusted: { 'Manage Workspace Trust': 'workbench.trust.manage' },
  'no-cockpit': { 'Create a cockpit': 'harnessCockpit.init' },
  'no-git': { 'Open Source Control': 'workbench.view.scm' },
  'nothing-to-review': { 'Review something else': 'harnessCockpit.secondOpinion' },
  busy: { 'Show Runs': 'harnessCockpit.runs.focus' },
};

export async function reportFailure(error: unknown, log: vscode.LogOutputChannel): Promise<void> {
  if (error instanceof SelfRoute)
    return toChatOrClipboard(error.task, 'Your config keeps this job for your own agent.');
  if (!(error instanceof CockpitError)) {
    log.error(error instanceof Error ? error : String(error));
    if (
      await vscode.window.showErrorMessage(
        plain(`Harness Cockpit failed unexpectedly: ${messageOf(error)}`),
        'Show log',
      )
    )
      log.show();
    return;
  }
  if (error.code === 'dismissed') return;
  log.warn(error.message);
  const ways = WAYS_OUT[error.code] ?? {};
  const mild = ['nothing-to-review', 'untrusted', 'refused', 'busy', 'no-cockpit'].includes(error.code);
  const show: (message: string, ...buttons: string[]) => Thenable<string | undefined> = mild
    ? vscode.window.showWarningMessage
    : vscode.window.showErrorMessage;
  const command = ways[(await show(plain(asSentences(error.message)), ...Object.keys(ways))) ?? ''];
  if (command) await vscode.commands.executeCommand(command);
}

/** A notification runs its lines together. */
function asSentences(message: string): string {
  return message.replace(/(?<![.:?!\n])\n/g, '. ');
}
