import { CockpitError } from '../model/errors';
import type { Subject, Target } from '../model/subject';
import { git, tryGit } from './git';
import { emptyTree } from './objects';
import { headOf } from './repository';
import { findBase, findCommit, readLog, resolveCommit } from './revisions';

export type ChangeTarget = Exclude<Target, { kind: 'files' | 'question' }>;

/** The commits that a target compares. Without a `tip`, the new side is the index or the working tree. */
export interface Sides extends Pick<Subject, 'label' | 'range' | 'branch'> {
  base: string;
  tip?: string;
  /** Selects, for `git log`, the commits that tell who wrote the change. */
  history: string[];
}

const RECENT = ['--max-count=10'];

export async function sidesOf(root: string, target: ChangeTarget): Promise<Sides> {
  switch (target.kind) {
    case 'uncommitted':
    case 'staged': {
      const base = (await findCommit(root, 'HEAD')) ?? (await emptyTree(root));
      return { label: `${target.kind} changes`, base, history: RECENT };
    }
    case 'since': {
      const [base, head] = await Promise.all([resolveCommit(root, target.rev), findCommit(root, 'HEAD')]);
      return { label: `changes since ${short(base)}`, base, history: base === head ? RECENT : [`${base}..HEAD`] };
    }
    case 'commit':
      return commitSides(root, await resolveCommit(root, target.rev));
    case 'range':
      return rangeSides(root, target.range);
    case 'branch':
      return branchSides(root, target.base);
  }
}

export async function coAuthorsOf(root: string, { history }: Sides): Promise<string[]> {
  return [...new Set(await readLog(root, '%(trailers:key=Co-authored-by,valueonly,unfold)', history))];
}

/** A merge is compared with its first parent: that is what it brought to the branch. */
async function commitSides(root: string, tip: string): Promise<Sides> {
  const sides = { label: `commit ${short(tip)}`, tip };
  // The object itself names its parent even where a shallow clone hides it.
  const parent = /^tree \w+\nparent (\w+)/.exec(await git(root, ['cat-file', 'commit', tip]))?.[1];
  if (!parent) return { ...sides, base: await emptyTree(root), history: [tip] };
  if (!(await findCommit(root, parent))) {
    throw new CockpitError('usage', `This clone lacks the parent of ${short(tip)}. Run git fetch --deepen=1 first.`);
  }
  return { ...sides, ...between(parent, tip) };
}

async function rangeSides(root: string, range: string): Promise<Sides> {
  const ends = range.split(/\.{2,3}/);
  if (ends.length !== 2) throw new CockpitError('usage', `"${range}" is not a range. Write it as A..B.`);
  const [from, tip] = await Promise.all([
    resolveCommit(root, ends[0] || 'HEAD'),
    resolveCommit(root, ends[1] || 'HEAD'),
  ]);
  return { label: range, ...between(await forkPoint(root, from, tip, range), tip) };
}

async function branchSides(root: string, wanted?: string): Promise<Sides> {
  const { commit, branch } = await headOf(root);
  if (!commit) {
    throw new CockpitError(
      'nothing-to-review',
      'This branch has no commit yet. Review the uncommitted changes instead.',
    );
  }
  const base = await findBase(root, branch, wanted);
  if (!base) {
    throw new CockpitError(
      'usage',
      `Found no branch to compare ${branch ?? 'HEAD'} with. Name a base, or review a commit.`,
    );
  }
  const label = `${branch ?? 'HEAD'} against ${base.name}`;
  return { label, branch, ...between(await forkPoint(root, base.commit, commit, label), commit) };
}

/** Comparing from where the histories part keeps the other side's commits from showing as reverted. */
async function forkPoint(root: string, from: string, tip: string, label: string): Promise<string> {
  const commit = await tryGit(root, ['merge-base', from, tip]);
  if (commit) return commit;
  const advice = 'Choose another base or, in a shallow clone, run git fetch --unshallow.';
  throw new CockpitError('usage', `The two sides of ${label} share no history. ${advice}`);
}

function between(base: string, tip: string): Omit<Sides, 'label'> {
  const range = `${base}..${tip}`;
  return { base, tip, range, history: [range] };
}

function short(commit: string): string {
  return commit.slice(0, 7);
}
