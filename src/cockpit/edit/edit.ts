import { lstatSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Encoding, encodeText, requireEncodable } from '../../files/decode';
import { pathInside, realPath } from '../../files/paths';
import { readText } from '../../files/read';
import { writeAtomic } from '../../files/write';
import { CockpitError } from '../../model/errors';
import { conflictIn } from '../read/files';
import { markedForPrettier } from './prettier-marks';

/** Changes to files, as data that a front end shows before `applyEdit` writes it. */
export interface Edit {
  title: string;
  root: string;
  files: FileEdit[];
}

export interface FileEdit {
  /** Relative to `root`. */
  file: string;
  /** Absent for a new file. */
  before?: string | undefined;
  after: string;
  encoding: Encoding;
  mode?: number | undefined;
  /** The file is deleted, and `after` is empty. */
  removed?: boolean | undefined;
}

/** Writes every file or none. A file that has changed since the edit was made is a `conflict`. */
export function applyEdit(edit: Edit): void {
  requireUnchanged(edit);
  const written: FileEdit[] = [];
  try {
    for (const change of edit.files) {
      if (change.removed) rmSync(join(edit.root, change.file));
      else writeAtomic(join(edit.root, change.file), bytesOf(change, change.after), change.mode);
      written.push(change);
    }
  } catch (error) {
    revertEdit({ ...edit, files: written });
    throw error;
  }
}

export function requireUnchanged({ root, files }: Edit): void {
  for (const change of files) {
    if (realFile(root, change.file) === change.file && holds(root, change, change.before)) continue;
    throw changedSincePreview(change.file);
  }
}

export function changedSincePreview(what: string): CockpitError {
  return new CockpitError('conflict', `${what} has changed since the preview, so nothing was written. Try again.`);
}

/** Puts back the files that still hold what the edit wrote. */
export function revertEdit({ root, files }: Edit): void {
  for (const change of files.filter((each) => holds(root, each, each.removed ? undefined : each.after)).reverse()) {
    const path = join(root, change.file);
    if (change.before !== undefined) writeAtomic(path, bytesOf(change, change.before));
    else removeWithEmptyFolders(root, path);
  }
}

/** Whether a file has this content; undefined stands for no file. */
export function holds(root: string, change: FileEdit, text: string | undefined): boolean {
  const current = readText(join(root, change.file));
  return current && text !== undefined
    ? encodeText(current).equals(bytesOf(change, text))
    : !current && text === undefined;
}

/** The change that `rewrite` makes to a file, as a list that is empty when it makes none. */
export function changeFile(root: string, file: string, rewrite: (text: string) => string): FileEdit[] {
  const opened = openFile(root, file);
  requireNoConflict(opened.after, file);
  const after = markedForPrettier(
    root,
    opened.file,
    opened.before,
    naming(file, () => rewrite(opened.after)),
  );
  requireEncodable({ text: after, encoding: opened.encoding }, file);
  return after === opened.before ? [] : [{ ...opened, after }];
}

/** A file as it is now, as a change that changes nothing yet. */
export function openFile(root: string, file: string): FileEdit {
  const real = realFile(root, file);
  const current = readText(join(root, real));
  return { file: real, before: current?.text, after: current?.text ?? '', encoding: current?.encoding ?? 'utf8' };
}

export function requireNoConflict(text: string, file: string): void {
  const conflict = conflictIn(text, file);
  if (conflict) throw new CockpitError('conflict', `${file}:${conflict.line}: ${conflict.message} ${conflict.fix}`);
}

export function naming(file: string, rewrite: () => string): string {
  try {
    return rewrite();
  } catch (error) {
    if (!(error instanceof CockpitError) || error.code !== 'refused') throw error;
    throw new CockpitError(error.code, `${file}: ${error.message}`, { cause: error });
  }
}

export function createFile(root: string, file: string, text: string): FileEdit {
  if (!isTaken(root, file))
    return { file: realFile(root, file), after: markedForPrettier(root, file, undefined, text), encoding: 'utf8' };
  throw new CockpitError('refused', `${file} already exists, and is left as it is. Choose another name.`);
}

export function isTaken(root: string, file: string): boolean {
  try {
    return lstatSync(join(root, file), { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}

/** A unified diff of every file. */
export async function editDiff({ files }: Edit): Promise<string> {
  const { createTwoFilesPatch } = await import('diff');
  const patchOf = ({ file, before, after, removed }: FileEdit) =>
    createTwoFilesPatch(
      before === undefined ? '/dev/null' : `a/${file}`,
      removed ? '/dev/null' : `b/${file}`,
      before ?? '',
      after,
    );
  return files.map((change) => patchOf(change).replace(/^=+\n/, '')).join('');
}

/** Where a write would land. Links are followed inside the project, and refused when they lead out of it. */
function realFile(root: string, file: string): string {
  const inside = pathInside(realPath(root), realPath(join(root, file)));
  if (inside) return inside;
  throw new CockpitError(
    'refused',
    `${file} leads outside ${root}, so nothing was written. Replace the link with a real file or folder.`,
  );
}

function bytesOf({ encoding }: FileEdit, text: string): Buffer {
  return encodeText({ text, encoding });
}

function removeWithEmptyFolders(root: string, path: string): void {
  rmSync(path);
  try {
    for (let folder = dirname(path); pathInside(root, folder); folder = dirname(folder)) rmdirSync(folder);
  } catch {
    // The first folder that holds something else stays, with those above it.
  }
}
