import { join } from 'node:path';
import * as vscode from 'vscode';
import { applyEdit, editDiff } from '../../cockpit/edit/edit';
import { followRun } from '../../history/follow';
import { draftedDescription, lastDescription, missingText, prepareDescription } from '../../jobs/describe';
import { pickOne } from '../shell/ask';
import type { Hub } from '../shell/hub';
import { launch } from '../shell/launch';
import { plain } from '../shell/plain';
import { saveFirst } from '../shell/unsaved';

const TITLE = 'Describe the project';

/** Has an agent draft architecture.md and carte.md, shows them as a diff, and writes them after a yes. */
export async function describeProject(hub: Hub, cockpitRoot: string): Promise<void> {
  const context = await hub.context(cockpitRoot);
  const last = await lastDescription(context);
  const reuses =
    last !== undefined &&
    (await pickOne(TITLE, 'An earlier draft is waiting', [
      { label: 'Show that draft', value: true },
      { label: 'Draft the pages again', value: false },
    ]));
  const id = reuses ? last : await launch(hub, context, await prepareDescription(context));
  await followRun(context, id, {});
  await saveFirst(hub, context.root, { writes: false });
  const description = await draftedDescription(context, id);
  await hub.texts.show('description.diff', await editDiff(description.edit));
  await pickOne('Write architecture.md and carte.md?', plain(missingText(description)), [
    { label: 'Write the pages', value: true },
  ]);
  applyEdit(description.edit);
  await hub.cockpits.refresh();
  const [first] = description.edit.files;
  if (first) await vscode.window.showTextDocument(vscode.Uri.file(join(cockpitRoot, first.file)));
}
