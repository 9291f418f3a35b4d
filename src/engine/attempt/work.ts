// A slice's work as a commit would hold it, and what a commit would leave behind.

import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { CHECK, failed } from '../../evidence/checks';
import { leftOutOfCommit } from '../../evidence/ignored-files';
import { isUnder } from '../../files/paths';
import { diskAt } from '../../git/disk';
import { git, joinNul, splitNul } from '../../git/git';
import { readFlagged, readStatus, type StatusEntry } from '../../git/listings';
import { unflag } from '../../git/objects';
import { isProgramText } from '../../model/file-kinds';
import type { Check } from '../../model/finding';
import type { FileChange } from '../../model/record';
import { someOf } from '../../model/text';
import { copyAll } from '../../workspace/copy';
import { touchedIn } from '../../workspace/dependencies';
import { fits, ignoredIn } from '../../workspace/ignored';
import { isInstallInput } from '../../workspace/manifests';
import { restoreRepository, setHead } from '../../workspace/repository';
import { type Clone, noteOf, type Workspace } from '../../workspace/workspace';
import { worthNaming } from '../steps/left-out';
import type { Away, StepScope } from '../steps/scope';
import { installer, workspaceIn } from '../workspace/use';
import { installWork } from './packages';

/** What differs from the base. New files that a hook made are no part of the work. */
export async function entriesOfWork({ checkout }: Workspace, changes: FileChange[] = []): Promise<StatusEntry[]> {
  const output = changes.filter(({ byGate, status }) => byGate && status === 'added').map(({ path }) => path);
  // A file that is flagged as unchanged would be in no review and no commit.
  const disk = diskAt(checkout);
  const flagged = (await readFlagged(checkout)).flatMap(({ path }) => (disk(path).kind === 'absent' ? [] : path));
  await unflag({ cwd: checkout, env: {} }, flagged);
  return (await readStatus(checkout)).entries.filter(({ path }) => !isUnder(output, path));
}

/** Makes the index the base with these files as they are on disk. */
export async function stage({ checkout }: Workspace, base: string, files: string[]): Promise<void> {
  await git(checkout, ['read-tree', '--reset', base]);
  await git(checkout, ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { input: joinNul(files) });
}

/** Makes whatever was committed in a workspace uncommitted work again. It comes before any git call on what a writer left. */
export async function backToBase(clone: Clone, base: string): Promise<void> {
  await restoreRepository(clone);
  setHead(clone, base);
  await git(clone.checkout, ['reset', '--quiet']);
}

/** Installs the packages that a turn asks for. `halts`: the gates would not be testing this work. */
export async function settleTurn(
  place: StepScope,
  away: Away,
  allow?: string[],
): Promise<{ checks: Check[]; halts: boolean }> {
  const [workspace, { id }] = [workspaceIn(place), place.run];
  const entries = await entriesOfWork(workspace);
  const changed = entries.map(({ path }) => path);
  // A writer that could run the install itself has written all over the packages.
  const edited = changed.some(isInstallInput) ? [] : touchedIn(workspace).filter(isProgramText);
  const made = await ignoredMadeIn(workspace, (await away.given()).copied, allow);
  const leftOut = [...made, ...(await worthNaming(workspace.checkout, edited, allow))];
  await keepCopies(workspace.checkout, leftOut, place.store.path(id, KEPT_IN));
  const installed = await installWork(
    workspace,
    { ...away, accepted: allow },
    changed,
    installer(place, id, workspace),
  );
  const submodules = entries.flatMap(({ path, nested, untracked }) => (nested && !untracked ? path : []));
  const inSubmodule =
    submodules.length > 0 &&
    failed(
      CHECK.ignoredFiles,
      `the writer changed the submodule ${someOf(submodules)}, and a commit of this project cannot include those changes`,
    );
  const stops = [...installed.filter(({ result }) => result !== 'passed'), ...(inSubmodule ? [inSubmodule] : [])];
  return {
    checks: [
      ...new Set([...installed, ...stops]),
      ...[leftOutOfCommit(leftOut, place.store.path(id, KEPT_IN)) ?? []].flat(),
    ],
    halts: stops.length > 0,
  };
}

/** The folder of a run that holds copies of the files that its commit leaves out. */
export const KEPT_IN = 'ignored';

/** A workspace starts with no ignored files but those that we put there: `ours`, and what was installed. */
export async function ignoredMadeIn(clone: Clone, ours: string[], accepted?: string[]): Promise<string[]> {
  const given = [...noteOf(clone).kept, ...ours];
  const others = (await ignoredIn(clone.checkout)).filter((path) => !isUnder(given, path));
  return (await worthNaming(clone.checkout, others, accepted)).filter((path) => !isUnder(given, path));
}

export async function keepCopies(checkout: string, paths: string[], folder: string): Promise<void> {
  for (const path of paths) {
    const file = join(checkout, path);
    if (!lstatSync(file).isSymbolicLink() && fits(file)) await copyAll(file, join(folder, path), { moves: [] });
  }
}

/** All that the writer's own runs of the gates had, and its commit has not. Git holds no folder without a file in it. */
export async function notInCommit(workspace: Workspace, away: Away, named: string[]): Promise<string[]> {
  const { checkout } = workspace;
  const list = async (...more: string[]) =>
    splitNul(await git(checkout, ['ls-files', '-z', '-o', '--exclude-standard', '--directory', ...more]));
  const [all, filled, ignored] = await Promise.all([list(), list('--no-empty-directory'), ignoredIn(checkout)]);
  const ours = [...noteOf(workspace).kept, ...(await away.given()).copied];
  const holdsAny = (folder: string) => [...named, ...ignored, ...ours].some((path) => `${path}/`.startsWith(folder));
  return [
    ...named,
    ...ignored.filter((path) => !isUnder(ours, path) && !named.some((each) => isUnder([path], each))),
    ...all.filter((path) => !filled.includes(path) && !holdsAny(path)).map((path) => `the empty folder ${path}`),
  ];
}
