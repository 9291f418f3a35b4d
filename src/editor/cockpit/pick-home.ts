import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { pathInside } from '../../files/paths';
import { pickOne } from '../shell/ask';
import type { Hub } from '../shell/hub';
import { plain } from '../shell/plain';

const PROJECT_MARKS = ['.git', 'package.json', 'pyproject.toml', 'go.mod', 'Cargo.toml'];

/** Where a new cockpit goes. It asks whenever there is a choice: of open folders, or of packages around the open file. */
export async function pickHome({ workspace }: Hub): Promise<string> {
  const { folders } = workspace;
  const file = vscode.window.activeTextEditor?.document.uri.fsPath ?? '';
  const around = folders.filter((folder) => file && pathInside(folder, file) !== undefined);
  const homes = [...new Set([...around, ...around.flatMap((folder) => packagesAbove(file, folder)), ...folders])];
  if (homes.length < 2) return workspace.pickFolder();
  const rows = homes.map((value) => ({ value, label: plain(basename(value)), description: plain(value) }));
  return pickOne('Create a cockpit', 'In which folder?', rows);
}

function packagesAbove(path: string, top: string): string[] {
  const folder = dirname(path);
  if (!pathInside(top, folder)) return [];
  const own = PROJECT_MARKS.some((name) => existsSync(join(folder, name))) ? [folder] : [];
  return [...packagesAbove(folder, top), ...own];
}
