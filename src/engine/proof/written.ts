// What a prover left in its checkout, parted into the test and the fix.

import { withTestPartsOf } from '../../evidence/experiments/sides-mixed';
import { isUnder } from '../../files/paths';
import { git } from '../../git/git';
import { compareTrees } from '../../git/listings';
import { writeTree } from '../../git/objects';
import { filesIn, isSameFile, type StoredFile } from '../../git/tree-files';
import { sideOf } from '../../model/file-kinds';
import type { ProofFile } from '../../runs/proof-files';
import type { Scratch } from '../workspace/scratch';

/** Running the tests leaves these behind in a project that does not ignore them. */
const LEFT_BY_TOOLS = /(?:^|\/)(?:node_modules|__pycache__|\.pytest_cache)\/|^target\/|\.py[co]$/;

export async function writtenProof({ checkout, tree, copied }: Scratch, named: string[]): Promise<ProofFile[]> {
  await git(checkout.cwd, ['read-tree', '--reset', tree], checkout);
  await git(checkout.cwd, ['-c', 'core.safecrlf=false', 'add', '--all'], checkout);
  const now = await writeTree(checkout);
  const paths = (await compareTrees(checkout.cwd, [tree, now], checkout))
    .filter(({ path, before }) => before || !(LEFT_BY_TOOLS.test(path) || isUnder(copied, path)))
    .map(({ path }) => path);
  const [before, after] = await Promise.all([filesIn(checkout, tree, paths), filesIn(checkout, now, paths)]);
  const files = [...after].map(async ([path, fixed]) => {
    const reviewed = before.get(path);
    // A helper belongs to the test whether or not it was named, and reviewed code is no test though it was.
    const isNamed = !reviewed && named.some((each) => `/${each}`.endsWith(`/${path}`));
    const tested = isNamed || holdsOnlyTests(path) ? fixed : await withTestsOf(path, reviewed, fixed);
    return { path, reviewed, tested, fixed };
  });
  return Promise.all(files);
}

export const holdsOnlyTests = (path: string): boolean => ['test', 'test-settings'].includes(sideOf(path));
export const isPartOfTest = ({ reviewed, tested }: ProofFile): boolean => !isSameFile(reviewed, tested);
export const isPartOfFix = ({ tested, fixed }: ProofFile): boolean => !isSameFile(tested, fixed);

/** A file's own code with the tests that another version has inside it, where the two can be told apart. */
export async function withTestsOf(
  path: string,
  code?: StoredFile,
  tests?: StoredFile,
): Promise<StoredFile | undefined> {
  const mixed = code && tests && (await withTestPartsOf(path, code.bytes.toString(), tests.bytes.toString()));
  return code && mixed ? { mode: code.mode, bytes: Buffer.from(mixed) } : code;
}
