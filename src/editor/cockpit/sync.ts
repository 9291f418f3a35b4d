import * as vscode from 'vscode';
import { applyEdit } from '../../cockpit/edit/edit';
import { syncCockpit } from '../../cockpit/edit/sync';
import { count } from '../../model/text';
import { pickOne } from '../shell/ask';
import type { Hub } from '../shell/hub';
import { plain } from '../shell/plain';
import type { WorkRef } from '../shell/work-ref';
import { saveBeforeEdit } from './edits';

/** Shows the whole repair as a diff, and applies it. */
export async function repairCockpit(hub: Hub, about: WorkRef | undefined): Promise<void> {
  const { cockpit } = await hub.cockpits.pick(about);
  await saveBeforeEdit(hub, cockpit);
  const { edit, notes, left } = await syncCockpit(cockpit);
  const files = count(edit.files.length, 'file');
  let said = `There is nothing in ${cockpit.name} that can be repaired automatically.`;
  if (edit.files.length > 0) {
    const title = `Repair the cockpit of ${cockpit.name}`;
    await hub.texts.preview(
      title,
      edit.files.map(({ file, before, after, removed }) => ({
        path: file,
        ...(before !== undefined && { before: () => before }),
        ...(!removed && { after: () => after }),
      })),
      () =>
        pickOne(title, 'The diff below is the whole repair', [
          { label: `Repair ${files}`, detail: plain(notes.join(' ')), value: true },
        ]),
    );
    applyEdit(edit);
    await hub.cockpits.refresh();
    said = `Repaired ${files} in ${cockpit.name}. Stage them, then commit, or go on with your merge or rebase.`;
  }
  const rest = left.length > 0 ? ` The Problems panel lists ${count(left.length, 'failure')} left for you.` : '';
  void vscode.window.showInformationMessage(plain(said + rest));
}
