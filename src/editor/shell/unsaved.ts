import * as vscode from 'vscode';
import { CockpitError } from '../../model/errors';
import { count, someOf } from '../../model/text';
import { answered, dialog } from './ask';
import type { Hub } from './hub';

const SAVE = 'Save and continue';
const SKIP = 'Use what is on disk';

/** Agents and git see the disk. A job that only reads may go on without the unsaved edits; one that writes may not. */
export async function saveFirst(
  hub: Hub,
  root: string,
  { writes, paths }: { writes: boolean; paths?: string[] },
): Promise<void> {
  const unsaved = vscode.workspace.textDocuments.flatMap((document) => {
    const file = document.isDirty && document.uri.scheme === 'file' ? hub.workspace.fileOf(document.uri) : undefined;
    const concerned =
      file?.project.root === root && (paths?.some((path) => `${file.path}/`.startsWith(`${path}/`)) ?? true);
    return concerned ? { document, path: file.path } : [];
  });
  if (unsaved.length === 0) return;
  const names = someOf(unsaved.map(({ path }) => path));
  const answer = await dialog(
    `Save ${count(unsaved.length, 'file')} first?`,
    `Unsaved changes will not be seen: ${names}`,
    SAVE,
    ...(writes ? [] : [SKIP]),
  );
  if (answered(answer) === SKIP) return;
  const saved = await Promise.all(unsaved.map(({ document }) => document.save()));
  if (saved.includes(false))
    throw new CockpitError('conflict', `Could not save ${names}. Save or revert them yourself, then try again.`);
}
