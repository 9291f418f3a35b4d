import { copyFileSync, existsSync, linkSync, mkdirSync, readdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { git, gitBytes } from './git';
import { gitPath } from './git-folder';
import type { GitPlace } from './objects';

/**
 * Gives another repository what a commit or a tree needs of the objects that `from` has made itself. Both must borrow
 * or hold the rest. Nothing that `since` reaches is looked at.
 */
export async function carry(from: GitPlace, to: string, id: string, since?: string): Promise<void> {
  const input = `${id}\n${since ? `^${since}\n` : ''}`;
  const pack = await gitBytes(from.cwd, ['pack-objects', '--revs', '--local', '--quiet', '--stdout'], {
    ...from,
    input,
  });
  await git(to, ['unpack-objects', '-q'], { input: pack });
  if (!from.env.GIT_OBJECT_DIRECTORY) shareLargeFiles(await largeFilesOf(from.cwd), await largeFilesOf(to));
}

/** Git LFS keeps the content of its files beside git's own objects. */
async function largeFilesOf(root: string): Promise<string> {
  return join(dirname(await gitPath(root, 'objects')), 'lfs', 'objects');
}

function shareLargeFiles(from: string, to: string): void {
  if (!existsSync(from)) return;
  for (const entry of readdirSync(from, { recursive: true, withFileTypes: true })) {
    const file = join(entry.parentPath, entry.name);
    const target = join(to, relative(from, file));
    if (!entry.isFile() || existsSync(target)) continue;
    mkdirSync(dirname(target), { recursive: true });
    try {
      linkSync(file, target);
    } catch {
      copyFileSync(file, target);
    }
  }
}
