// The packages of a tree: each folder that has a manifest.

import { posix } from 'node:path';
import { readTree } from '../../git/listings';
import type { GitPlace } from '../../git/objects';

const MANIFEST = /^(?:package\.json|pyproject\.toml|setup\.py|Cargo\.toml|go\.mod|Gemfile|composer\.json|pom\.xml)$/;

/** The folder of the nearest package that holds a path. The project's own is ''. */
export type PackageOf = (path: string) => string;

export async function packagesIn(checkout: GitPlace, tree: string): Promise<{ paths: string[]; packageOf: PackageOf }> {
  const paths = (await readTree(checkout.cwd, tree, checkout.env)).map(({ path }) => path);
  const packages = new Set(paths.filter((path) => MANIFEST.test(posix.basename(path))).map(posix.dirname));
  const packageOf: PackageOf = (path) => {
    const folder = posix.dirname(path);
    return folder === '.' ? '' : packages.has(folder) ? folder : packageOf(folder);
  };
  return { paths, packageOf };
}
