import * as v from 'valibot';
import type { Infer } from './schema';
import { optionalFlag, optionalText, text, texts } from './schema';

export const NODE_MANAGERS = ['npm', 'pnpm', 'yarn', 'bun'] as const;
const MANAGER_NAMES = [...NODE_MANAGERS, 'uv', 'poetry', 'cargo', 'go'] as const;

/** A package manager's install, for one folder of the project. Its commands run at the top of the working tree. */
export const INSTALL = v.object({
  manager: v.picklist(MANAGER_NAMES),
  command: text,
  folder: text,
  /** Brings the lockfile in line with a manifest that was edited. */
  relock: optionalText,
  /** With no lockfile there is nothing to hold the user's packages to, so it runs only once a manifest has changed. */
  lockless: optionalFlag,
  /** The project's own scripts that it ran when the user approved it. A queue has none here, and guards them itself. */
  scripts: optionalText,
});
export type Install = Infer<typeof INSTALL>;

/** How a workspace is made fit to work in. */
export const SITE = v.object({
  /** Where the set-up command runs, relative to the working tree. */
  folder: text,
  /** The user's own command. It takes the place of the installs, which then only keep the lockfiles in line. */
  setup: optionalText,
  /** Those that the user has approved. */
  installs: v.optional(v.array(INSTALL)),
  /** Its gates and hooks have the host's network. */
  network: optionalFlag,
  timeoutSeconds: v.number(),
  /** The gates that the user wrote or approved. They get a vendor's key only if one of them names it. */
  commands: v.optional(texts),
});
export type Site = Infer<typeof SITE>;

/** The part of it that the project's profile settles. */
export const INSTALLING = v.pick(SITE, ['setup', 'installs']);
export type Installing = Infer<typeof INSTALLING>;

export function installsAnything({ setup, installs = [] }: Installing): boolean {
  return setup !== undefined || installs.length > 0;
}

/** Globs for the files whose paths mislead. */
export const FILE_KINDS = v.object({ tests: texts, code: texts });
export type FileKinds = Infer<typeof FILE_KINDS>;
