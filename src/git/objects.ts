import { copyFileSync, readlinkSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { storageError } from '../files/write';
import type { Env } from '../model/agent';
import { CockpitError } from '../model/errors';
import { diskAt } from './disk';
import { git, gitBytes, joinNul, quotePath } from './git';
import type { TreeEntry } from './listings';

/** Where git runs, and the variables that point it at a private index and private objects. */
export interface GitPlace {
  cwd: string;
  env: Env;
}

// A split index would leave its shared part in the user's .git, and could expire the live one.
const PRIVATE_INDEX = ['core.splitIndex=false', 'core.safecrlf=false', 'core.ignoreStat=false'].flatMap((setting) => [
  '-c',
  setting,
]);

export async function updateIndex({ cwd, env }: GitPlace, options: string[], records: string[]): Promise<void> {
  if (records.length === 0) return;
  await git(cwd, [...PRIVATE_INDEX, 'update-index', '-z', ...options], { env, input: joinNul(records) });
}

/** Has git look at these files again. It takes one flag off at a time. */
export async function unflag(workspace: GitPlace, paths: string[]): Promise<void> {
  for (const flag of ['--no-assume-unchanged', '--no-skip-worktree'])
    await updateIndex(workspace, [flag, '--stdin'], paths);
}

export async function writeTree({ cwd, env }: GitPlace): Promise<string> {
  return (await git(cwd, [...PRIVATE_INDEX, 'write-tree', '--missing-ok'], { env })).trim();
}

export function withIndex({ cwd, env }: GitPlace, index: string): GitPlace {
  return { cwd, env: { ...env, GIT_INDEX_FILE: index } };
}

/** Where there is no index the copy stays absent too: git takes an empty file for a damaged one. */
export function copyIndexFile(index: string, copy: string): void {
  const stats = statSync(index, { throwIfNoEntry: false });
  if (!stats) return;
  try {
    copyFileSync(index, copy);
    // Git distrusts entries as new as the index. With a fresh time it would miss an edit made in the same second.
    utimesSync(copy, stats.atime, Math.floor(stats.mtimeMs / 1000));
  } catch (error) {
    throw storageError(copy, error);
  }
}

/** Unlike `git diff`, this ignores the settings for diff programs, text conversion, colour and prefixes. */
export function patchBetween({ cwd, env }: GitPlace, trees: [string, string], options: string[]): Promise<Buffer> {
  return gitBytes(cwd, ['-c', 'core.quotePath=false', 'diff-tree', '--patch', ...options, ...trees], { env });
}

/** A tree of these entries alone. The workspace's index must not exist yet. */
export async function treeOf(workspace: GitPlace, entries: TreeEntry[]): Promise<string> {
  const records = entries.map(({ mode, id, path }) => `${mode} ${id}\t${path}`);
  await updateIndex(workspace, ['--index-info'], records);
  return writeTree(workspace);
}

export async function emptyTree(root: string): Promise<string> {
  return (await git(root, ['hash-object', '-t', 'tree', '--stdin'])).trim();
}

export async function blobSizes({ cwd, env }: GitPlace, ids: string[]): Promise<Map<string, number>> {
  if (ids.length === 0) return new Map();
  const lines = (await git(cwd, ['cat-file', '--batch-check', '--buffer'], { env, input: asLines(ids) })).split('\n');
  return new Map(ids.map((id, index) => [id, sizeIn(lines[index] ?? '', cwd)]));
}

export async function readBlobs({ cwd, env }: GitPlace, ids: string[]): Promise<Map<string, Buffer>> {
  const blobs = new Map<string, Buffer>();
  if (ids.length === 0) return blobs;
  const output = await gitBytes(cwd, ['cat-file', '--batch', '--buffer'], { env, input: asLines(ids) });
  let offset = 0;
  for (const id of ids) {
    const start = output.indexOf('\n', offset) + 1;
    const end = start + sizeIn(output.toString('latin1', offset, start), cwd);
    blobs.set(id, output.subarray(start, end));
    offset = end + 1;
  }
  return blobs;
}

/** The ids that these files and links would get in a commit. Nothing is written; other paths are left out. */
export async function idsOnDisk(root: string, paths: string[]): Promise<Map<string, string>> {
  const disk = diskAt(root);
  const ids = new Map<string, string>();
  const files: string[] = [];
  for (const path of paths) {
    const { kind } = disk(path);
    if (kind === 'file') files.push(path);
    if (kind !== 'link') continue;
    const input = readlinkSync(join(root, path), 'buffer');
    ids.set(path, (await git(root, ['hash-object', '--stdin'], { input })).trim());
  }
  if (files.length === 0) return ids;
  const lines = (await git(root, ['hash-object', '--stdin-paths'], { input: asLines(files.map(quotePath)) })).split(
    '\n',
  );
  for (const [index, path] of files.entries()) ids.set(path, lines[index] ?? '');
  return ids;
}

function asLines(entries: string[]): string {
  return `${entries.join('\n')}\n`;
}

function sizeIn(header: string, cwd: string): number {
  const size = Number(header.split(' ')[2]);
  if (Number.isNaN(size))
    throw new CockpitError('git', `Git cannot find an object that we need (${header.trim()}). Run git fsck in ${cwd}.`);
  return size;
}
