import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../git';
import { findManifest, manifestFolder } from './manifest';
import { repositoryOf, storeWorkspace } from './repository';
import type { RawSnapshot } from './snapshot';
import { ifStoreIsIdle } from './store';

/** A snapshot this young may belong to a run that has not recorded it yet. */
const GRACE_MS = 60 * 60_000;

/** Drops the snapshots that are not in `keep` and are over an hour old. While the store is in use it does nothing. */
export function pruneStore(store: string, keep: RawSnapshot[]): Promise<void> {
  return ifStoreIsIdle(store, async () => {
    const folder = manifestFolder(store);
    const wanted = new Set(keep.map(({ id }) => id));
    const ids = existsSync(folder) ? readdirSync(folder) : [];
    const expired = new Set(
      ids.filter((id) => !wanted.has(id) && Date.now() - statSync(join(folder, id)).mtimeMs > GRACE_MS),
    );
    if (expired.size === 0) return;

    const trees = new Set(ids.filter((id) => !expired.has(id)).flatMap((id) => findManifest(store, id)?.tree ?? []));
    for (const id of expired) rmSync(join(folder, id), { force: true });
    // Refs serve only to tell git what to keep, so they are made anew each time.
    rmSync(join(repositoryOf(store), 'refs', 'kept'), { recursive: true, force: true });
    const { cwd, env } = storeWorkspace(store);
    const input = [...trees].map((tree) => `create refs/kept/${tree} ${tree}\n`).join('');
    await git(cwd, ['update-ref', '--stdin'], { env, input });
    await git(cwd, ['prune', '--expire=now'], { env });
  });
}
