import { join } from 'node:path';
import { realPath } from '../files/paths';
import { readText } from '../files/read';
import { CockpitError, codeOf } from '../model/errors';
import type { LineRange } from '../model/subject';
import { oneLine } from '../model/text';
import { diskAt } from './disk';
import { git, runGit } from './git';
import { MAX_REVIEWED_BYTES } from './left-out';
import { readStatus } from './listings';
import { emptyTree } from './objects';
import { countPatch, lineCount } from './patch';
import { currentBranch, findBase, findCommit, readLog } from './revisions';
import { requireInside } from './scope';

export interface WorkingTree {
  root: string;
  git: boolean;
}

export async function findWorkingTree(dir: string): Promise<WorkingTree> {
  const plain = { root: dir, git: false };
  const result = await runGit(dir, ['rev-parse', '--show-toplevel']).catch((error: unknown) => {
    if (codeOf(error) !== 'no-git') throw error;
  });
  if (!result) return plain;
  if (result.exitCode === 0) return { root: realPath(result.stdout.toString().replace(/\n$/, '')), git: true };
  if (/not a git repository|must be run in a work tree/i.test(result.stderr)) return plain;
  if (/dubious ownership|unsafe repository/.test(result.stderr)) {
    throw new CockpitError(
      'git',
      `Git refuses ${dir} for dubious ownership: another user owns the repository. If you trust it, add it to git's safe.directory setting.`,
    );
  }
  throw new CockpitError('git', `git cannot open ${dir}: ${oneLine(result.stderr, 600)}`);
}

export async function headOf(root: string): Promise<{ commit?: string; branch?: string }> {
  const [commit, branch] = await Promise.all([findCommit(root, 'HEAD'), currentBranch(root)]);
  return { commit, branch };
}

export async function recentCommits(root: string, count: number): Promise<{ sha: string; subject: string }[]> {
  return (await readLog(root, '%H %s', [`--max-count=${count}`])).map((line) => {
    const [sha = '', ...words] = line.split(' ');
    return { sha, subject: words.join(' ') };
  });
}

/** What a branch review would cover, or undefined when the branch has no commits of its own. */
export async function branchAhead(
  root: string,
): Promise<{ base: string; branch: string; commits: number } | undefined> {
  const { commit, branch } = await headOf(root);
  const base = commit ? await findBase(root, branch) : undefined;
  return base?.commits ? { base: base.name, branch: branch ?? 'HEAD', commits: base.commits } : undefined;
}

export async function changedPaths(root: string): Promise<{ path: string; staged: boolean; unstaged: boolean }[]> {
  return (await readStatus(root)).entries.map(({ path, staged, unstaged }) => ({ path, staged, unstaged }));
}

export async function changedHunks(root: string, path: string, side: 'uncommitted' | 'staged'): Promise<LineRange[]> {
  const file = requireInside(root, path);
  const literal = (...args: string[]) => git(root, ['--literal-pathspecs', ...args, '--', file]);
  const [head, untracked] = await Promise.all([
    findCommit(root, 'HEAD'),
    side === 'uncommitted' && literal('ls-files', '--others', '--exclude-standard'),
  ]);
  if (untracked) return [{ start: 1, end: Math.max(1, linesOnDisk(root, file)) }];
  // Unlike `git diff`, this never refreshes the user's index or runs a diff program.
  const source = side === 'staged' ? ['--cached'] : [];
  const patch = await literal('diff-index', '--patch', '--text', ...source, head ?? (await emptyTree(root)));
  return countPatch(patch)[0]?.hunks ?? [];
}

function linesOnDisk(root: string, path: string): number {
  const entry = diskAt(root)(path);
  if (entry.kind !== 'file' || entry.stats.size > MAX_REVIEWED_BYTES) return 0;
  return lineCount(readText(join(root, path))?.text ?? '');
}
