// A frozen change in a checkout of its own, with the project's dependencies at hand.

import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn, writeJson } from '../../files/json';
import { digest } from '../../git/disk';
import { headOf } from '../../git/repository';
import { openCheckout, resetTo, type ScratchCheckout } from '../../git/scratch/checkout';
import { type Untracked, untrackedOf } from '../../git/scratch/ignored';
import { treeOnDisk } from '../../git/scratch/on-disk';
import { isRunning } from '../../history/recover';
import { SCRATCH, scratchLock, USED_BY } from '../../history/scratch-folders';
import type { RunRecord } from '../../model/record';
import type { Subject } from '../../model/subject';
import { frozenFolder } from '../../runs/frozen-folder';
import { takeLock } from '../../runs/lock';
import type { Project } from '../../runs/project';
import type { Room } from '../../sandbox/room';
import { copyUntracked } from './copy';

export interface Scratch {
  checkout: ScratchCheckout;
  room: Room;
  /** The frozen change's new side. */
  tree: string;
  /** What is in it beside the tree and the dependencies. */
  copied: string[];
  hasBuilds: boolean;
  /** Makes the checkout a fresh copy of a tree. `withheld` are ignored files that it must not be given. */
  show(tree: string, withheld?: (path: string) => unknown): Promise<void>;
}

export interface Frozen {
  subject: Subject;
  folder: string;
}

export interface Surroundings {
  network?: boolean;
  /** The room of a checkout that is itself not the project. */
  room?: Room;
  /** Nothing will run, so it needs no more than the tree. */
  bare?: boolean;
  /** An agent session that is to go on in the checkout that it began in. */
  resumes?: string;
}

/** Cargo tells by itself what is out of date, and starting afresh would take minutes. */
const KEPT_BUILDS = ['target/'];
const NOTHING: Untracked = { borrowed: [], copied: [], hasBuilds: false };

/** The first scratch checkout that no other run is using. It is this run's until the run ends. */
export async function openScratch(
  project: Project,
  run: string,
  { subject, folder: frozen }: Frozen,
  { network, room: outer, bare, resumes }: Surroundings = {},
): Promise<Scratch> {
  const { root } = project;
  const { tree } = subject;
  if (!tree) throw new Error('A scratch checkout needs a tree');
  const folder = await takeFolder(project, run, resumes);
  const [checkout, untracked, head] = await Promise.all([
    openCheckout(root, folder, tree, frozen),
    bare ? NOTHING : untrackedOf(root),
    tipOf(subject) ?? headOf(root).then(({ commit }) => commit),
  ]);
  const room: Room = {
    checkout: checkout.cwd,
    project: outer?.project ?? root,
    lender: outer?.borrowed.length ? outer.project : root,
    borrowed: [...new Set([...untracked.borrowed, ...(outer?.borrowed ?? [])])],
    own: folder,
    network: outer ? outer.network : network,
  };
  const copied = bare ? [] : [...untracked.copied, ...leftOnDisk(subject)];
  return {
    checkout,
    room,
    tree,
    copied,
    hasBuilds: untracked.hasBuilds,
    async show(shown, withheld) {
      await resetTo(checkout, shown, KEPT_BUILDS, head).catch(() => {
        // It is only a copy, so one that git cannot read is made again.
        rmSync(join(checkout.gitFolder, 'index'), { force: true });
        return resetTo(checkout, shown, [], head);
      });
      copyUntracked(root, checkout.cwd, copied, withheld);
    },
  };
}

/** What a review looked at. Whole files were frozen with no tree, so for them it is the working tree, kept in `run`'s folder. */
export async function reviewedSource(project: Project, review: RunRecord, run: string): Promise<Frozen> {
  const { subject, frozenIn = review.id } = review;
  if (!subject) throw new Error('A review needs a subject');
  if (subject.tree) return { subject, folder: frozenFolder(project, frozenIn) };
  const folder = project.store.path(run, 'on-disk');
  const { tree, leftOut } = await treeOnDisk(project.root, folder);
  return { subject: { ...subject, target: { kind: 'uncommitted' }, tree, leftOut }, folder };
}

export function isOfCommits({ target }: Subject): boolean {
  return ['branch', 'commit', 'range'].includes(target.kind);
}

export function tipOf(subject: Subject): string | undefined {
  return isOfCommits(subject) ? subject.range?.split('..')[1] : undefined;
}

/** New files that a review leaves out, such as a lockfile, and that the tests may need. */
function leftOnDisk({ target, leftOut }: Subject): string[] {
  return target.kind === 'uncommitted' || target.kind === 'since' ? leftOut.map(({ path }) => path) : [];
}

const sessionFile = (folder: string, sessionId: string) => join(folder, 'agent-sessions', digest(sessionId));

export function noteAgentSession({ room }: Scratch, sessionId: string): void {
  writeJson(sessionFile(room.own, sessionId), true);
}

async function takeFolder(project: Project, run: string, resumes?: string): Promise<string> {
  const { store } = project;
  const folderOf = (name: string) => store.shared(SCRATCH, name);
  const known = namesIn(store.shared(SCRATCH)).filter(
    (name) => resumes && existsSync(sessionFile(folderOf(name), resumes)),
  );
  for (let number = 1; ; ) {
    const name = known.pop() ?? String(number++);
    if ((await takeLock(store, scratchLock(name), run, (holder) => isRunning(project, holder))) !== run) continue;
    writeJson(join(folderOf(name), USED_BY), run);
    return folderOf(name);
  }
}
