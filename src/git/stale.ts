import type { ReviewedFile, Subject } from '../model/subject';
import { contentMark, diskAt } from './disk';
import { splitNul, tryGit } from './git';
import { idsByPath, readIndex, readTree, type TreeEntry } from './listings';
import type { WorkingTree } from './repository';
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

/** The reviewed files that are saved with other content than a repeat of the review would be given. */
export async function savedElsewise(
  { root }: WorkingTree,
  { target, files, branch, tree }: Subject,
): Promise<string[]> {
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
  return files.map(({ path }) => path).filter((path) => changed.has(path));
}
