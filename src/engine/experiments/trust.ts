import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { writeJson } from '../../files/json';
import { isUnder } from '../../files/paths';
import { readTree } from '../../git/listings';
import { type Files, treeWith } from '../../git/tree-files';
import { isSource, sideOf } from '../../model/file-kinds';
import { knownFile } from '../workspace/kept-counts';
import type { TestRuns } from '../workspace/test-runs';

const MANIFEST = /^(?:package\.json|pyproject\.toml|setup\.py|Cargo\.toml|go\.mod|Gemfile|composer\.json|pom\.xml)$/;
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
  const paths = (await readTree(checkout.cwd, tree, checkout.env)).map(({ path }) => path);
  const packages = new Set(paths.filter((path) => MANIFEST.test(posix.basename(path))).map(posix.dirname));
  const packageOf = (path: string): string => {
    const folder = posix.dirname(path);
    return folder === '.' ? '' : packages.has(folder) ? folder : packageOf(folder);
  };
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
