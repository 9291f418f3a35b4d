import { existsSync, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { git, splitNul } from './git';
import type { WorkingTree } from './repository';
import { withoutSlash } from './scope';

const MAX_WALKED = 100_000;

/** The tracked and untracked paths that are not ignored. A nested repository is one path. */
export async function projectFiles(tree: WorkingTree, folder = ''): Promise<string[]> {
  if (!tree.git) return walk(tree.root, folder);
  const args = ['--literal-pathspecs', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  return [...new Set(splitNul(await git(tree.root, [...args, '--', folder || '.'])).map(withoutSlash))];
}

/** Folders that are not entered stay in the list as themselves, so that callers can name them. */
function walk(root: string, start: string): string[] {
  const paths: string[] = [];
  const folders = [start];
  for (const folder of folders) {
    const repository = folder !== start && existsSync(join(root, folder, '.git'));
    const skipped = repository || paths.length > MAX_WALKED || (folder !== start && folder.endsWith('node_modules'));
    const entries = skipped ? undefined : listFolder(join(root, folder));
    if (!entries) paths.push(folder);
    for (const entry of entries ?? []) {
      if (entry.name !== '.git') (entry.isDirectory() ? folders : paths).push(posix.join(folder, entry.name));
    }
  }
  return paths.sort();
}

function listFolder(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return undefined;
  }
}
