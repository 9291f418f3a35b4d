import type { Env } from '../model/agent';
import { git, joinNul, outputOf, runGit, splitNul } from './git';
import { withoutSlash } from './scope';

export const LINK_MODE = '120000';
export const REPOSITORY_MODE = '160000';

export interface StatusEntry {
  path: string;
  staged: boolean;
  unstaged: boolean;
  untracked: boolean;
  conflicted?: boolean;
  /** A submodule, or a repository in an untracked folder. */
  nested: boolean;
}

export interface TreeEntry {
  path: string;
  mode: string;
  id: string;
}

export interface IndexEntry extends TreeEntry {
  /** With either flag, git does not look at the disk. */
  flag?: 'assume-unchanged' | 'skip-worktree';
}

/** One side is absent for an added or a deleted file. */
export interface TreeChange {
  path: string;
  before?: TreeEntry;
  after?: TreeEntry;
}

/** The records of `git status`, and the folders that it could not look into. */
export async function runStatus(root: string, options: string[], env?: Env) {
  const result = await runGit(root, ['status', '--porcelain=v2', '-z', '--no-renames', '-uall', ...options], { env });
  const warnings = result.stderr.matchAll(/could not open directory '(.+)\/': /g);
  return { records: splitNul(`${outputOf(root, result)}`), unopened: [...warnings].flatMap(([, path]) => path ?? []) };
}

export async function readStatus(
  root: string,
  env?: Env,
): Promise<{ head?: string; entries: StatusEntry[]; unopened: string[] }> {
  const { records, unopened } = await runStatus(
    root,
    ['--branch', '--no-ahead-behind', '--ignore-submodules=none'],
    env,
  );
  const entries = new Map<string, StatusEntry>();
  let head: string | undefined;
  for (const record of records) {
    if (record.startsWith('#')) {
      head ??= /^# branch\.oid (\w+)$/.exec(record)?.[1];
    } else if (record.startsWith('?')) {
      const path = withoutSlash(record.slice(2));
      // A file that was taken out of the index is listed twice.
      entries.set(path, {
        path,
        staged: entries.has(path),
        unstaged: true,
        untracked: true,
        nested: record.endsWith('/'),
      });
    } else {
      const conflicted = record.startsWith('u');
      const path = record
        .split(' ')
        .slice(conflicted ? 10 : 8)
        .join(' ');
      const [staged, unstaged] = [record[2] !== '.', record[3] !== '.'];
      entries.set(path, { path, staged, unstaged, untracked: false, conflicted, nested: record[5] === 'S' });
    }
  }
  return { head, entries: [...entries.values()], unopened };
}

export async function readIndex(root: string, env?: Env): Promise<IndexEntry[]> {
  return splitNul(await git(root, ['ls-files', '-z', '--stage', '-v'], { env })).map((record) => {
    const [[tag = '', mode = '', id = ''], path] = fieldsOf(record);
    if (/s/i.test(tag)) return { path, mode, id, flag: 'skip-worktree' };
    return { path, mode, id, flag: /[a-z]/.test(tag) ? 'assume-unchanged' : undefined };
  });
}

/** The flagged entries alone. Most repositories have none, and then the index is not parsed. */
export async function readFlagged(root: string): Promise<IndexEntry[]> {
  const any = /(^|\0)[a-zS] /.test(await git(root, ['ls-files', '-z', '-v']));
  return any ? (await readIndex(root)).filter((entry) => entry.flag) : [];
}

/** Those of these paths that git ignores. It ignores no tracked file. */
export async function ignoredAmong(root: string, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  return splitNul(`${(await runGit(root, ['check-ignore', '-z', '--stdin'], { input: joinNul(paths) })).stdout}`);
}

export async function readTree(cwd: string, tree: string, env?: Env): Promise<TreeEntry[]> {
  return splitNul(await git(cwd, ['ls-tree', '-r', '-z', '--full-tree', tree], { env })).map((record) => {
    const [[mode = '', , id = ''], path] = fieldsOf(record);
    return { path, mode, id };
  });
}

/** With `renames`, a renamed file is one change whose sides have different paths. */
export async function compareTrees(
  cwd: string,
  trees: [string, string],
  { env, renames }: { env?: Env; renames?: boolean } = {},
): Promise<TreeChange[]> {
  const options = ['-r', '-z', '--raw', '--ignore-submodules=none', renames ? '-M' : '--no-renames'];
  const fields = splitNul(await git(cwd, ['diff-tree', ...options, ...trees], { env })).reverse();
  const side = (path: string, mode = '', id = '') => (Number(mode) ? { path, mode, id } : undefined);
  const changes: TreeChange[] = [];
  for (let header = fields.pop(); header; header = fields.pop()) {
    const [oldMode, mode, oldId, id, status] = header.slice(1).split(' ');
    const oldPath = fields.pop() ?? '';
    const path = status?.startsWith('R') ? (fields.pop() ?? '') : oldPath;
    changes.push({ path, before: side(oldPath, oldMode, oldId), after: side(path, mode, id) });
  }
  return changes;
}

export function idsByPath(entries: TreeEntry[]): Map<string, string> {
  return new Map(entries.map(({ path, id }) => [path, id]));
}

function fieldsOf(record: string): [string[], string] {
  const tab = record.indexOf('\t');
  return [record.slice(0, tab).split(' '), record.slice(tab + 1)];
}
