// Files read from a git tree, and trees made of files.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateFolder } from '../files/write';
import { git, quotePath } from './git';
import { gitFolderOf } from './git-folder';
import { REPOSITORY_MODE, readTree } from './listings';
import { type GitPlace, readBlobs, updateIndex, withIndex, writeTree } from './objects';
import { save } from './run-folder';

export interface StoredFile {
  mode: string;
  bytes: Buffer;
}

/** A path with no file is taken out. */
export type Files = Map<string, StoredFile | undefined>;

/** The tree that is `tree` with these files in place of its own. */
export async function treeWith(checkout: GitPlace, tree: string, files: Files): Promise<string> {
  if (files.size === 0) return tree;
  const drafts = join(gitFolderOf(checkout.cwd), 'drafts');
  rmSync(drafts, { recursive: true, force: true });
  const workspace = withIndex(checkout, join(makePrivateFolder(drafts), 'index'));
  const present = [...files].flatMap(([path, file]) => (file ? { path, ...file } : []));
  for (const [at, { bytes }] of present.entries()) save(join(drafts, String(at)), bytes);
  const input = present.map((_, at) => `${quotePath(join(drafts, String(at)))}\n`).join('');
  const [listed] = await Promise.all([
    git(checkout.cwd, ['hash-object', '-w', '--no-filters', '--stdin-paths'], { env: checkout.env, input }),
    git(checkout.cwd, ['read-tree', tree], workspace),
  ]);
  const ids = listed.split('\n');
  const removed = [...files].flatMap(([path, file]) => (file ? [] : `0 ${'0'.repeat(tree.length)}\t${path}`));
  const added = present.map(({ path, mode }, at) => `${mode} ${ids[at]}\t${path}`);
  await updateIndex(workspace, ['--index-info'], [...removed, ...added]);
  return writeTree(workspace);
}

/** These paths as a tree has them. A submodule is no file, and is left out. */
export async function filesIn(workspace: GitPlace, tree: string, paths: string[]): Promise<Files> {
  const wanted = new Set(paths);
  const listed = (await readTree(workspace.cwd, tree, workspace.env)).filter(({ path }) => wanted.has(path));
  const entries = listed.filter(({ mode }) => mode !== REPOSITORY_MODE);
  const blobs = await readBlobs(workspace, [...new Set(entries.map(({ id }) => id))]);
  const files: Files = new Map(paths.map((path) => [path, undefined]));
  for (const { path } of listed) files.delete(path);
  for (const { path, mode, id } of entries) files.set(path, { mode, bytes: blobs.get(id) ?? Buffer.alloc(0) });
  return files;
}

export function isSameFile(one?: StoredFile, other?: StoredFile): boolean {
  return one && other ? one.bytes.equals(other.bytes) && one.mode === other.mode : one === other;
}
