// A fix inside an installed package passes the gates here, and is gone with the next install.

import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { entriesOf, namesIn } from '../files/json';
import { pathInside, realPath } from '../files/paths';
import { isLockfile } from '../model/file-kinds';
import { sitePackagesOf } from '../workspace/dependencies';
import { dependenciesAmong, ignoredIn } from '../workspace/ignored';

const CODE = /\.(?:[cm]?js|py|rb|php|go|exs?)$/;
const MADE = /^(?:\.|__pycache__$)/;
/** After one of these or a lockfile has changed, an installer may have rewritten anything. */
const PINS = /(?:^|\/)(?:patches\/|[^/]*requirements[^/]*\.txt$)/i;

/** The code that was edited since a time, in packages that were installed before it. */
export async function editedDependencies(root: string, since: string, changed: string[]): Promise<string[]> {
  if (changed.some((path) => PINS.test(path) || isLockfile(path))) return [];
  return (await packagesOf(root))
    .flatMap((folder) => editedIn(folder, Date.parse(since)))
    .flatMap((file) => pathInside(root, file) ?? []);
}

async function packagesOf(root: string): Promise<string[]> {
  const folders = dependenciesAmong(root, await ignoredIn(root));
  return folders.flatMap((path) => packagesIn(join(root, path)));
}

function packagesIn(folder: string): string[] {
  const python = sitePackagesOf(folder).filter((each) => namesIn(each).length > 0);
  const within = (parent: string): string[] =>
    namesIn(parent)
      .filter((name) => !MADE.test(name))
      .flatMap((name) => (name.startsWith('@') ? within(join(parent, name)) : realPath(join(parent, name))));
  // A link that leads out of the folder is the project's own code.
  return (python.length > 0 ? python : [folder]).flatMap(within).filter((each) => pathInside(folder, each));
}

function editedIn(folder: string, since: number): string[] {
  const made = lstatSync(folder, { throwIfNoEntry: false });
  if (!made?.isDirectory()) return [];
  let wasThere = made.birthtimeMs > 0 && made.birthtimeMs < since;
  const edited: string[] = [];
  const folders = [folder];
  for (const each of folders) {
    for (const entry of entriesOf(each)) {
      const path = join(each, entry.name);
      if (entry.isDirectory() && !MADE.test(entry.name)) folders.push(path);
      if (!entry.isFile() || !CODE.test(entry.name)) continue;
      if ((lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) > since) edited.push(path);
      else wasThere = true;
    }
  }
  return wasThere ? edited : [];
}
