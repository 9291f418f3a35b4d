// A job's use of a workspace: taking one, laying a tree in it, and giving it back.

import { join } from 'node:path';
import { git } from '../../git/git';
import { isAtWork } from '../../history/recover';
import { isLockfile } from '../../model/file-kinds';
import type { GateResult } from '../../model/record';
import type { Site } from '../../model/site';
import { failingLines } from '../../runs/gate-output';
import { denialFor } from '../../runs/place';
import type { Project } from '../../runs/project';
import { type Need, provideDependencies, touchedIn } from '../../workspace/dependencies';
import { copyIgnored, linkNeighbours, resetFiles } from '../../workspace/files';
import { ignoredIn, includedIn } from '../../workspace/ignored';
import { steersInstall } from '../../workspace/manifests';
import { giveBack, type Holder, takeFromPool } from '../../workspace/pool';
import { renewRefs, restoreRepository } from '../../workspace/repository';
import { type Clone, changeNote, noteOf, type Workspace } from '../../workspace/workspace';
import type { Execution } from '../agent/execution';
import { runCommand } from '../agent/shell-command';
import type { AgentPlan } from '../plan/task';

/** Whose code is to run. */
export type Writer = Pick<AgentPlan, 'backend' | 'from'>;

/** The user's ignored paths, and those of them that a workspace is given. */
export interface Given {
  ignored: string[];
  copied: string[];
  /** Inside what is copied, and not to be. */
  withheld?: string[];
}

const LINES_SHOWN = 16;

type Prefers = (clone: Pick<Clone, 'checkout'>) => boolean;

export async function takeWorkspace(
  execution: Execution,
  site: Site,
  writer?: Writer,
  prefers?: Prefers,
): Promise<Workspace> {
  const clone = await takeClone(execution, { ...execution.runner, job: execution.id }, prefers);
  linkNeighbours(clone);
  return workspaceOf(execution, clone, site, writer);
}

/** A workspace in which only git is to work. It is the holder's until `giveBack`. */
export async function takeClone(project: Project, holder: Holder, prefers?: Prefers): Promise<Clone> {
  const clone = await takeFromPool(project, holder, (other) => isAtWork(project, other), prefers);
  await restoreRepository(clone);
  await renewRefs(clone);
  return clone;
}

export function workspaceIn({ workspace }: Pick<Execution, 'workspace'>): Workspace {
  if (workspace) return workspace;
  throw new Error('This needs a workspace');
}

export function workspaceOf(execution: Execution, clone: Clone, site: Site, writer?: Writer): Workspace {
  return { ...clone, site, env: execution.env, denial: writer && denialFor(execution, [writer]) };
}

/** Its dependencies are looked over now, so that the next job need not wait for that. */
export async function leaveWorkspace({ store }: Execution, workspace: Workspace): Promise<void> {
  if (!noteOf(workspace).intact) changeNote(workspace, { intact: touchedIn(workspace).length === 0 });
  await giveBack(store, workspace);
}

/** Where commands are confined to a workspace. */
export function within<Place extends Execution>(execution: Place, workspace: Workspace): Place {
  return { ...execution, root: workspace.checkout, git: true, workspace };
}

/** Every workspace gets what `.worktreeinclude` names, and what the project's install reads. */
export async function givenTo(project: string): Promise<Given> {
  const ignored = await ignoredIn(project);
  const forInstall = ignored.filter((path) => isLockfile(path) || steersInstall(path));
  return { ignored, copied: [...forInstall, ...(await includedIn(project, ignored))] };
}

/** Runs the lines of an install as a part of run `id`. */
export function installer(execution: Execution, id: string, workspace: Workspace): Need['run'] {
  const { checkout, site } = workspace;
  return async (line, folder) => {
    execution.log.step(id, `Install: ${line}`);
    const { timeoutSeconds } = site;
    const task = { line, cwd: join(checkout, folder), timeoutSeconds, logName: 'setup.log', installs: true };
    const result = await runCommand(within(execution, workspace), id, task);
    return {
      ...result,
      output: failingLines({ ...result, result: 'failed' }, result.result === 'passed' ? 0 : LINES_SHOWN),
    };
  };
}

/** Makes the workspace a fresh checkout of a tree, with its dependencies. Answers with the install, if that failed. */
export async function lay(
  workspace: Workspace,
  { tree, head }: { tree: string; head?: string },
  given: Given | Promise<Given>,
  run: Need['run'],
): Promise<GateResult | undefined> {
  const [{ ignored, copied, withheld }] = await Promise.all([given, resetFiles(workspace, tree, head)]);
  await copyIgnored(workspace, copied, withheld);
  return installFor(workspace, { ignored, run, tree, untracked: copied });
}

/** For a workspace whose files are all staged. What an installer changes in them is no part of anyone's work. */
export async function installFor(workspace: Workspace, need: Need): Promise<GateResult | undefined> {
  const ran = await provideDependencies(workspace, need);
  if (ran.length > 0) await git(workspace.checkout, ['checkout-index', '--all', '--force', '-u']);
  return ran.find(({ result }) => result !== 'passed');
}
