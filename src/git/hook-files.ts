import { join, resolve } from 'node:path';
import { namesIn } from '../files/json';
import { contentMark, diskAt } from './disk';
import { git } from './git';

/** The content of each hook in git's own folder, which no snapshot holds, by its path from the working tree. */
export async function hookMarks(root: string): Promise<Map<string, string | undefined>> {
  const folder = join(resolve(root, (await git(root, ['rev-parse', '--git-common-dir'])).trim()), 'hooks');
  const disk = diskAt(folder);
  const names = namesIn(folder).filter((name) => !name.endsWith('.sample'));
  return new Map(names.map((name) => [`.git/hooks/${name}`, contentMark(folder, name, disk(name))]));
}
