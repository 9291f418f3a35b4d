import type { ReviewedFile, Subject } from '../model/subject';
import { contentMark, diskAt } from './disk';
import { splitNul, tryGit } from './git';
import { idsByPath, readIndex, readTree, type TreeEntry } from './listings';
import type { WorkingTree } from './repository';
import { scopeOf } from './scope';
import { stagingIndex } from './staging';

/** The reviewed files whose content now differs from their source: the working tree, the index or the branch tip. */
export async function staleFiles({ root }: WorkingTree, subject: Subject): Promise<string[]> {
  const { files } = subject;
  switch (subject.target.kind) {
    case 'commit':
    case 'range':
    case 'question':
      return [];
    case 'staged':
      return differing(files, await readIndex(root, { GIT_INDEX_FILE: await stagingIndex(root) }));
    case 'branch': {
      const treeAt = (ref: string) => tryGit(root, ['rev-parse', '--quiet', '--verify', `${ref}^{tree}`]);
      // Once the branch is merged and deleted, its content lives on in HEAD.
      const tip = (subject.branch && (await treeAt(`refs/heads/${subject.branch}`))) || (await treeAt('HEAD'));
      return tip === subject.tree ? [] : differing(files, tip ? await readTree(root, tip) : []);
    }
    default: {
      const disk = diskAt(root);
      return files
        .filter((file) => contentMark(root, file.path, disk(file.path)) !== file.disk)
        .map(({ path }) => path);
    }
  }
}

function differing(files: ReviewedFile[], source: TreeEntry[]): string[] {
  const ids = idsByPath(source);
  return files.filter(({ path, blob }) => ids.get(path) !== blob).map(({ path }) => path);
}

/**
 * The reviewed files that are saved with other content than a repeat of the review would be given. If it would be given
 * the same files again, the fix may lie elsewhere: then it is the other files that were saved after `reviewedAt`.
 */
export async function savedElsewise(project: WorkingTree, subject: Subject, reviewedAt: number): Promise<string[]> {
  const { root } = project;
  const { target, files, branch, tree } = subject;
  const onItsBranch = async () => !branch || (await tryGit(root, ['branch', '--show-current'])) === branch;
  const source =
    target.kind === 'staged'
      ? []
      : target.kind === 'branch'
        ? (await onItsBranch()) && ['HEAD']
        : (target.kind === 'commit' || target.kind === 'range') && tree && [tree];
  if (!source) return [];
  const env = { GIT_INDEX_FILE: await stagingIndex(root) };
  const listing = await tryGit(root, ['diff', '--name-only', '--no-renames', '-z', ...source, '--'], { env });
  const changed = new Set(splitNul(listing ?? ''));
  const reviewed = files.map(({ path }) => path).filter((path) => changed.has(path));
  if (reviewed.length > 0 || (target.kind !== 'staged' && target.kind !== 'branch')) return reviewed;
  if ((await staleFiles(project, subject)).length > 0) return [];
  const untracked = await tryGit(root, ['ls-files', '--others', '--exclude-standard', '-z'], { env });
  const [disk, scope] = [diskAt(root), scopeOf(root, target.paths)];
  return [...changed, ...splitNul(untracked ?? '')].filter((path) => {
    const entry = disk(path);
    return scope.has(path) && 'stats' in entry && entry.stats.mtimeMs > reviewedAt;
  });
}
