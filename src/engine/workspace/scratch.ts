// A frozen change in a workspace, for experiments and proofs.

import { pathInside } from '../../files/paths';
import { carry } from '../../git/carry';
import type { GitPlace } from '../../git/objects';
import { treeOnDisk } from '../../git/on-disk';
import { headOf } from '../../git/repository';
import { runWorkspace } from '../../git/run-folder';
import type { GateResult, RunRecord } from '../../model/record';
import type { Site } from '../../model/site';
import type { Subject } from '../../model/subject';
import { frozenFolder } from '../../runs/frozen-folder';
import type { Project } from '../../runs/project';
import { copyIgnored, resetFiles } from '../../workspace/files';
import { smallAmong } from '../../workspace/ignored';
import type { Workspace } from '../../workspace/workspace';
import type { Execution } from '../agent/execution';
import type { GatePlan } from '../plan/task';
import { type Given, givenTo, installer, lay, leaveWorkspace, takeWorkspace, type Writer } from './use';

export interface Scratch {
  workspace: Workspace;
  checkout: GitPlace;
  /** The change's new side. */
  tree: string;
  /** What is in it beside the tree and the dependencies. */
  copied: string[];
  /** Some of that may have been built from the user's code, and would then be tested in its place. */
  hasBuilds: boolean;
  /** Makes the files those of a tree, and installs what that needs. Answers with the install, if it failed. */
  install(tree: string): Promise<GateResult | undefined>;
  /** The same with the packages as they are, for a tree whose manifests nobody has checked. */
  show(tree: string): Promise<void>;
}

export interface Frozen {
  subject: Subject;
  folder: string;
}

export interface Surroundings {
  site: Site;
  writer?: Writer;
  /** Ignored files of the user's checkout that must not help the tests. */
  withheld?: string[];
}

export function siteOf(root: string, gates: GatePlan, network?: boolean): Site {
  const { install, cwd, timeoutSeconds, commands } = gates;
  return { ...install, folder: pathInside(root, cwd) ?? '', network, timeoutSeconds, commands };
}

/** The user's own tests run beside small ignored files such as `.env`, so their change is tried beside those too. */
export async function withScratch<Result>(
  execution: Execution,
  run: string,
  frozen: Frozen,
  { site, writer, withheld = [] }: Surroundings,
  work: (scratch: Scratch) => Promise<Result>,
): Promise<Result> {
  const { root } = execution;
  const workspace = await takeWorkspace(execution, site, writer);
  try {
    const [{ tree, head }, { ignored, copied }] = await Promise.all([receive(workspace, frozen), givenTo(root)]);
    const { paths, hasBuilds } = smallAmong(root, ignored);
    const given = { ignored, withheld, copied: [...copied, ...paths, ...leftOnDisk(frozen.subject)] };
    return await work({ ...scratchIn(execution, run, workspace, { tree, head }, given), hasBuilds });
  } finally {
    await leaveWorkspace(execution, workspace);
  }
}

export function scratchIn(
  execution: Execution,
  run: string,
  workspace: Workspace,
  { tree, head }: { tree: string; head?: string },
  given: Given,
): Scratch {
  return {
    workspace,
    checkout: { cwd: workspace.checkout, env: {} },
    tree,
    copied: given.copied,
    hasBuilds: false,
    install: (shown) => lay(workspace, { tree: shown, head }, given, installer(execution, run, workspace)),
    async show(shown) {
      await resetFiles(workspace, shown, head);
      await copyIgnored(workspace, given.copied, given.withheld);
    },
  };
}

/** Gives a workspace the objects of a frozen change. */
export async function receive({ project, checkout }: Workspace, { subject, folder }: Frozen) {
  const { tree } = subject;
  if (!tree) throw new Error('A workspace needs a tree');
  const head = tipOf(subject) ?? (await headOf(project)).commit;
  await carry(runWorkspace(project, folder), checkout, tree, head && `${head}^{tree}`);
  return { tree, head };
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
  return target.kind === 'uncommitted' || target.kind === 'since'
    ? leftOut.map(({ path }) => path.replace(/\/$/, ''))
    : [];
}
