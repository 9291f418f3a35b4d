import { makePrivateFolder } from '../files/write';
import { gitPath } from './git-folder';
import { withIndex } from './objects';
import { type ReviewTree, workingTree } from './review-tree';
import { borrowObjects, copyIndex, runWorkspace, scratchFolder } from './run-folder';
import { scopeOf } from './scope';

/** The working tree as a tree whose new objects are in `folder`, whether or not anything in it has changed. */
export async function treeOnDisk(root: string, folder: string): Promise<ReviewTree> {
  makePrivateFolder(scratchFolder(folder));
  const [index] = await Promise.all([gitPath(root, 'index'), borrowObjects(root, folder)]);
  const workspace = withIndex(runWorkspace(root, folder), copyIndex(index, folder));
  return workingTree(root, Promise.resolve(workspace), scopeOf(root));
}
