import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

let packageRoot: string | undefined;

/** The path of a file that ships with the product, from the sources and from the bundles alike. */
export function shippedPath(...parts: string[]): string {
  if (!packageRoot) {
    let folder = __dirname;
    while (!existsSync(join(folder, 'package.json'))) {
      if (folder === dirname(folder))
        throw new Error(`${__dirname} is not a whole copy of Harness Cockpit. Install it again`);
      folder = dirname(folder);
    }
    packageRoot = folder;
  }
  return join(packageRoot, ...parts);
}

/** A file under templates/ with each `{{name}}` filled in one pass, so a value is never read as a placeholder. */
export function fillTemplate(name: string, values: Record<string, string> = {}): string {
  return readFileSync(shippedPath('templates', name), 'utf8').replace(/\{\{(\w+)\}\}/g, (_, key: string) => {
    const value = values[key];
    if (value === undefined) throw new Error(`Template ${name} needs a value for ${key}`);
    return value;
  });
}
