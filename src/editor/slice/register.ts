import * as vscode from 'vscode';
import { noteUserEdit } from '../../history/user-edits';
import { prepareAudit } from '../../jobs/audit';
import { continueLoop } from '../../jobs/continue-loop';
import { prepareContinue } from '../../jobs/continue-slice';
import { prepareImplement } from '../../jobs/implement';
import { editProfile } from '../../jobs/slice/profile';
import { prepareVerify } from '../../jobs/verify';
import { openSession } from '../../session/session';
import { isSlice } from '../../verdict/recommend';
import { nextActions } from '../../verdict/show/next-actions';
import { type Handlers, runCommand } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { launch } from '../shell/launch';
import { pickOptions } from '../shell/options';
import type { RunRef } from '../shell/refs';
import { runFor } from '../shell/refs';
import { saveFirst } from '../shell/unsaved';
import { sessionContext, type WorkRef } from '../shell/work-ref';
import { acceptPaths, allowAndContinue } from './allow';
import { showChanges, undo } from './changes';
import { goOnWithLoop, runLoop } from './loop';
import { pickSlice } from './pick-slice';

export function registerSlice(hub: Hub): Handlers<'slice'> {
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

  return {
    implementSlice: async (about) => {
      const { context, slice } = await pickSlice(hub, about, 'Implement slice');
      await saveFirst(hub, context.root, { writes: true });
      await launch(hub, context, await prepareImplement(context, { slice }));
    },
    implementSliceWith: async (about) => {
      const { context, slice } = await pickSlice(hub, about, 'Implement slice');
      const { backends, editBrief, ...options } = await pickOptions(context, 'Implement slice', { role: 'implement' });
      await saveFirst(hub, context.root, { writes: !options.isolated });
      await launch(hub, context, await prepareImplement(context, { ...options, slice, backend: backends?.[0] }), {
        editBrief,
      });
    },
    continueSlice: (ref) => continueSlice(hub, ref, false),
    continueSliceWith: (ref) => continueSlice(hub, ref, true),
    audit: (about) => examine(hub, about, prepareAudit),
    verify: (about) => examine(hub, about, prepareVerify),
    editProfile: async (about) => {
      const context = await sessionContext(hub, about);
      await editProfile(context, await openSession(context));
    },
    runLoop: (about) => runLoop(hub, about),
    continueLoop: (ref) => goOnWithLoop(hub, ref),
    showChanges: (ref) => showChanges(hub, ref),
    allowCommands: (ref) => allowAndContinue(hub, ref),
    allowPaths: (ref) => acceptPaths(hub, ref),
    undoRun: (ref) => undo(hub, ref),
  };
}

async function continueSlice(hub: Hub, ref: RunRef | undefined, withMessage: boolean): Promise<void> {
  const { project, run } = await runFor(hub, ref, {
    what: 'in which an agent wrote',
    fits: (each) => (withMessage ? isSlice(each) : nextActions(each).includes('continue-slice')),
  });
  const context = await hub.context(project.root);
  const message = withMessage ? await context.ask.text({ title: 'What should the writer know?' }) : undefined;
  // An answer may be waiting, unsaved, in the prompt.
  await saveFirst(hub, project.root, { writes: true });
  if (run.role !== 'loop')
    return void (await launch(hub, context, await prepareContinue(context, run.id, { message })));
  await continueLoop(context, run.id, { sendBack: { message } });
  await runCommand('watchRun', { root: project.root, runId: run.id });
}

async function examine(
  hub: Hub,
  about: WorkRef | undefined,
  prepare: typeof prepareAudit | typeof prepareVerify,
): Promise<void> {
  const context = await sessionContext(hub, about);
  await saveFirst(hub, context.root, { writes: false });
  await launch(hub, context, await prepare(context, {}));
}

/** Whoever started the writing run, a file saved, made, moved or deleted here during it is the user's. */
function noteSave(hub: Hub, uri: vscode.Uri): void {
  const file = hub.workspace.fileOf(uri);
  if (file) noteUserEdit(file.project, file.path);
}
