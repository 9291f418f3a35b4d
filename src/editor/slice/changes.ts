import * as vscode from 'vscode';
import { decodeText } from '../../files/decode';
import { fileAround, planUndo, undoRun } from '../../jobs/undo';
import { CockpitError } from '../../model/errors';
import { oneLine } from '../../model/text';
import { pickSeveral } from '../shell/ask';
import { runCommand } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { plain } from '../shell/plain';
import { offering, type RunRef, runFor } from '../shell/refs';
import { saveFirst } from '../shell/unsaved';

export async function showChanges(hub: Hub, ref: RunRef | undefined): Promise<void> {
  const { project, run } = await runFor(hub, ref, offering('changes', 'that changed files'));
  if (!run.changes?.length) throw new CockpitError('refused', 'This run changed no file, so there is no diff to show.');
  const side = (which: 'before' | 'after', path: string) => async () => {
    const bytes = await fileAround(project, run.id, which, path);
    return bytes ? decodeText(bytes).text : 'No copy of this file was kept.';
  };
  await hub.texts.showChanges(
    `Changes: ${oneLine(run.asked, 50)}`,
    run.changes.map(({ path, status, by }) => ({
      // The editor shows the folder beside the name, so that is where a mark can go.
      path: by === 'user' ? `(yours)/${path}` : path,
      before: status === 'added' ? undefined : side('before', path),
      after: status === 'deleted' ? undefined : side('after', path),
    })),
  );
}

export async function undo(hub: Hub, ref: RunRef | undefined): Promise<void> {
  const { project, run } = await runFor(hub, ref, offering('undo', 'to undo'));
  await saveFirst(hub, project.root, { writes: true, paths: run.changedFiles });
  const { files, caveats } = await planUndo(project, run.id);
  if (files.length === 0)
    throw new CockpitError(
      'refused',
      'Its files are already as they were before the run, so there is nothing to undo.',
    );
  const effect = { added: 'remove it', modified: 'restore it', deleted: 'bring it back' };
  const rows = files.map(({ path, status, yours }) => ({
    value: path,
    label: plain(path),
    description: yours ? `${yours}; tick it to ${effect[status]} all the same` : effect[status],
    picked: !yours,
  }));
  // The first caveat is the general one, which has to fit in the placeholder.
  const [, ...particular] = caveats;
  if (particular.length > 0) void vscode.window.showWarningMessage(plain(particular.join(' ')));
  const paths = await pickSeveral(
    `Undo: ${oneLine(run.asked, 60)}`,
    'Not covered: ignored files, empty folders, files elsewhere',
    rows,
  );
  await runCommand('showVerdict', { root: project.root, runId: await undoRun(project, run.id, paths) });
}
