// The one kind of second checkout: a real clone, with dependencies of its own.

import { basename, dirname, join } from 'node:path';
import * as v from 'valibot';
import { readStored, writeJson } from '../files/json';
import type { Denial } from '../git/denied';
import type { Env } from '../model/agent';
import type { Infer } from '../model/schema';
import { optionalFlag, optionalText, texts } from '../model/schema';
import type { Site } from '../model/site';

/** A checkout of ours, and the user's that it stands in for. */
export interface Clone {
  /** It has the project's name, which some tools go by. The folder above it holds nothing but this workspace. */
  checkout: string;
  project: string;
}

export interface Workspace extends Clone {
  site: Site;
  env: Env;
  /** What the user's settings deny to the agent whose code runs here. */
  denial?: Denial;
}

const NOTE = v.object({
  /** What its dependencies were copied from, and what they were last installed for. */
  copiedFrom: optionalText,
  installedFor: optionalText,
  /** The manifests that the user had when they were copied. */
  copiedFor: optionalText,
  /** The tree that the install ran on, if it built something from that. */
  builtFrom: optionalText,
  /** The untracked paths that the copy and the install made. They stay when the files are reset. */
  kept: v.optional(texts, []),
  /** When they were last written by us. */
  keptSince: v.optional(v.number(), 0),
  /** Nothing has run here since they were last found untouched. */
  intact: optionalFlag,
});
export type Note = Infer<typeof NOTE>;

/** Where a workspace keeps what is no part of its checkout. */
export function ownFolder({ checkout }: Pick<Clone, 'checkout'>, ...parts: string[]): string {
  return join(dirname(checkout), '.own', ...parts);
}

export function nameOf({ checkout }: Pick<Clone, 'checkout'>): string {
  return basename(dirname(checkout));
}

/** Without a note, the dependencies are made afresh. */
export function noteOf(clone: Clone): Note {
  return readStored(ownFolder(clone, 'note.json'), NOTE) ?? { kept: [], keptSince: 0 };
}

export function changeNote(clone: Clone, change: Partial<Note>): void {
  writeJson(ownFolder(clone, 'note.json'), { ...noteOf(clone), ...change });
}
