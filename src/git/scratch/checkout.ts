// A checkout with a repository of its own, which borrows the project's objects and never writes in the project's `.git`.

import { existsSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { namesIn } from '../../files/json';
import { MEGABYTE, readBytes } from '../../files/read';
import { makePrivateFolder } from '../../files/write';
import { git, quotePath, tryGit } from '../git';
import { gitPath } from '../git-folder';
import { REPOSITORY_MODE, readTree } from '../listings';
import { readBlobs, updateIndex, type Workspace, withIndex, writeTree } from '../objects';
import { save } from '../run-folder';

export interface StoredFile {
  mode: string;
  bytes: Buffer;
}

/** A path with no file is taken out. */
export type Files = Map<string, StoredFile | undefined>;

export interface ScratchCheckout extends Workspace {
  gitFolder: string;
}

const SHA_256_LENGTH = 64;
const LIST_REFS = ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/tags', 'refs/remotes'];
// A filter may want the network, and a submodule is borrowed.
const SETTINGS = ['submodule.recurse=false', 'core.sparseCheckout=false', 'checkout.workers=0'].flatMap((setting) => [
  '-c',
  setting,
]);

/** Opens the checkout in `folder`, or makes it. `frozen` holds the objects of `tree` that the project lacks. */
export async function openCheckout(root: string, folder: string, tree: string, frozen: string) {
  const gitFolder = join(folder, 'git');
  const cwd = makePrivateFolder(join(folder, 'files', basename(root)));
  const checkout: ScratchCheckout = { cwd, gitFolder, env: { GIT_DIR: gitFolder, GIT_WORK_TREE: cwd } };
  if (!existsSync(join(gitFolder, 'refs'))) {
    const format = tree.length === SHA_256_LENGTH ? ['--object-format=sha256'] : [];
    await git(cwd, ['init', '--quiet', '--template=', ...format], checkout);
    await git(cwd, ['config', 'core.autocrlf', String(await turnsLineEnds(root))], checkout);
  }
  // Whoever held the checkout before us has ended, and may have been killed.
  rmSync(join(gitFolder, 'index.lock'), { force: true });
  const [objects, refs] = await Promise.all([gitPath(root, 'objects'), git(root, LIST_REFS)]);
  // Builds and tests ask git for the version.
  save(join(gitFolder, 'packed-refs'), refs);
  const shallow = readBytes(join(objects, '..', 'shallow'), 16 * MEGABYTE);
  if (shallow) save(join(gitFolder, 'shallow'), shallow);
  else rmSync(join(gitFolder, 'shallow'), { force: true });
  save(join(gitFolder, 'objects', 'info', 'alternates'), `${quotePath(objects)}\n`);
  save(join(gitFolder, 'info', 'attributes'), '* -filter\n');
  save(join(gitFolder, 'info', 'exclude'), readBytes(join(objects, '..', 'info', 'exclude'), MEGABYTE) ?? '');
  copyObjects(join(frozen, 'objects'), join(gitFolder, 'objects'));
  return checkout;
}

/** The setting may be the repository's own, or younger than its files, so the files have the last word. */
async function turnsLineEnds(root: string): Promise<boolean> {
  if ((await tryGit(root, ['config', '--type=bool', 'core.autocrlf'])) !== 'true') return false;
  const endings = await git(root, ['ls-files', '--eol']);
  const filesWith = (ending: string) => endings.match(new RegExp(`^i/lf +w/${ending} +attr/ `, 'gm'))?.length ?? 0;
  return filesWith('crlf') >= filesWith('lf');
}

function copyObjects(from: string, to: string): void {
  for (const folder of namesIn(from).filter((name) => /^(?:[0-9a-f]{2}|pack)$/.test(name))) {
    for (const name of namesIn(join(from, folder))) {
      const bytes = existsSync(join(to, folder, name)) ? undefined : readBytes(join(from, folder, name), Infinity);
      if (bytes) save(join(to, folder, name), bytes);
    }
  }
}

/** Makes the files those of `tree`, and removes every other but the `kept` folders. */
export async function resetTo(checkout: ScratchCheckout, tree: string, kept: string[], head?: string): Promise<void> {
  const { cwd, gitFolder } = checkout;
  rmSync(join(cwd, '.git'), { recursive: true, force: true });
  save(join(cwd, '.git'), `gitdir: ${gitFolder}\n`);
  save(join(gitFolder, 'HEAD'), `${head ?? 'ref: refs/heads/main'}\n`);
  await git(cwd, [...SETTINGS, 'read-tree', '--reset', '-u', tree], checkout);
  await git(cwd, ['clean', '-ffdxq', ...kept.map((pattern) => `--exclude=${pattern}`)], checkout);
}

/** The tree that is `tree` with these files in place of its own. */
export async function treeWith(checkout: ScratchCheckout, tree: string, files: Files): Promise<string> {
  if (files.size === 0) return tree;
  const drafts = join(checkout.gitFolder, 'drafts');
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
export async function filesIn(workspace: Workspace, tree: string, paths: string[]): Promise<Files> {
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
