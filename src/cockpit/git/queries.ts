import { decodeText } from '../../files/decode';
import { git, runGit, splitNul } from '../../git/git';
import { CockpitError, codeOf } from '../../model/errors';
import { oneLine } from '../../model/text';

export interface Repository {
  /** The project's path inside the repository: empty, or ending in a slash. */
  prefix: string;
  shallow: boolean;
}

export interface Commit {
  /** Abbreviated. */
  id: string;
  subject: string;
}

export interface Change {
  /** Git's two status letters, `??` for untracked and `!!` for ignored. */
  code: string;
  /** From the repository's root. An ignored folder or a nested repository ends in a slash. */
  path: string;
}

export interface GitObject {
  id: string;
  content: Buffer;
}

export const NO_GIT = { absent: 'git is not installed' };

const LOG = ['log', '-z', '--no-show-signature', '--no-color', '--encoding=UTF-8'];

/** The repository around a project, or why there is none to ask. */
export async function repositoryOf(root: string): Promise<Repository | { absent: string; refused?: boolean }> {
  try {
    const { exitCode, stdout, stderr } = await runGit(root, ['rev-parse', '--is-shallow-repository', '--show-prefix']);
    const [shallow, prefix = ''] = stdout.toString().split('\n');
    if (exitCode === 0) return { prefix, shallow: shallow === 'true' };
    if (/not a git repository \(or any/.test(stderr)) return { absent: 'this folder is not in a git repository' };
    return { absent: `git cannot read this repository (${oneLine(stderr)})`, refused: true };
  } catch (error) {
    if (codeOf(error) === 'no-git') return NO_GIT;
    throw error;
  }
}

/** One answer for each name, from one process. */
export async function readObjects(root: string, names: string[]): Promise<(GitObject | undefined)[]> {
  const { exitCode, stdout, stderr } = await runGit(root, ['cat-file', '--batch'], { input: `${names.join('\n')}\n` });
  if (exitCode !== 0) throw new CockpitError('git', `git cannot read the history of ${root}: ${oneLine(stderr)}`);
  let at = 0;
  return names.map(() => {
    const headerEnd = stdout.indexOf('\n', at);
    const [, id, size] = /^([0-9a-f]{40,64}) \w+ (\d+)$/.exec(stdout.toString('utf8', at, headerEnd)) ?? [];
    at = headerEnd + 1;
    if (!id) return undefined;
    const content = stdout.subarray(at, at + Number(size));
    at += content.length + 1;
    return { id, content };
  });
}

/** The commits on either side of `base...tip`, newest first, with the files each changes inside the project. */
export async function commitsBetween(root: string, base: string, tip: string) {
  const options = ['--format=%x01%m%p%x02%h %s', '--left-right', '--name-only', '--cc', '--no-renames', '--relative'];
  const commits: (Commit & { files: string[]; inTip: boolean; isMerge: boolean })[] = [];
  for (const entry of splitNul(await git(root, [...LOG, ...options, `${base}...${tip}`, '--']))) {
    const text = entry.replace(/^\n/, '');
    if (text.startsWith('\x01')) {
      const parentsEnd = text.indexOf('\x02');
      const isMerge = text.slice(0, parentsEnd).includes(' ');
      commits.push({ ...commitOf(text.slice(parentsEnd + 1)), files: [], inTip: text[1] === '>', isMerge });
    } else if (text) commits.at(-1)?.files.push(text);
  }
  for (const commit of commits) {
    if (commit.isMerge && commit.files.length > 0) commit.files = await editedInMerge(root, commit.id, commit.files);
  }
  return commits;
}

/** A file that both sides changed differs from each. It is the merge's own work only if a hunk is from neither. */
async function editedInMerge(root: string, merge: string, files: string[]): Promise<string[]> {
  const options = ['--cc', '--patch', '--unified=0', '--no-renames', '--no-commit-id'];
  const patch = await git(root, ['-c', 'core.quotePath=false', 'diff-tree', ...options, merge, '--', '.']);
  const edited = patch.split(/^diff --cc /m).filter((part) => /^(?:@@@|Binary|(?:new|deleted) file)/m.test(part));
  const names = edited.map((part) => `/${part.slice(0, part.indexOf('\n'))}`);
  // Git quotes an unusual name, which then counts whatever its hunks are.
  return files.filter((file) => /["\\\t\n]/.test(file) || names.some((name) => name.endsWith(`/${file}`)));
}

/** Uncommitted and ignored files under `paths`, and the branch as `git status --branch` describes it. */
export async function treeStatus(root: string, paths: string[]): Promise<{ branch: string; changes: Change[] }> {
  const options = ['-z', '--branch', '-uall', '--ignored=matching', '--no-renames', '--ignore-submodules=dirty'];
  const output = await git(root, ['--literal-pathspecs', 'status', '--porcelain', ...options, '--', ...paths]);
  const [branch = '', ...entries] = splitNul(output);
  return {
    branch: branch.slice(3),
    changes: entries.map((entry) => ({ code: entry.slice(0, 2), path: entry.slice(3) })),
  };
}

export function commitIn({ id, content }: GitObject): Commit {
  const [, paragraph = ''] = decodeText(content).text.split(/\n\n+/, 2);
  return { id: id.slice(0, 7), subject: paragraph.trim().replaceAll('\n', ' ') };
}

function commitOf(text: string): Commit {
  const space = text.indexOf(' ');
  return { id: text.slice(0, space), subject: text.slice(space + 1) };
}

export interface Revert {
  /** Abbreviated. */
  by: string;
  /** The commit that it takes back, as its message names it. */
  of: string;
}

const SEARCHED_FOR_REVERTS = 300;

/** The reverts among the latest commits, less those that were themselves reverted. */
export async function revertsIn(root: string, tip: string): Promise<Revert[]> {
  const log = await git(root, [...LOG, `--max-count=${SEARCHED_FOR_REVERTS}`, '--format=%H %b', tip, '--']);
  const reverts: Revert[] = [];
  for (const entry of splitNul(log)) {
    if (reverts.some(({ of }) => entry.startsWith(of))) continue;
    for (const [, of = ''] of entry.matchAll(/This reverts commit ([0-9a-f]{7,64})/g))
      reverts.push({ by: entry.slice(0, 7), of });
  }
  return reverts;
}
