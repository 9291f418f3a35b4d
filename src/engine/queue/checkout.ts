// A checkout of our own: making it, and making it fit to work in.

import { cpSync, existsSync, lstatSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isDirect } from '../../files/paths';
import { diskAt } from '../../git/disk';
import { git, splitNul } from '../../git/git';
import { gitFolderOf } from '../../git/git-folder';
import { readFlagged } from '../../git/listings';
import { unflag } from '../../git/objects';
import { withoutSlash } from '../../git/scope';
import { addWorktree, adoptWorktree, moveWorktree, reattach, removeWorktrees } from '../../git/worktrees';
import { checkoutsOf } from '../../history/queues';
import type { GateResult } from '../../model/record';
import { failingLines } from '../../runs/gate-output';
import { linkDependencies, relinkDependencies } from '../../sandbox/dependencies';
import type { Room } from '../../sandbox/room';
import type { Execution } from '../agent/execution';
import { runCommand } from '../agent/shell-command';
import type { Site } from '../plan/site';
import { oneAtATime } from './one-at-a-time';

const LINES_SHOWN = 16;
const changingWorktrees = oneAtATime();

/**
 * The room of a job's checkout of this name. The checkout has the project's name, which some tools go by. One that
 * was `made` before keeps its own, since the project may have been renamed.
 */
export function roomNamed({ root, store, id }: Execution, site: Site, name: string, made = root): Room {
  const folder = join(checkoutsOf(store, id), name);
  const { borrowed, network } = site;
  return { checkout: join(folder, basename(made)), own: join(folder, '.room'), project: root, borrowed, network };
}

/** Makes the room's checkout at a commit. A `spare` is one that is done with: taking it over spares most of the writing. */
export async function makeCheckout(room: Room, commit: string, spare?: Room): Promise<void> {
  const { project, checkout } = room;
  await changingWorktrees(async () => {
    removeWorktrees(project, dirname(checkout));
    if (!spare || !reattach(project, spare.checkout)) return addWorktree(project, checkout, commit);
    await moveWorktree(project, spare.checkout, checkout);
    if (existsSync(spare.own)) renameSync(spare.own, room.own);
    removeWorktrees(project, dirname(spare.checkout));
  });
  await resetCheckout(room, commit);
}

/** Whether the room's checkout is still there. If so, git can be run in it, whatever has happened since its last use. */
export async function reopenCheckout(room: Room, base: string): Promise<boolean> {
  const { project, checkout } = room;
  if (!existsSync(checkout)) return false;
  if (!reattach(project, checkout)) await changingWorktrees(() => adoptWorktree(project, checkout, base));
  relinkDependencies(room);
  for (const name of ['index.lock', 'HEAD.lock']) rmSync(join(gitFolderOf(checkout), name), { force: true });
  return true;
}

/** Leaves nothing in the checkout but the commit's files. */
export async function resetCheckout({ checkout }: Room, commit: string): Promise<void> {
  // A writer may have put it on a branch, which the reset would then move.
  await git(checkout, ['update-ref', '--no-deref', 'HEAD', commit]);
  await git(checkout, ['reset', '--quiet', '--hard', '--no-recurse-submodules']);
  await git(checkout, ['clean', '--quiet', '-ffdx']);
}

/** A file that is flagged as unchanged would be in no review and no commit. Those of a sparse checkout are not on disk. */
export async function clearFlags({ checkout }: Room): Promise<void> {
  const disk = diskAt(checkout);
  const paths = (await readFlagged(checkout)).flatMap(({ path }) => (disk(path).kind === 'absent' ? [] : path));
  await unflag({ cwd: checkout, env: {} }, paths);
}

/** Gives a checkout the ignored files and the dependencies that it needs. */
export function furnish(room: Room, { included }: Site): void {
  for (const path of included) {
    const [from, to] = [join(room.project, path), join(room.checkout, path)];
    const isFree = isDirect(room.checkout, path) && !lstatSync(to, { throwIfNoEntry: false });
    if (isFree && existsSync(from)) cpSync(from, to, { recursive: true, dereference: true });
  }
  linkDependencies(room);
}

/** Sets up a checkout whose files are all staged. An installer's changes to a lockfile are no part of any slice. */
export async function setUp(execution: Execution, id: string, room: Room, site: Site): Promise<GateResult | undefined> {
  const result = await runSetup(execution, id, room, site);
  if (result) await git(room.checkout, ['checkout-index', '--all', '--force', '-u']);
  return result;
}

/** Runs the set-up command, as a part of run `id`. It has the network, since it is there to install. */
export async function runSetup(
  execution: Execution,
  id: string,
  room: Room,
  site: Site,
): Promise<GateResult | undefined> {
  if (!site.setup) return undefined;
  execution.log.step(id, `Set-up: ${site.setup}`);
  const result = await runCommand(execution, id, {
    line: site.setup,
    cwd: join(room.checkout, site.folder),
    timeoutSeconds: site.timeoutSeconds,
    logName: 'setup.log',
    room: { ...room, network: true },
  });
  reattach(room.project, room.checkout);
  return { ...result, output: failingLines(result, LINES_SHOWN) };
}

/** What git neither tracks nor ignores. A folder stands for all that is in it. */
export async function untrackedIn({ checkout }: Room): Promise<string[]> {
  const listed = await git(checkout, [
    'ls-files',
    '-z',
    '-o',
    '--exclude-standard',
    '--directory',
    '--no-empty-directory',
  ]);
  return splitNul(listed).map(withoutSlash);
}
