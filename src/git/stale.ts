import type { ReviewedFile, Subject } from '../model/subject';
import { contentMark, diskAt } from './disk';
import { tryGit } from './git';
import { idsByPath, readIndex, readTree, type TreeEntry } from './listings';
import type { WorkingTree } from './repository';

/** The reviewed files whose content now differs from their source: the working tree, the index or the branch tip. */
export async function staleFiles({ root }: WorkingTree, subject: Subject): Promise<string[]> {
  const { files } = subject;
  switch (subject.target.kind) {
    case 'commit':
    case 'range':
    case 'question':
      return [];
    case 'staged':
      return differing(files, await readIndex(root));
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
