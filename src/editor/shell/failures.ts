import * as vscode from 'vscode';
import { stackOf } from '../../files/stack';
import { SelfRoute } from '../../jobs/setup/choose-agent';
import { adviceFor, CockpitError, type ErrorCode, messageOf, withNextStep } from '../../model/errors';
import { dialog } from './ask';
import { commandLink, focusCommand } from './commands';
import { toChatOrClipboard } from './hand-over';
import { plain } from './plain';

const CONFIG = commandLink('Open config.toml', 'openConfig');

const DETAILS: vscode.Command = { title: 'Details', command: '' };
const LONGEST_MESSAGE = 300;

/** The next step that each kind of failure offers, as buttons. */
const WAYS_OUT: Partial<Record<ErrorCode, vscode.Command[]>> = {
  config: [CONFIG],
  'not-installed': [commandLink('How to install', 'doctor'), CONFIG],
  untrusted: [{ title: 'Manage Workspace Trust', command: 'workbench.trust.manage' }],
  'no-cockpit': [commandLink('Create a cockpit', 'init')],
  'no-git': [{ title: 'Open Source Control', command: 'workbench.view.scm' }],
  'nothing-to-review': [commandLink('Review something else', 'secondOpinion')],
  busy: [{ title: 'Show Runs', command: focusCommand('runs') }],
};

export async function reportFailure(error: unknown, log: vscode.LogOutputChannel): Promise<void> {
  if (error instanceof SelfRoute)
    return toChatOrClipboard(
      error.task,
      'No agent was started, because this job is set for you or your own agent to do.',
    );
  if (!(error instanceof CockpitError)) {
    log.error(stackOf(error));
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
  const ways = (error.next?.action === 'doctor' ? [commandLink('Doctor', 'doctor')] : WAYS_OUT[error.code]) ?? [];
  const mild = ['nothing-to-review', 'untrusted', 'refused', 'busy', 'no-cockpit'].includes(error.code);
  const show: (message: string, ...buttons: vscode.Command[]) => Thenable<vscode.Command | undefined> = mild
    ? vscode.window.showWarningMessage
    : vscode.window.showErrorMessage;
  const advice = adviceFor(error, 'editor');
  const gist = gistOf(error.message);
  const message = gist ? withNextStep(gist, error.next, 'editor') : asSentences(advice);
  // Doctor has all that there is to say about a missing CLI.
  const more = gist && error.code !== 'not-installed' ? [DETAILS] : [];
  const way = await show(plain(message), ...ways, ...more);
  if (way === DETAILS) await dialog('Harness Cockpit', advice);
  else if (way) await vscode.commands.executeCommand(way.command, ...(way.arguments ?? []));
}

/** The opening of a message that is too long for a notification. */
function gistOf(message: string): string | undefined {
  const [first = '', ...rest] = message.split('\n');
  return rest.length > 1 && message.length > LONGEST_MESSAGE ? first.replace(/:$/, '.') : undefined;
}

/** A notification runs its lines together. */
function asSentences(message: string): string {
  return message.replace(/(?<![.:?!\n])\n/g, '. ');
}
