import * as vscode from 'vscode';
import type { Context } from '../../jobs/setup/context';
import { fieldsOf } from '../../model/unknown';
import { openSession } from '../../session/session';
import { answered, pickOne } from '../shell/ask';
import type { Hub } from '../shell/hub';
import { plain } from '../shell/plain';
import { isRunRef } from '../shell/refs';
import { cockpitsOf } from './cockpits';
import { isBuildable } from './rows';

/**
 * The folder that a command about the session's work runs from. Its argument may be a file's address, a row of the
 * Cockpit view (which has a `uri` or a `cockpitRoot`), or a run.
 */
export async function sessionContext(hub: Hub, argument: unknown): Promise<Context> {
  const { cockpitRoot } = fieldsOf(argument);
  if (typeof cockpitRoot === 'string') return hub.context(cockpitRoot);
  if (isRunRef(argument)) {
    const { prompt } = hub.workspace.projectAt(argument.root).store.tryRead(argument.runId) ?? {};
    return hub.context(hub.workspace.folderFor(argument.root, prompt));
  }
  return hub.context(await cockpitsOf(hub).pickFolder(uriOf(argument)));
}

/** The prompt that was clicked, or else the next one, another that is queued, or a task in the user's words. */
export async function pickSlice(
  hub: Hub,
  argument: unknown,
  title: string,
): Promise<{ context: Context; slice?: string }> {
  const context = await sessionContext(hub, argument);
  const clicked = uriOf(argument);
  if (clicked) return { context, slice: clicked.fsPath };
  const { cockpit } = await openSession(context);
  const typed = async () =>
    answered((await context.ask.text({ title: `${title}: what should be built?`, flagHint: '' })).trim() || undefined);
  if (!cockpit) return { context, slice: await typed() };
  const { nextSlice, prompts } = cockpit;
  const queued = prompts.filter((prompt) => isBuildable(prompt) && prompt.file !== nextSlice?.file);
  const pick = await pickOne<() => Promise<string | undefined>>(title, 'What should be built?', [
    ...(nextSlice
      ? [
          {
            label: `$(play) ${plain(nextSlice.title)}`,
            description: plain(`next: ${nextSlice.file}`),
            value: async () => undefined,
          },
        ]
      : []),
    ...queued.map(({ title, file }) => ({
      label: plain(title || file),
      description: plain(file),
      value: async () => file,
    })),
    { label: '$(edit) A task in my own words…', value: typed },
  ]);
  return { context, slice: await pick() };
}

function uriOf(argument: unknown): vscode.Uri | undefined {
  const uri = fieldsOf(argument).uri ?? argument;
  return uri instanceof vscode.Uri ? uri : undefined;
}
