import * as vscode from 'vscode';
import { decodeText } from '../../files/decode';
import { runGit } from '../../git/git';
import { changesByPath } from '../../git/landing/trees';
import { isBinary } from '../../git/left-out';
import { REPOSITORY_MODE, type TreeEntry } from '../../git/listings';
import { projectOf } from '../../history/queues';
import { fileAround, planUndo, undoRun } from '../../jobs/undo';
import { CockpitError } from '../../model/errors';
import { count, oneLine } from '../../model/text';
import type { Project } from '../../runs/project';
import { parentOf } from '../../runs/store';
import { pickOne, pickSeveral } from '../shell/ask';
import { runCommand } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { plain } from '../shell/plain';
import { offering, type RunRef, runFor } from '../shell/refs';
import { saveFirst } from '../shell/unsaved';

const NOT_SHOWN = 'Git ignores this file and it may hold secrets, so it is not shown.';

export async function showChanges(hub: Hub, ref: RunRef | undefined): Promise<void> {
  const { project, run: named } = await runFor(hub, ref, offering('changes', 'that changed files'));
  const slices = named.slices ?? project.store.tryRead(parentOf(named.id) ?? named.id)?.slices ?? [];
  const slice = slices.find(({ prompt, runId }) => (named.queue ? prompt === ref?.prompt : runId === named.id));
  // What joined the branch may differ from what its last turn wrote.
  if (slice?.workCommit) return showCommit(hub, project, slice.title, slice.workCommit, slice.runId);
  const run = named.children.find(({ id }) => id === slice?.runId) ?? named;
  if (!run.changes?.length) throw new CockpitError('refused', 'This run changed no file, so there is no diff to show.');
  const side = (which: 'before' | 'after', path: string) => async () => {
    const bytes = await fileAround(projectOf(project, run), run.id, which, path);
    if (!bytes) return 'No copy of this file was kept.';
    return textOf(bytes);
  };
  await hub.texts.showChanges(
    `Changes: ${oneLine(run.asked, 50)}`,
    run.changes.map(({ path, status, by, ignored }) => ({
      // The editor shows the folder beside the name, so that is where a mark can go.
      path: by === 'user' ? `(yours)/${path}` : path,
      of: { root: project.root, runId: run.id },
      before: status === 'added' ? undefined : ignored ? async () => NOT_SHOWN : side('before', path),
      after:
        status === 'deleted'
          ? undefined
          : ignored
            ? async () => `${NOT_SHOWN} The run changed it.`
            : side('after', path),
    })),
  );
}

async function showCommit(hub: Hub, { root }: Project, title: string, commit: string, runId = ''): Promise<void> {
  const side = (entry: TreeEntry | undefined) =>
    entry &&
    (async () =>
      entry.mode === REPOSITORY_MODE ? entry.id : textOf((await runGit(root, ['cat-file', 'blob', entry.id])).stdout));
  const changes = [...(await changesByPath(root, `${commit}^`, commit))];
  await hub.texts.showChanges(
    `Changes: ${oneLine(title, 50)}`,
    changes.map(([path, { before, after }]) => ({
      path,
      of: { root, runId },
      before: side(before),
      after: side(after),
    })),
  );
}

function textOf(bytes: Buffer): string {
  return isBinary(bytes) ? `A binary file of ${count(bytes.length, 'byte')}.` : decodeText(bytes).text;
}

export async function undo(hub: Hub, ref: RunRef | undefined): Promise<void> {
  const { project, run } = await runFor(hub, ref, offering('undo', 'to undo'));
  await saveFirst(hub, project.root, { writes: true, paths: run.changedFiles });
  const oneTurn =
    run.continues !== undefined &&
    (await pickOne('Undo how much?', 'This slice took several turns', [
      { label: 'The whole slice', value: false },
      { label: 'Only this turn', value: true },
    ]));
  const { files, caveats } = await planUndo(project, run.id, oneTurn);
  if (files.length === 0)
    throw new CockpitError(
      'refused',
      'The files are already as they were before this run, so there is nothing to undo.',
    );
  const effect = { added: 'remove it', modified: 'restore it', deleted: 'bring it back' };
  const rows = files.map(({ path, status, yours, note }) => ({
    value: path,
    label: plain(path),
    description: yours
      ? `${yours}; tick it to ${effect[status]} anyway`
      : [effect[status], note].filter(Boolean).join('; '),
    picked: !yours,
  }));
  // The first caveat is the general one, which has to fit in the placeholder.
  const [, ...particular] = caveats;
  if (particular.length > 0) void vscode.window.showWarningMessage(plain(particular.join(' ')));
  const paths = await pickSeveral(
    `Undo: ${oneLine(run.asked, 60)}`,
    'Undo does not restore dependency and build folders, empty folders, or files outside the project',
    rows,
  );
  await runCommand('showVerdict', { root: project.root, runId: await undoRun(project, run.id, paths, oneTurn) });
}
