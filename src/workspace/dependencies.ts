// A workspace's dependencies are a copy of the user's, on which the project's own install has run.

import { existsSync, lstatSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { entriesOf, namesIn } from '../files/json';
import { isDirect, pathInside } from '../files/paths';
import { readText } from '../files/read';
import { removeAll } from '../files/remove';
import { digest } from '../git/disk';
import { isLockfile, isProgramText } from '../model/file-kinds';
import type { GateResult } from '../model/record';
import { installsAnything } from '../model/site';
import { copyAll, type Move } from './copy';
import { untrackedIn } from './files';
import { dependenciesAmong, isDependencyFolder } from './ignored';
import { hasOtherScripts, scriptsOfInstall } from './installs';
import { installMark } from './manifests';
import { restoreRepository } from './repository';
import { type Clone, changeNote, noteOf, ownFolder, type Workspace } from './workspace';

export interface Need {
  /** All that git ignores in the user's checkout. */
  ignored: string[];
  /** Runs a line of an install, confined, in a folder of the checkout. */
  run(line: string, folder: string): Promise<GateResult>;
  /** The tree that is checked out, if the files are just that. */
  tree?: string;
  /** Files that the checkout holds and its index does not. */
  untracked?: string[];
  /** Manifests were edited here, so the lockfiles are brought in line first. */
  relocks?: boolean;
}

/** Tools keep their caches in these, inside the folders of packages. */
const TOOL_CACHE = /^(?:\.(?!bin$|pnpm$|bun$).*|__pycache__)$/;
const HOOK_SCRIPTS = /(?:^|\/)\.husky(?:\/_)?$/;
/** An install replaces whole packages, so a look at their top tells whether there has been one. */
const LEVELS_COMPARED = 2;

/**
 * Installs only if a manifest differs from what is installed, or the install has built something from another tree.
 * Answers with the commands that ran: the last may have failed.
 */
export async function provideDependencies(workspace: Workspace, need: Need): Promise<GateResult[]> {
  const { checkout, project, site } = workspace;
  const { setup, installs = [] } = site;
  const all = dependenciesAmong(project, need.ignored);
  // The user's own set-up starts from nothing, and may not make what the commit hooks need.
  const folders = setup ? all.filter((path) => HOOK_SCRIPTS.test(path)) : all;
  const source = digest(JSON.stringify([setup, installs.map(({ command }) => command), marksOf(workspace, folders)]));
  const mark = installsAnything(site) ? await installMark(checkout, need.untracked) : undefined;
  const { copiedFrom, installedFor, builtFrom, intact } = noteOf(workspace);
  const hasOtherBuild = builtFrom && need.tree && builtFrom !== need.tree;
  const isOutdated = setup && (installedFor !== mark || hasOtherBuild);
  changeNote(workspace, { intact: false });
  if (copiedFrom !== source || isOutdated || (!intact && touchedIn(workspace).length > 0))
    await copyAfresh(workspace, folders, all, source);
  const note = noteOf(workspace);
  if (mark === undefined || (note.installedFor === mark && !hasOtherBuild)) return [];

  const isAsCopied = note.installedFor === undefined && note.copiedFor === mark;
  const due = installs.filter((each) => !(each.lockless && isAsCopied) && existsSync(join(checkout, each.folder)));
  const approved = due.filter((install) => !hasOtherScripts(checkout, install));
  const lines = [
    ...(need.relocks ? approved.flatMap(({ relock }) => (relock ? [[relock, '']] : [])) : []),
    ...(setup ? [] : approved.map(({ command }) => [command, ''])),
    ...(setup && approved.length === due.length ? [[setup, site.folder]] : []),
  ];
  return lines.length > 0 ? install(workspace, need, lines) : [];
}

async function install(workspace: Workspace, need: Need, lines: string[][]): Promise<GateResult[]> {
  const { checkout, site } = workspace;
  const wanted = await installMark(checkout, need.untracked);
  const { copiedFrom, installedFor, builtFrom, kept } = noteOf(workspace);
  // What a kill or a failure leaves is neither the copy nor an install.
  changeNote(workspace, { copiedFrom: undefined });
  // Few builds remove the output of a source that has gone.
  const earlier = builtFrom ? kept.filter((path) => isBuild(checkout, path)) : [];
  for (const path of earlier) removeAll(join(checkout, path));
  const before = new Set(await untrackedIn(workspace));
  const started = Date.now();
  const results: GateResult[] = [];
  for (const [line = '', folder = ''] of lines) {
    results.push(await need.run(line, folder));
    if (results.at(-1)?.result !== 'passed') break;
  }
  const holdsPackages = (path: string) => /(?:^|\/)(?:node_modules|\.venv)$/.test(path);
  const made = (await untrackedIn(workspace)).filter((path) => !before.has(path) || holdsPackages(path));
  const installed = made.filter((path) => !isLockfile(path));
  changeNote(workspace, { kept: [...new Set([...kept, ...installed])], keptSince: Date.now() });
  await restoreRepository(workspace);
  if (results.at(-1)?.result !== 'passed') {
    // The packages were in place already, so it is the build that failed.
    if (installedFor === wanted) changeNote(workspace, { copiedFrom, builtFrom: 'a failed build' });
    return results;
  }
  const mayBuild = site.setup || site.installs?.some((each) => scriptsOfInstall(checkout, each));
  // It may have built over a copy of the user's own build, which the next job is not given.
  const isBuiltOver = (path: string) => isBuild(checkout, path) && isWrittenSince(join(checkout, path), started);
  const hasBuilt =
    mayBuild &&
    (earlier.length > 0 || installed.some((path) => isBuild(checkout, path)) || need.ignored.some(isBuiltOver));
  changeNote(workspace, {
    copiedFrom,
    installedFor: need.relocks ? await installMark(checkout, [...(need.untracked ?? []), ...made]) : wanted,
    builtFrom: hasBuilt ? (need.tree ?? 'uncommitted work') : undefined,
  });
  return results;
}

/** Whether something that an install has made may come from the project's own code. */
function isBuild(checkout: string, path: string): boolean {
  if (!isDirect(checkout, posix.dirname(path))) return false;
  const stats = lstatSync(join(checkout, path), { throwIfNoEntry: false });
  if (stats?.isDirectory()) return !isDependencyFolder(checkout, path);
  return stats !== undefined && isProgramText(path) && !posix.basename(path).startsWith('.');
}

function isWrittenSince(path: string, time: number): boolean {
  const stats = lstatSync(path);
  return stats.isDirectory()
    ? namesIn(path).some((name) => isWrittenSince(join(path, name), time))
    : stats.isFile() && stats.mtimeMs >= time;
}

/** After an install that failed: the packages are there, and only its build of the project's code is missing. */
export function hasPackages(clone: Clone): boolean {
  return noteOf(clone).copiedFrom !== undefined;
}

async function copyAfresh(workspace: Workspace, folders: string[], users: string[], source: string): Promise<void> {
  const { checkout, project } = workspace;
  const { kept } = noteOf(workspace);
  changeNote(workspace, { copiedFrom: undefined, installedFor: undefined, builtFrom: undefined });
  const hasPlace = (path: string) => isDirect(checkout, posix.dirname(path));
  for (const path of [...kept, ...users].filter(hasPlace)) removeAll(join(checkout, path));
  const moves = movesOf(workspace);
  const placed = folders.filter((path) => hasPlace(path) && existsSync(join(checkout, posix.dirname(path))));
  // They hold paths of the original, and every tool fills its own again.
  const skips = (path: string) => /node_modules[\\/]\.(?:cache|vite.*|te?mp)$/.test(path);
  for (const path of placed) await copyAll(join(project, path), join(checkout, path), { moves, skips });
  for (const { from, to } of moves.filter(({ from }) => from !== project)) {
    removeAll(to);
    await copyAll(from, to, { moves });
  }
  const copiedFor = workspace.site.installs?.some(({ lockless }) => lockless) ? await installMark(project) : undefined;
  changeNote(workspace, { copiedFrom: source, copiedFor, kept: placed, keptSince: Date.now() });
  await restoreRepository(workspace);
}

/** The project, and an active Python environment elsewhere that has the project as an editable install. */
export function movesOf(workspace: Workspace): Move[] {
  const { project, checkout, env } = workspace;
  const active = env.VIRTUAL_ENV && pathInside(project, env.VIRTUAL_ENV) === undefined ? [env.VIRTUAL_ENV] : [];
  const loadsProject = (folder: string) =>
    namesIn(folder).some(
      (name) => /\.pth$|^__editable__.*\.py$/.test(name) && readText(join(folder, name))?.text.includes(project),
    );
  return [
    { from: project, to: checkout },
    ...active
      .filter((folder) => sitePackagesOf(folder).some(loadsProject))
      .map((from) => ({ from, to: ownFolder(workspace, 'venv') })),
  ];
}

export function sitePackagesOf(environment: string): string[] {
  const versions = namesIn(join(environment, 'lib')).filter((name) => name.startsWith('python'));
  return ['Lib', ...versions.map((name) => join('lib', name))].map((lib) => join(environment, lib, 'site-packages'));
}

function marksOf(workspace: Workspace, folders: string[]): string[] {
  const marks: string[] = [];
  const look = (path: string, levels: number) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isDirectory()) return void marks.push(`${path} ${stats?.size} ${stats?.mtimeMs}`);
    for (const entry of levels > 0 ? entriesOf(path) : []) {
      if (TOOL_CACHE.test(entry.name) && !entry.isFile()) continue;
      if (entry.isSymbolicLink()) marks.push(join(path, entry.name));
      else look(join(path, entry.name), entry.name.startsWith('@') ? levels : levels - 1);
    }
    marks.push(`${path} ${stats.birthtimeMs}`);
  };
  const outside = movesOf(workspace).flatMap(({ from }) => (from === workspace.project ? [] : from));
  for (const folder of [...folders.map((path) => join(workspace.project, path)), ...outside]) {
    const python = sitePackagesOf(folder).filter((each) => existsSync(each));
    for (const each of python.length > 0 ? python : [folder]) look(each, LEVELS_COMPARED);
  }
  return marks;
}

/** The installed files that someone other than us has made, changed or removed. */
export function touchedIn(clone: Clone): string[] {
  const { checkout } = clone;
  const { kept, keptSince } = noteOf(clone);
  // The clock that dates files is coarser than ours.
  const isNew = (path: string) => {
    const stats = lstatSync(join(checkout, path), { throwIfNoEntry: false });
    return !stats || (!stats.isDirectory() && Math.max(stats.ctimeMs, stats.mtimeMs) > keptSince + 1);
  };
  const folders = kept.filter((path) => isDependencyFolder(checkout, path));
  const touched = kept.filter((path) => (folders.includes(path) || isProgramText(path)) && isNew(path));
  for (const folder of folders) {
    for (const entry of entriesOf(join(checkout, folder))) {
      const path = `${folder}/${entry.name}`;
      if (TOOL_CACHE.test(entry.name) || entry.name === 'install-state.gz') continue;
      if (entry.isDirectory()) folders.push(path);
      else if (isNew(path)) touched.push(path);
    }
  }
  return touched;
}
