import { CockpitError } from '../model/errors';
import { git, tryGit } from './git';

const MAIN_NAMES = ['main', 'master', 'trunk', 'develop'];

export interface Base {
  name: string;
  commit: string;
  /** How many commits HEAD has that the base has not. */
  commits: number;
}

/** The commit that a user's revision names. Only the id that comes back goes on to other git commands. */
export async function resolveCommit(root: string, rev: string): Promise<string> {
  const commit = await findCommit(root, rev);
  if (commit) return commit;
  throw new CockpitError('usage', `"${rev}" is not a commit in ${root}. Name a branch, tag or commit from git log.`);
}

export async function findCommit(root: string, rev: string): Promise<string | undefined> {
  if (!/^[^-^\0][^\0]*$/.test(rev)) return undefined;
  // A search such as ":/fix" would take the suffix for part of its text.
  const name = rev.startsWith(':/') ? rev : `${rev}^{commit}`;
  const id = await tryGit(root, ['rev-parse', '--quiet', '--verify', name]);
  return id && /^[0-9a-f]+$/.test(id) ? id : undefined;
}

export async function currentBranch(root: string): Promise<string | undefined> {
  return (await tryGit(root, ['symbolic-ref', '--quiet', 'HEAD']))?.replace(/^refs\/heads\//, '');
}

/**
 * The local or remote copy of the base branch that is nearest to HEAD. Either may lag behind the other, and the
 * further one would bring other people's commits into the review.
 */
export async function findBase(root: string, branch: string | undefined, wanted?: string): Promise<Base | undefined> {
  const format = '--format=%(objectname) %(refname) %(symref)';
  const refs = (await git(root, ['for-each-ref', format, 'refs/heads', 'refs/remotes'])).split('\n').map((line) => {
    const [commit = '', ref = '', target = ''] = line.split(' ');
    return { commit, ref, target, name: ref.replace(/^refs\/\w+\//, '') };
  });
  const copiesOf = (name: string) => refs.filter(({ ref }) => branchName(ref) === name && name !== 'HEAD');
  const remoteDefault = refs.find(({ ref }) => ref === 'refs/remotes/origin/HEAD')?.target;
  const mainNames = remoteDefault ? [branchName(remoteDefault), ...MAIN_NAMES] : MAIN_NAMES;
  const copies = wanted === undefined ? mainNames.map(copiesOf).find((found) => found.length > 0) : copiesOf(wanted);
  const candidates: Omit<Base, 'commits'>[] = copies?.filter(({ ref }) => ref !== `refs/heads/${branch}`) ?? [];
  if (wanted !== undefined && candidates.length === 0) {
    candidates.push({ name: wanted, commit: await resolveCommit(root, wanted) });
  }
  const bases = await Promise.all(
    candidates.map(async ({ name, commit }) => {
      const commits = Number(await git(root, ['rev-list', '--count', `${commit}..HEAD`, '--']));
      return { name, commit, commits };
    }),
  );
  return bases.sort((one, other) => one.commits - other.commits)[0];
}

function branchName(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '');
}

/** The output of `git log`, or nothing before the first commit. */
export async function readLog(root: string, format: string, selection: string[]): Promise<string[]> {
  const options = ['--no-show-signature', '--encoding=UTF-8', `--format=${format}`];
  return (await tryGit(root, ['log', ...options, ...selection, '--']))?.split('\n').filter(Boolean) ?? [];
}
