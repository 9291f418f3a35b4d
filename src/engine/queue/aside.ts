// A writer's ignored files are in no commit, so they wait beside its checkout while that is cleaned.

import { lstatSync, mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDirect } from '../../files/paths';
import { ignoredAmong } from '../../git/listings';
import { changesBetween } from '../../git/raw/changes';
import { withoutSlash } from '../../git/scope';
import { snapshotStore, snapshotsOf } from '../../history/snapshots';
import type { RunRecord } from '../../model/record';
import type { Project } from '../../runs/project';
import type { Room } from '../../sandbox/room';

/** The ignored files and folders that a slice's turns have made or changed. */
export async function ignoredByWriter(
  { root, store }: Project,
  { id, changes = [], notCovered = [] }: Pick<RunRecord, 'id' | 'changes' | 'notCovered'>,
): Promise<string[]> {
  const { before, after } = snapshotsOf(store, id) ?? {};
  const unmeasured =
    before && after && notCovered.length > 0
      ? (await changesBetween(snapshotStore(store), before, after)).newlyIgnored
      : [];
  const own = changes.filter(({ byGate }) => !byGate);
  // A later turn may have ignored what an earlier one added.
  const shown = own.flatMap(({ path, ignored, status }) => (!ignored && status === 'added' ? path : []));
  return [
    ...own.flatMap(({ path, ignored }) => (ignored ? path : [])),
    ...(await ignoredAmong(root, shown)),
    ...unmeasured,
  ];
}

/** `name` tells this work from earlier work, of which something may still lie there. */
export function setAside(room: Room, name: string, paths: string[] = []): void {
  move(paths, room.checkout, asideOf(room, name));
}

/** What the set-up has made afresh stays as it is. */
export function bringBack(room: Room, name: string, paths: string[] = []): void {
  move(paths, asideOf(room, name), room.checkout);
}

const asideOf = ({ checkout }: Room, name: string) => join(dirname(checkout), '.aside', name);

/** Nothing is overwritten, so it can be done again after a crash. Nor is a link followed. */
function move(paths: string[], from: string, to: string): void {
  const isThere = (folder: string, path: string) => lstatSync(join(folder, path), { throwIfNoEntry: false });
  for (const path of paths.map(withoutSlash)) {
    const parent = dirname(path);
    if (!isDirect(from, parent) || !isDirect(to, parent) || !isThere(from, path) || isThere(to, path)) continue;
    mkdirSync(join(to, parent), { recursive: true });
    renameSync(join(from, path), join(to, path));
  }
}
