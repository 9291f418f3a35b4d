import { dirname, join, resolve } from 'node:path';
import { readText } from '../../files/read';
import { makePrivateFolder, writeAtomic } from '../../files/write';
import { git } from '../git';
import type { GitPlace } from '../objects';

// Neither the user's settings nor the project's attributes may convert a byte or hide an edit.
const NO_SETTINGS = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
};
const NO_CONVERSION = '* -text -filter -ident -working-tree-encoding\n';

/** Git on the store's own bare repository, and on the files under `root` when one is given. */
export function storeWorkspace(store: string, root?: string): GitPlace {
  const env = { ...NO_SETTINGS, GIT_DIR: repositoryOf(store), GIT_WORK_TREE: root && '.' };
  return { cwd: root ?? store, env };
}

/** The index of the last snapshot. It spares the next one from reading the files that have not changed. */
export function cachedIndex(store: string): string {
  return join(repositoryOf(store), 'index');
}

export function repositoryOf(store: string): string {
  return resolve(store, 'repository');
}

export async function initRepository(path: string): Promise<void> {
  await git(makePrivateFolder(dirname(path)), ['init', '--quiet', '--bare', '--template=', path], { env: NO_SETTINGS });
  writeAttributes(path);
}

/** Git works as well without this file, and would then keep something other than the bytes on disk. */
export function writeAttributes(repository: string): void {
  const path = join(repository, 'info', 'attributes');
  if (readText(path)?.text !== NO_CONVERSION) writeAtomic(path, NO_CONVERSION);
}
