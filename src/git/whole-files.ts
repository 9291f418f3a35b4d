import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { decodeText } from '../files/decode';
import { pathInside } from '../files/paths';
import { readBytes } from '../files/read';
import { CockpitError } from '../model/errors';
import type { LeftOut, LineRange, ReviewedFile, Subject, Target } from '../model/subject';
import { someOf } from '../model/text';
import { type DiskEntry, digest, diskAt, hasLostName } from './disk';
import {
  asGenerated,
  foldCrowds,
  isBinary,
  leaveOut,
  MAX_REVIEWED_BYTES,
  nothingToReview,
  REASONS,
  REVIEW_BUDGET,
  withinBudget,
} from './left-out';
import { lineCount } from './patch';
import { projectFiles } from './project-files';
import type { WorkingTree } from './repository';
import { frozenCopy, save } from './run-folder';
import { noSuchPath, requireInside, scopeOf } from './scope';

/** Freezes files as they are on disk. A folder stands for the files in it. */
export async function freezeFiles(
  tree: WorkingTree,
  target: Extract<Target, { kind: 'files' }>,
  folder: string,
): Promise<Subject> {
  const { root } = tree;
  const disk = diskAt(root);
  const scope = scopeOf(
    root,
    target.paths.map((path) => realProjectPath(root, path)),
  );
  const isFolder = (path: string) => path === '' || disk(path).kind === 'folder';
  if (scope.paths.length === 0) throw new CockpitError('usage', 'No file is named. Name the files to review.');
  if (target.lines && (scope.paths.length > 1 || scope.paths.some(isFolder))) {
    throw new CockpitError('usage', 'A line range applies to a single file. Name one file, or leave the range out.');
  }
  const paths = new Set<string>();
  for (const named of scope.paths) {
    for (const path of isFolder(named) ? await projectFiles(tree, named) : [named]) paths.add(path);
  }

  const leftOut: LeftOut[] = [];
  const found: { path: string; size: number }[] = [];
  for (const path of paths) {
    const entry = disk(path);
    const reason = obstacle(root, path, entry);
    const generated = asGenerated(entry.kind === 'folder' ? `${path}/` : path, scope);
    const excluded = generated ?? (reason && leaveOut(path, reason));
    if (excluded) leftOut.push(excluded);
    else if (entry.kind === 'file') found.push({ path, size: entry.stats.size });
  }
  const { taken, over } = withinBudget(found, REVIEW_BUDGET);
  for (const { path } of over) leftOut.push(leaveOut(path, REASONS.budget));

  const files: ReviewedFile[] = [];
  for (const { path } of taken) {
    const bytes = readBytes(join(root, path), MAX_REVIEWED_BYTES);
    if (!bytes || isBinary(bytes)) {
      leftOut.push(leaveOut(path, bytes ? REASONS.binary : REASONS.unreadable));
      continue;
    }
    const hunks = selection(path, lineCount(decodeText(bytes).text), target.lines);
    const mark = digest(bytes);
    save(frozenCopy(folder, path), bytes);
    files.push({ path, status: 'whole', added: 0, removed: 0, hunks, blob: mark, disk: mark });
  }
  const label = labelOf(scope.paths, target.lines && files[0]?.hunks[0]);
  if (files.every(({ hunks }) => hunks.length === 0)) throw nothingToReview(label, foldCrowds(leftOut));
  return { target, label, files, leftOut: foldCrowds(leftOut), coAuthors: [] };
}

/** Where a path leads once links are followed, or undefined when that is nowhere or outside the root. */
export function followInside(root: string, path: string): string | undefined {
  try {
    return pathInside(realpathSync.native(root), realpathSync.native(join(root, path)));
  } catch {
    return undefined;
  }
}

function realProjectPath(root: string, named: string): string {
  const path = requireInside(root, named);
  const real = followInside(root, path);
  if (real !== undefined) return real;
  if (!existsSync(join(root, path))) throw noSuchPath(root, named);
  throw new CockpitError('usage', `${named} is a link that leads outside ${root}. Name a file in the project.`);
}

function obstacle(root: string, path: string, entry: DiskEntry): string | undefined {
  switch (entry.kind) {
    case 'file':
      return entry.stats.size > MAX_REVIEWED_BYTES ? REASONS.large : undefined;
    case 'link':
      return REASONS.link;
    case 'folder':
      return existsSync(join(root, path, '.git')) ? REASONS.nested : REASONS.unreadable;
    case 'unreadable':
      return REASONS.unreadable;
    case 'absent':
      return hasLostName(path, entry) ? REASONS.name : undefined;
  }
}

function selection(path: string, count: number, lines?: LineRange): LineRange[] {
  if (!lines) return count > 0 ? [{ start: 1, end: count }] : [];
  const { start, end } = lines;
  if (Number.isInteger(start) && Number.isInteger(end) && start >= 1 && start <= Math.min(end, count)) {
    return [{ start, end: Math.min(end, count) }];
  }
  throw new CockpitError('usage', `${path} has no lines ${start}-${end}. Choose a range within 1-${count}.`);
}

function labelOf(paths: string[], lines?: LineRange): string {
  if (lines) return `${paths[0]}:${lines.start}-${lines.end}`;
  return someOf(
    paths.map((path) => path || 'the whole project'),
    3,
  );
}
