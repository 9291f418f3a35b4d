import { rmSync } from 'node:fs';
import { makePrivateFolder } from '../files/write';
import { CockpitError } from '../model/errors';
import type { Subject, Target } from '../model/subject';
import { contentMark, diskAt } from './disk';
import { git } from './git';
import { gitPath } from './git-folder';
import { foldCrowds, nothingToReview } from './left-out';
import { compareTrees, readTree } from './listings';
import { type GitPlace, withIndex } from './objects';
import type { WorkingTree } from './repository';
import { saveDiff } from './review-diff';
import { type ReviewTree, stagedTree, workingTree } from './review-tree';
import { borrowObjects, copyIndex, runWorkspace, scratchFolder } from './run-folder';
import { noSuchPath, type Scope, scopeOf } from './scope';
import { type ChangeTarget, coAuthorsOf, type Sides, sidesOf } from './sides';
import { stagingIndex } from './staging';
import { freezeFiles } from './whole-files';

/** Freezes a target into `folder`: `changes.diff`, `files/` and `objects/`. Nothing is written in the repository. */
export async function freeze(tree: WorkingTree, target: Target, folder: string): Promise<Subject> {
  if (target.kind === 'question') return { target, label: 'a question', files: [], leftOut: [], coAuthors: [] };
  if (target.kind === 'files') return freezeFiles(tree, target, folder);
  if (!tree.git) {
    const advice = 'Review a file or ask a question instead, or run git init.';
    throw new CockpitError('no-git', `${tree.root} is not in a git repository, or git is not installed. ${advice}`);
  }
  const scratch = makePrivateFolder(scratchFolder(folder));
  try {
    return await freezeChange(tree.root, target, folder);
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function freezeChange(root: string, target: ChangeTarget, folder: string): Promise<Subject> {
  const scope = scopeOf(root, target.paths, target.kind === 'since' ? target.except : []);
  const workspace = runWorkspace(root, folder);
  const resolving = sidesOf(root, target);
  const work = [
    resolving,
    newSide(root, folder, target, scope, resolving),
    resolving.then((sides) => coAuthorsOf(root, sides)),
  ] as const;
  // After a failure too, no git process may still be writing when the caller removes the folder.
  await Promise.allSettled(work);
  const [{ label, range, base, branch }, { tree, marks, leftOut: unread }, coAuthors] = await Promise.all(work);

  const named = new Set(unread.map(({ path }) => path));
  const changes = await compareTrees(root, [base, tree], workspace);
  const wanted = changes.filter(({ path }) => scope.has(path) && !named.has(path));
  // Nobody typed those of a writer's work, and one may be an untracked file that it deleted.
  if (target.kind !== 'since') await checkPaths(workspace, scope, [base, tree]);
  const saved = await saveDiff(
    workspace,
    folder,
    wanted,
    scope,
    wanted.length === changes.length ? [base, tree] : undefined,
  );
  const leftOut = foldCrowds([...unread.filter(({ path }) => scope.has(path)), ...saved.leftOut]);
  if (saved.files.length === 0) throw nothingToReview(label, leftOut, target.kind === 'since');

  const disk = diskAt(root);
  const markOf = (path: string) => (marks?.has(path) ? marks.get(path) : contentMark(root, path, disk(path)));
  const files = marks ? saved.files.map((file) => ({ ...file, disk: markOf(file.path) })) : saved.files;
  return { target, label, range, base, tree, branch, files, leftOut, coAuthors };
}

async function newSide(
  root: string,
  folder: string,
  { kind }: ChangeTarget,
  scope: Scope,
  sides: Promise<Sides>,
): Promise<ReviewTree> {
  const borrowing = borrowObjects(root, folder);
  const indexCopy = async () => {
    const [index] = await Promise.all([kind === 'staged' ? stagingIndex(root) : gitPath(root, 'index'), borrowing]);
    return withIndex(runWorkspace(root, folder), copyIndex(index, folder));
  };
  if (kind === 'uncommitted' || kind === 'since') return workingTree(root, indexCopy(), scope);
  if (kind === 'staged') return stagedTree(await indexCopy());
  await borrowing;
  return { tree: (await git(root, ['rev-parse', `${(await sides).tip}^{tree}`])).trim(), leftOut: [] };
}

/** A mistyped path must not pass for a file with no changes. */
async function checkPaths({ cwd, env }: GitPlace, scope: Scope, trees: string[]): Promise<void> {
  const disk = diskAt(cwd);
  const absent = scope.paths.filter((path) => path !== '' && disk(path).kind === 'absent');
  if (absent.length === 0) return;
  const entries = (await Promise.all(trees.map((tree) => readTree(cwd, tree, env)))).flat();
  const files = new Set(entries.map(({ path }) => path));
  const unknown = absent.find((name) => !files.has(name) && !entries.some(({ path }) => path.startsWith(`${name}/`)));
  if (unknown !== undefined) throw noSuchPath(cwd, unknown);
}
