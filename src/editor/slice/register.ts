import * as vscode from 'vscode';
import { markFiles } from '../../history/staleness';
import { prepareAudit } from '../../jobs/audit';
import { prepareImplement } from '../../jobs/implement';
import { editProfile } from '../../jobs/slice/profile';
import { prepareVerify } from '../../jobs/verify';
import { currentWriter, noteUserSave } from '../../runs/user-saves';
import { openSession } from '../../session/session';
import { pickSlice, sessionContext } from '../cockpit/pick-slice';
import { launch } from '../runs/launch';
import type { Hub } from '../shell/hub';
import { saveFirst } from '../shell/unsaved';
import { showChanges, undo } from './changes';
import { goOnWithLoop, runLoop } from './loop';

export function registerSlice(hub: Hub): void {
  hub.command('implementSlice', async (argument) => {
    const { context, slice } = await pickSlice(hub, argument, 'Implement slice');
    await saveFirst(hub, context.root, { writes: true });
    await launch(hub, context, await prepareImplement(context, { slice }));
  });
  for (const [name, prepare] of [
    ['audit', prepareAudit],
    ['verify', prepareVerify],
  ] as const) {
    hub.command(name, async (argument) => {
      const context = await sessionContext(hub, argument);
      await saveFirst(hub, context.root, { writes: false });
      await launch(hub, context, await prepare(context, {}));
    });
  }
  hub.command('editProfile', async (argument) => {
    const context = await sessionContext(hub, argument);
    await editProfile(context, await openSession(context));
  });
  hub.command('runLoop', (argument) => runLoop(hub, argument));
  hub.command('continueLoop', (ref) => goOnWithLoop(hub, ref));
  hub.command('showChanges', (ref) => showChanges(hub, ref));
  hub.command('undoRun', (ref) => undo(hub, ref));
  hub.own(vscode.workspace.onDidSaveTextDocument(({ uri }) => noteSave(hub, uri)));
  hub.own(vscode.workspace.onDidSaveNotebookDocument(({ uri }) => noteSave(hub, uri)));
  const noteEach = (uris: readonly vscode.Uri[]) => {
    for (const uri of uris) noteSave(hub, uri);
  };
  hub.own(vscode.workspace.onDidCreateFiles(({ files }) => noteEach(files)));
  hub.own(vscode.workspace.onDidDeleteFiles(({ files }) => noteEach(files)));
  hub.own(
    vscode.workspace.onDidRenameFiles(({ files }) => noteEach(files.flatMap(({ oldUri, newUri }) => [oldUri, newUri]))),
  );
}

/** Whoever started the writing run, a file saved, made, moved or deleted here during it is the user's. */
function noteSave(hub: Hub, uri: vscode.Uri): void {
  const file = hub.workspace.fileOf(uri);
  const writer = file && currentWriter(file.project.store);
  if (!file || !writer) return;
  const { project, path } = file;
  noteUserSave(project.store, writer, { path, mark: markFiles(project.root, [path])[path] ?? null, at: Date.now() });
}
