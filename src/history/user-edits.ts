// What the user does in the editor during a writing job is not held against the agent, nor undone with its work.
import { readdirSync } from 'node:fs';

import { join, sep } from 'node:path';
import { diskAt } from '../git/disk';
import type { Project } from '../runs/project';
import { currentWriter, noteUserSave } from '../runs/user-saves';
import { markFiles } from './staleness';

/** For a file that was saved, made or deleted, or for a folder with all that it holds. */
export function noteUserEdit(project: Project, path: string): void {
  const { root, store } = project;
  const writer = currentWriter(store);
  if (!writer) return;
  const isFolder = diskAt(root)(path).kind === 'folder';
  const inside = isFolder ? readdirSync(join(root, path), { recursive: true, encoding: 'utf8' }) : [];
  const paths = [path, ...inside.map((name) => `${path}/${name.replaceAll(sep, '/')}`)];
  const at = Date.now();
  for (const [each, mark] of Object.entries(markFiles(root, paths)))
    noteUserSave(store, writer, { path: each, mark, at });
}
