import { cpSync, existsSync, realpathSync, rmSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { makePrivateFolder, storageError } from '../../files/write';
import { CockpitError, codeOf } from '../../model/errors';
import type { Subject } from '../../model/subject';
import { count, oneLine, someOf } from '../../model/text';
import { type Runner, spawnRunner } from '../../runs/runner-process';
import type { Draft, Plan } from '../plan';
import type { Project } from '../project';
import { type Context, requireFreeToLaunch, sandboxed } from './context';

/** Reserves a run's folder for `fill` to prepare the job in, and removes it again if that fails or is cancelled. */
export async function draftJob<Kind extends Plan>(
  context: Context,
  fill: (id: string) => Promise<Omit<Draft<Kind>, 'id'>>,
  parent?: string,
): Promise<Draft<Kind>> {
  requireFreeToLaunch(context.env);
  const id = reserve(context, parent);
  let runner: Runner | undefined;
  try {
    // With no question to wait for, the runner can boot while git freezes the change.
    if (!context.ask.interactive && !context.dryRun) runner = await spawnRunner(context, id);
    return { id, runner, ...(await fill(id)) };
  } catch (error) {
    discardDraft(context, { id, runner });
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

export function discardDraft({ store }: Project, { id, runner }: Pick<Draft, 'id' | 'runner'>): void {
  runner?.dismiss();
  rmSync(store.path(id), { recursive: true, force: true });
}

/** Where a run keeps what its agents are given: the diff, the frozen files and any images. */
export function frozenFolder({ store }: Pick<Project, 'store'>, id: string): string {
  return store.path(id, 'frozen');
}

/** Copies a file or folder of a run, if it has one. */
export function copyInto(source: string, copy: string): void {
  try {
    if (existsSync(source)) cpSync(source, copy, { recursive: true });
  } catch (error) {
    throw storageError(copy, error);
  }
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

/** The verdict's first line: what was asked, and of how much code. */
export function askedLine(verb: string, subject: Subject, question?: string): string {
  const { files, label, target } = subject;
  const asked = oneLine(question ?? '', 160);
  if (target.kind === 'question') return asked;
  const total = (side: 'added' | 'removed') => files.reduce((sum, file) => sum + file[side], 0);
  const size =
    count(files.length, 'file') + (target.kind === 'files' ? '' : `, +${total('added')} -${total('removed')}`);
  const narrowed =
    target.kind !== 'files' && target.kind !== 'since' && target.paths?.length ? ` in ${someOf(target.paths, 2)}` : '';
  const what = oneLine(label + narrowed);
  return asked ? `${asked} (${what}: ${size})` : `${verb} ${what} (${size})`;
}
