import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../../files/json';
import { CockpitError, codeOf, messageOf } from '../../model/errors';
import { tryGit } from '../git';
import { cachedIndex, initRepository, repositoryOf, storeWorkspace } from './repository';

/** A crash or a cleaning tool can damage the store. What is left of it is put in order, and `work` is tried again. */
export async function mendingStore<Result>(store: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (codeOf(error) !== 'git') throw error;
    await mend(store);
    return work();
  }
}

/** The same, for work on an earlier snapshot, whose content cannot be made again. */
export function readingStore<Result>(store: string, work: () => Promise<Result>): Promise<Result> {
  return mendingStore(store, work).catch((error: unknown) => {
    throw codeOf(error) === 'git' ? damaged(store, error) : error;
  });
}

function damaged(store: string, cause: unknown): CockpitError {
  return new CockpitError(
    'unreadable',
    `The snapshot of this run in ${store} is damaged, so its changes cannot be shown or undone. Use git's history instead. New runs are not affected. (${messageOf(cause)})`,
    { cause },
  );
}

async function mend(store: string): Promise<void> {
  const repository = repositoryOf(store);
  for (const folder of [repository, join(repository, 'objects'), join(repository, 'refs')]) {
    if (existsSync(folder) && !statSync(folder).isDirectory()) rmSync(folder);
  }
  const { cwd, env } = storeWorkspace(store);
  if (!existsSync(cwd) || (await tryGit(cwd, ['for-each-ref'], { env })) === undefined) {
    // Refs serve only a prune, which makes them anew.
    for (const name of ['HEAD', 'config', 'packed-refs', 'refs'])
      rmSync(join(repository, name), { recursive: true, force: true });
    await initRepository(repository);
  }
  // Git never writes an object again while a file has its name, whatever is in that file.
  const { inflateSync } = await import('node:zlib');
  for (const folder of namesIn(join(repository, 'objects')).filter((name) => name.length === 2)) {
    for (const name of namesIn(join(repository, 'objects', folder)).filter((each) => /^[0-9a-f]+$/.test(each))) {
      const path = join(repository, 'objects', folder, name);
      try {
        inflateSync(readFileSync(path));
      } catch (error) {
        if (codeOf(error)?.startsWith('Z_')) rmSync(path, { force: true });
      }
    }
  }
  // It would vouch for files whose copies are gone.
  rmSync(cachedIndex(store), { force: true });
}
