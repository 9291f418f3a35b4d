import { realpathSync, rmSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import * as v from 'valibot';
import { PLAN } from '../../engine/plan/stored-plan';
import type { Plan } from '../../engine/plan/walk';
import { makePrivateFolder } from '../../files/write';
import { CockpitError, codeOf } from '../../model/errors';
import { FACTS } from '../../model/record';
import { optionalText, text } from '../../model/schema';
import type { Request } from '../../queue/notes';
import { copyInto, frozenFolder } from '../../runs/frozen-folder';
import type { Project } from '../../runs/project';
import type { OpeningFacts } from '../../runs/store';
import { type Context, requireFreeToLaunch, sandboxed } from './context';

/** Its folder exists, but nothing runs and no reader sees it until it is started. */
export interface PreparedJob {
  id: string;
  plan: Plan;
  facts: OpeningFacts;
  /** Two jobs with the same key are the same request, and the second joins the first's run. */
  sameAs?: string;
  /** What the user would have been asked about, had anyone been there to ask. */
  warning?: string;
  /** It goes on in this queue's run, and not in one of its own. */
  resumes?: Resumption;
}

export interface Resumption {
  id: string;
  /** How many times that queue had been started when this was prepared. */
  sittings: number;
  /** For a queue that may be running. */
  request?: Request;
}

/** A job that is put aside while the user edits its brief. */
export const PREPARED_JOB: v.GenericSchema<unknown, PreparedJob> = v.object({
  id: text,
  plan: PLAN,
  facts: v.required(FACTS, ['role', 'asked']),
  sameAs: optionalText,
});

/** Reserves a run's folder for `fill` to prepare the job in, and removes it again if that fails or is cancelled. */
export async function prepareJob(
  context: Context,
  fill: (id: string) => Promise<Omit<PreparedJob, 'id'>>,
  parent?: string,
): Promise<PreparedJob> {
  requireFreeToLaunch(context.env);
  const id = reserve(context, parent);
  try {
    return { id, ...(await fill(id)) };
  } catch (error) {
    discardJob(context, id);
    throw error;
  }
}

function reserve({ store, caller }: Context, parent?: string): string {
  try {
    return store.reserve(parent);
  } catch (error) {
    // Making several folders at once on a read-only file system reports ENOENT.
    const refused =
      error instanceof CockpitError && ['EROFS', 'EPERM', 'EACCES', 'ENOENT'].includes(codeOf(error.cause) ?? '');
    throw caller && refused ? sandboxed(`does not let us write our record in ${store.folder}`) : error;
  }
}

export function discardJob({ store }: Project, id: string): void {
  rmSync(store.path(id), { recursive: true, force: true });
}

/** Copies screenshots in at once, since a CLI may pass over a missing one in silence. Answers with their new names. */
export function freezeImages(context: Context, id: string, images: string[] = []): string[] {
  return images.map((image, at) => {
    const source = resolve(context.cwd, image);
    if (!/\.(png|jpe?g|gif|webp)$/i.test(source) || !statSync(source, { throwIfNoEntry: false })?.isFile()) {
      throw new CockpitError(
        'usage',
        `${image} is not an image file. Give the path of a PNG, JPEG, GIF or WebP screenshot.`,
      );
    }
    const name = `${at + 1}-${basename(source).replace(/[^\w.-]/g, '_')}`;
    copyInto(realpathSync(source), join(makePrivateFolder(join(frozenFolder(context, id), 'images')), name));
    return name;
  });
}
