// Pictures of an app's pages, before a change and after it.

import { digest } from '../../git/disk';
import { save } from '../../git/run-folder';
import { CockpitError, messageOf } from '../../model/errors';
import type { Screen } from '../../model/screen';
import { oneLine, someOf } from '../../model/text';
import type { Execution } from '../agent/execution';
import type { Scratch } from '../workspace/scratch';
import { withApp } from './app';
import type { Camera, Shot } from './browser';
import { withCamera } from './browser';

export interface Sitter {
  scratch: Scratch;
  /** The tree without the change. */
  before: string;
  command: string;
  pages: string[];
}

export interface Pictures {
  screens: Screen[];
  notes: string[];
}

export async function takePictures(
  execution: Execution,
  id: string,
  program: string,
  sitter: Sitter,
): Promise<Pictures> {
  const { scratch, pages } = sitter;
  const { network } = scratch.workspace.site;
  return withCamera(execution, { program, network }, async (camera) => {
    const notes: string[] = [];
    const after = await shotsOn(execution, id, scratch.tree, sitter, camera, notes);
    // The app may not have existed before.
    const before = await shotsOn(execution, id, sitter.before, sitter, camera, []).catch(() => new Map<string, Shot>());
    const screens = pages.flatMap((page, at): Screen | [] => {
      const [old, now] = [before.get(page), after.get(page)];
      if (!now) return [];
      const keep = (side: string, { picture }: Shot) => {
        const file = execution.store.path(id, 'screens', `${at + 1}-${side}-${digest(Buffer.from(picture), 8)}.png`);
        save(file, Buffer.from(picture));
        return file;
      };
      const errors = now.errors.filter((error) => !old?.errors.includes(error));
      // An old error counts here too: the page then fails for want of that script, and its picture misleads.
      const uncaught = now.lacksScripts ? now.errors.filter((error) => error.startsWith('Uncaught')) : [];
      if (uncaught.length > 0)
        notes.push(
          `${page} needs a script from the network, which it does not have here. That may explain: ${someOf(uncaught, 2)}`,
        );
      if (now.status === 404) notes.push(`The app answers ${page} with 404`);
      const image = keep('after', now);
      const isSame = old && Buffer.compare(old.picture, now.picture) === 0;
      return {
        page,
        image,
        before: !old || old.status === 404 ? undefined : isSame ? image : keep('before', old),
        errors: errors.filter((error) => !uncaught.includes(error)),
      };
    });
    return { screens, notes };
  });
}

async function shotsOn(
  execution: Execution,
  id: string,
  tree: string,
  sitter: Sitter,
  camera: Camera,
  notes: string[],
) {
  const { scratch, command, pages } = sitter;
  const broken = await scratch.install(tree);
  if (broken) throw new CockpitError('refused', `The app did not start: ${broken.detail}`);
  return withApp(execution, id, { workspace: scratch.workspace, command }, async ({ url }) => {
    const shots = new Map<string, Shot>();
    for (const page of pages) {
      try {
        const first = await camera(url + page);
        // A development server may fail a first request while it is still building.
        shots.set(page, first.errors.length > 0 ? await camera(url + page) : first);
      } catch (error) {
        notes.push(`No picture of ${page} was taken: ${oneLine(messageOf(error), 200)}`);
      }
    }
    return shots;
  });
}
