import * as vscode from 'vscode';
import { BACKENDS } from '../../backends';
import type { Context } from '../../jobs/setup/context';
import { locate } from '../../jobs/setup/programs';
import { interactiveLaunch } from '../../tools/hand-over';
import { pickOne, type Row } from './ask';
import { editorModels } from './models';

const OPEN_CHAT = 'workbench.action.chat.open';

/** Gives a text to the user's own agent: by the clipboard, in the editor's chat, or as a new agent session. */
export async function handOver(context: Context, title: string, text: string): Promise<void> {
  const { author } = context.config.settings;
  const agents = BACKENDS.filter((backend) => backend.interactive && locate(backend, context).found)
    .sort((a, b) => Number(b.id === author) - Number(a.id === author))
    .map(
      (backend): Row<() => unknown> => ({
        label: `$(terminal) Start ${backend.name} with it`,
        description: 'your own interactive session, with your own settings',
        value() {
          const { command, args, env } = interactiveLaunch(context, backend, text);
          // Transient, or the editor would start the agent again after a restart.
          vscode.window
            .createTerminal({
              name: backend.name,
              shellPath: command,
              shellArgs: args,
              cwd: context.cwd,
              env,
              isTransient: true,
            })
            .show();
        },
      }),
    );
  const chat: Row<() => unknown>[] = (await hasChat())
    ? [{ label: "$(comment-discussion) Put it in the editor's chat", value: () => openChat(text) }]
    : [];
  const send = await pickOne(title, 'Where should it go?', [
    { label: '$(copy) Copy it', value: () => copyText(text) },
    ...agents,
    ...chat,
  ]);
  await send();
}

export async function toChatOrClipboard(text: string, why: string): Promise<void> {
  if (await hasChat()) await openChat(text);
  else await copyText(text, why);
}

async function hasChat(): Promise<boolean> {
  const disabled = vscode.workspace.getConfiguration('chat').get('disableAIFeatures') === true;
  return (
    !disabled && (await vscode.commands.getCommands(true)).includes(OPEN_CHAT) && (await editorModels()).length > 0
  );
}

/** The user sends it: nothing is asked of a model on their behalf. */
function openChat(query: string): Thenable<unknown> {
  return vscode.commands.executeCommand(OPEN_CHAT, { query, isPartialQuery: true });
}

export async function copyText(text: string, why = ''): Promise<void> {
  await vscode.env.clipboard.writeText(text);
  void vscode.window.showInformationMessage(`${why} Copied to the clipboard: paste it to your agent.`.trim());
}
