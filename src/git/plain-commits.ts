// Commits that are made with nobody there: no hook runs, and no key is asked for.

import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { commitTree } from './commits';
import { git, joinNul, runGit } from './git';

/** Commits what the index holds, and moves no ref. */
export async function commitIndex(root: string, parent: string, message: string, index?: string): Promise<string> {
  const tree = (await git(root, ['write-tree'], { env: index ? { GIT_INDEX_FILE: index } : {} })).trim();
  return commitTree(root, { tree, parents: [parent], message });
}

/** A commit of these files as they are on disk, or undefined if `parent` holds them so. The index is left alone. */
export async function commitFiles(
  root: string,
  { parent, files, message, scratch }: { parent: string; files: string[]; message: string; scratch: string },
): Promise<string | undefined> {
  if (files.length === 0) return undefined;
  const index = join(scratch, `index-${randomUUID()}`);
  const env = { GIT_INDEX_FILE: index };
  try {
    await git(root, ['read-tree', parent], { env });
    await git(root, ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], {
      env,
      input: joinNul(files),
    });
    const same = (await runGit(root, ['diff-index', '--cached', '--quiet', parent], { env })).exitCode === 0;
    return same ? undefined : await commitIndex(root, parent, message, index);
  } finally {
    rmSync(index, { force: true });
  }
}
