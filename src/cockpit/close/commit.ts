import { existsSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { git } from '../../git/git';
import { gitPath } from '../../git/git-folder';
import { CockpitError, messageOf } from '../../model/errors';
import { oneLine } from '../../model/text';
import type { PlannedCommit } from './plan';

/** Commits exactly these files, through an index of its own, so whatever else is staged stays staged. Hooks run. */
export async function commitOnly(
  root: string,
  head: string | undefined,
  { message, files }: PlannedCommit,
): Promise<void> {
  const index = await gitPath(root, 'cockpit-close-index');
  const env = { GIT_INDEX_FILE: index, ELECTRON_RUN_AS_NODE: undefined };
  const update = (options: string[], removed: boolean) => {
    const input = nulList(files.filter(({ change }) => (change === 'removed') === removed).map(({ file }) => file));
    return git(root, ['update-index', ...options, '-z', '--stdin'], { env, input });
  };
  const clear = () => {
    for (const path of [index, `${index}.lock`]) rmSync(path, { force: true });
  };
  try {
    clear();
    // Starting from the real index keeps what it knows of unchanged files, which would all be read again otherwise.
    await git(root, ['read-tree', `--index-output=${index}`, ...(head ? ['--reset', head] : ['--empty'])]);
    await update(['--force-remove'], true);
    await update(['--add', '--remove', '--replace'], false);
    await git(root, ['commit', '--quiet', '--allow-empty', '--cleanup=whitespace', '--file=-'], {
      env,
      input: message,
      hooks: true,
    }).catch(async (error: unknown) => {
      if (!(await hasMessageHook(root))) throw error;
      const said = `${messageOf(error)}\nThe commit's message was "${oneLine(message)}". A hook in this repository checks commit messages.`;
      throw new CockpitError('git', said, { cause: error, next: { action: 'give-message' } });
    });
  } finally {
    clear();
  }
}

/** Makes the user's index hold these files as `tree` does, and touches no other entry. */
export async function alignIndex(root: string, tree: string, files: string[]): Promise<void> {
  if (files.length === 0) return;
  const args = ['--literal-pathspecs', 'reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul', tree];
  await git(root, args, { input: nulList(files) });
}

async function hasMessageHook(root: string): Promise<boolean> {
  const path = await git(root, ['rev-parse', '--git-path', 'hooks/commit-msg'], { hooks: true });
  return existsSync(resolve(root, path.trim()));
}

function nulList(files: string[]): string {
  return files.map((file) => `${file}\0`).join('');
}
