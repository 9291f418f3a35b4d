import { join, posix } from 'node:path';
import { isTest } from '../model/file-kinds';
import { stateFolders } from './base/names';
import { cockpitIn } from './find';
import { diskSource } from './read/source';
import { readState } from './read/state';

/** The cockpit, prompt and log folders of the projects inside this one that hold any of `files`. A test's fixture is none. */
export async function nestedBookkeeping(root: string, files: string[]): Promise<string[]> {
  const parents = new Set(files.map((file) => posix.dirname(file)));
  for (const parent of parents) parents.add(posix.dirname(parent));
  parents.delete('.');
  const folders: string[] = [];
  for (const project of parents) {
    const location = isTest(`${project}/state.json`) ? undefined : cockpitIn(join(root, project));
    if (!location) continue;
    const reading = { root: location.root, source: diskSource(location.root), problems: [], missing: [] };
    const state = await readState(reading, location.folder);
    folders.push(...stateFolders({ ...location, state }).map((folder) => `${project}/${folder}`));
  }
  return folders;
}
