import { randomUUID } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { makePrivateFolder } from '../files/write';
import { digest, diskAt } from './disk';
import { gitPath } from './git-folder';
import { type IndexEntry, REPOSITORY_MODE, readIndex, readStatus } from './listings';
import { copyIndexFile, idsOnDisk, updateIndex } from './objects';
import { scopeOf } from './scope';

/** Identifies the content of the working tree, untracked files included. Committing that content keeps it the same. */
export async function fingerprint(root: string, except: string[]): Promise<string> {
  const scope = scopeOf(root, [], except);
  const changed = (await readStatus(root)).entries.filter(({ path, unstaged }) => unstaged && scope.has(path));
  const index = (
    await indexAfterAdding(
      root,
      changed.map(({ path }) => path),
    )
  ).filter(({ path }) => scope.has(path));
  const content = new Map(index.map(({ path, mode, id }) => [path, `${mode} ${id}`]));

  const flagged = index.filter(({ flag }) => flag);
  const onDisk = await idsOnDisk(
    root,
    flagged.map(({ path }) => path),
  );
  for (const { path, mode } of flagged) content.set(path, `${mode} ${onDisk.get(path)}`);

  const nested = [...changed.filter((entry) => entry.nested), ...index.filter(({ mode }) => mode === REPOSITORY_MODE)];
  const exceptions = except.map((path) => join(root, path));
  for (const { path } of nested) {
    if (existsSync(join(root, path, '.git'))) content.set(path, await fingerprint(join(root, path), exceptions));
  }
  return digest(JSON.stringify([...content].sort()));
}

/** Git itself decides on line ends and modes, as it would for a commit. It works on a copy and stores no object. */
async function indexAfterAdding(root: string, paths: string[]): Promise<IndexEntry[]> {
  if (paths.length === 0) return readIndex(root);
  const scratch = makePrivateFolder(join(tmpdir(), `cockpit-index-${randomUUID()}`));
  try {
    const workspace = { cwd: root, env: { GIT_INDEX_FILE: join(scratch, 'index') } };
    copyIndexFile(await gitPath(root, 'index'), workspace.env.GIT_INDEX_FILE);
    const disk = diskAt(root);
    const present = new Set(paths.filter((path) => 'stats' in disk(path)));
    await updateIndex(
      workspace,
      ['--force-remove', '--stdin'],
      paths.filter((path) => !present.has(path)),
    );
    await updateIndex(workspace, ['--info-only', '--add', '--remove', '--replace', '--stdin'], [...present]);
    return await readIndex(root, workspace.env);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
