import { existsSync } from 'node:fs';
import { writeJson } from '../../files/json';
import { isUnder } from '../../files/paths';
import { type Files, treeWith } from '../../git/tree-files';
import { isSource, sideOf } from '../../model/file-kinds';
import { knownFile } from '../workspace/kept-counts';
import type { TestRuns } from '../workspace/test-runs';
import { packagesIn } from './packages';

/** A runner reads these before any test, so breaking one would fail it whatever the tests load. */
const RUNNERS_OWN =
  /(?:^|\/)(?:scripts?|tools?|\.[^/]+)\/|(?:^|[./])(?:config|setup|build|rc)\.\w+$|\.(?:sh|bash|ps1)$/;
const UNLOADABLE = { mode: '100644', bytes: Buffer.from(')]} this file was made unloadable on purpose\n') };

export const UNTRUSTED =
  'in a workspace the tests pass even when the code cannot be loaded, so they test an earlier build or an installed copy. Make the test command build what it tests';

/**
 * Whether the tests load the checkout's own code, and not the project's, an installed copy or an earlier build.
 * With the code of the changed packages made unloadable there, they must fail.
 */
export async function testsLoadTheCheckout(runs: TestRuns, changed: string[]): Promise<boolean> {
  if (runs.isVouchedFor) return true;
  const { checkout, tree } = runs.scratch;
  const { paths, packageOf } = await packagesIn(checkout, tree);
  const folders = [...new Set(changed.map(packageOf))].sort();
  const shown = knownFile(runs.execution.store, runs.scratch, ['trusted', folders, runs.commands]);
  if (existsSync(shown)) return true;

  const isCode = (path: string) =>
    sideOf(path) === 'code' && (changed.includes(path) || (isSource(path) && !RUNNERS_OWN.test(path)));
  const broken: Files = new Map(
    paths.filter((path) => isUnder(folders, path) && isCode(path)).map((path) => [path, UNLOADABLE]),
  );
  const { gate } = await runs.on(
    await treeWith(checkout, tree, broken),
    'trust',
    "do the tests load the workspace's code?",
  );
  if (gate.result === 'failed') writeJson(shown, true);
  return gate.result === 'failed';
}
