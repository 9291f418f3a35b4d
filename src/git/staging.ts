import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { realPath } from '../files/paths';
import { gitPath } from './git-folder';

/** The index that holds what is staged. Under `git commit -a` or `git commit FILE`, a hook is given a temporary one. */
export async function stagingIndex(root: string): Promise<string> {
  const usual = await gitPath(root, 'index');
  const given = process.env.GIT_INDEX_FILE && resolve(root, process.env.GIT_INDEX_FILE);
  if (!given || !existsSync(given)) return usual;
  const folder = realPath(dirname(given));
  const ofAnotherRepository = folder !== realPath(dirname(usual)) && existsSync(join(folder, 'HEAD'));
  return ofAnotherRepository ? usual : given;
}
