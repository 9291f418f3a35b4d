// The disk that we take up for a checkout.

import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { entriesOf } from '../files/json';
import type { RunStore } from '../runs/store';
import { isKept, poolFolder, workspacesOf } from '../workspace/pool';

export interface DiskUse {
  recordBytes: number;
  workspaceBytes: number;
  workspaces: number;
  /** How many of them hold a queue's work. The others can be deleted. */
  holdingWork: number;
  workspaceFolder: string;
}

export function diskUse({ folder }: RunStore): DiskUse {
  const workspaces = workspacesOf(folder);
  return {
    recordBytes: bytesIn([folder]),
    workspaceBytes: bytesIn(workspaces),
    workspaces: workspaces.length,
    holdingWork: workspaces.filter(isKept).length,
    workspaceFolder: poolFolder(folder),
  };
}

function bytesIn(tops: string[]): number {
  const folders = [...tops];
  let bytes = 0;
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) folders.push(path);
      else bytes += lstatSync(path, { throwIfNoEntry: false })?.size ?? 0;
    }
  }
  return bytes;
}
