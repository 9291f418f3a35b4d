import { join, resolve } from 'node:path';
import { namesIn } from '../files/json';
import { contentMark, diskAt } from './disk';
import { git } from './git';

/**
 * The content of each hook in git's own folder, which no snapshot holds, by its path from the working tree. Of the config
 * only `core.hooksPath` counts, which turns them all off or on.
 */
export async function hookMarks(root: string): Promise<Map<string, string | undefined>> {
  const answer = await git(root, ['rev-parse', '--git-common-dir', '--git-path', 'hooks'], { hooks: true });
  const [common = '', inUse = ''] = answer.split('\n');
  const folder = join(resolve(root, common), 'hooks');
  const disk = diskAt(folder);
  const names = namesIn(folder).filter((name) => !name.endsWith('.sample'));
  const marks = new Map(names.map((name) => [`.git/hooks/${name}`, contentMark(folder, name, disk(name))]));
  return resolve(root, inUse) === folder ? marks : marks.set('.git/config', inUse);
}
