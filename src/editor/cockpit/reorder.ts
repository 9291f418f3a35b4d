import type * as vscode from 'vscode';
import { queueOf } from '../../cockpit/base/queue';
import { applyEdit } from '../../cockpit/edit/edit';
import { moveInQueueEdit } from '../../cockpit/edit/queue';
import { pathInside } from '../../files/paths';
import { CockpitError } from '../../model/errors';
import { pickOne } from '../shell/ask';
import { VIEWS } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { plain } from '../shell/plain';
import { uriOf, type WorkRef } from '../shell/work-ref';
import { saveBeforeEdit } from './edits';
import type { Node } from './tree';

const MIME = `application/vnd.code.tree.${VIEWS.cockpit.toLowerCase()}`;

/** A slice that is dropped on another takes its place: above it when it comes from below, and below it otherwise. */
export function queueDragging(hub: Hub): vscode.TreeDragAndDropController<Node> {
  let dragged: Node | undefined;
  return {
    dragMimeTypes: [],
    dropMimeTypes: [MIME],
    handleDrag([source]) {
      dragged = source;
    },
    async handleDrop(target) {
      const { slice, cockpitRoot } = dragged ?? {};
      if (!slice || !target?.slice || target.cockpitRoot !== cockpitRoot || target.slice === slice) return;
      await hub.guard(async () => {
        const files = queueOf((await hub.cockpits.pick(target)).cockpit).map(({ prompt }) => prompt.file);
        const to = files.indexOf(target.slice ?? '');
        if (to >= 0) await move(hub, target.cockpitRoot, slice, files[files.indexOf(slice) < to ? to + 1 : to]);
      });
    },
  };
}

/** The same by keyboard. */
export async function moveSlice(hub: Hub, about: WorkRef | undefined): Promise<void> {
  const { cockpit } = await hub.cockpits.pick(about);
  const rows = queueOf(cockpit).map(({ prompt, phase }) => ({
    label: plain(prompt.title),
    description: plain(phase),
    value: prompt.file,
  }));
  if (rows.length < 2)
    throw new CockpitError(
      'refused',
      `${cockpit.name} has fewer than two queued slices, so there is nothing to reorder.`,
    );
  const title = `Move a slice of ${cockpit.name}`;
  const given = pathInside(cockpit.root, uriOf(about)?.fsPath ?? cockpit.root);
  const file = rows.find(({ value }) => value === given)?.value ?? (await pickOne(title, 'Which slice?', rows));
  const before = await pickOne<string | undefined>(title, 'Where to?', [
    ...rows.filter(({ value }) => value !== file).map((row) => ({ ...row, label: `Before ${row.label}` })),
    { label: 'Last', value: undefined },
  ]);
  await move(hub, cockpit.root, file, before);
}

async function move(hub: Hub, cockpitRoot: string, file: string, before: string | undefined): Promise<void> {
  await saveBeforeEdit(hub, (await hub.cockpits.pick({ cockpitRoot })).cockpit);
  applyEdit(await moveInQueueEdit((await hub.cockpits.pick({ cockpitRoot })).cockpit, [file], before));
  await hub.cockpits.refresh();
}
