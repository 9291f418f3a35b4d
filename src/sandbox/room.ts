import { join } from 'node:path';
import * as v from 'valibot';
import { pathInside } from '../files/paths';
import type { Env } from '../model/agent';
import type { Infer } from '../model/schema';
import { optionalFlag, optionalText, text, texts } from '../model/schema';

/** A second checkout of a project, and all that a command in it may touch. */
export const ROOM = v.object({
  checkout: text,
  /** The folder that it stands in for. */
  project: text,
  /** The project's dependency folders, relative to it, that the checkout uses in place of its own. */
  borrowed: texts,
  /** The folder that holds them, where that is not the project. */
  lender: optionalText,
  /** A folder outside both, for the room's caches and other files. */
  own: text,
  /** Further folders that a command may write in. */
  writable: v.optional(texts),
  /** The host's network, and not a loopback of its own. */
  network: optionalFlag,
});
export type Room = Infer<typeof ROOM>;

export interface Command {
  command: string;
  args: string[];
  /** `command` is a shell line. */
  shell?: boolean;
  cwd: string;
  env: Env;
}

export function cacheFolder({ own }: Room): string {
  return join(own, 'caches');
}

/** Where a folder of the project or of the checkout lies, relative to either. */
export function folderInRoom({ checkout, project }: Room, folder: string): string {
  return pathInside(checkout, folder) ?? pathInside(project, folder) ?? '';
}

/** What to do about a command that failed with this output, if it tried to write outside its room. */
export function adviceOnWrites(output: string): string | undefined {
  return /EROFS|read-only file system/i.test(output)
    ? 'The tests write outside the project, which is not allowed there: have them use the temporary folder'
    : undefined;
}
