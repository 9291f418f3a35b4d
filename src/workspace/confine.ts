// A command in a workspace has no more access than the agent whose code it runs.

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathInside, realPath } from '../files/paths';
import { absoluteFolders } from '../files/programs';
import { homeFolder, stateFolder } from '../files/state-folder';
import { makePrivateFolder } from '../files/write';
import { commonFolderOf, repositoryAround } from '../git/git-folder';
import type { Env } from '../model/agent';
import { enter } from '../sandbox/enter';
import { findSandbox } from '../sandbox/find';
import { type Command, type PathAccess, shallowestFirst } from '../sandbox/room';
import { downloadCaches, installVariables, ownCaches } from './caches';
import { copyAll } from './copy';
import { variablesOf, withoutKeys } from './environment';
import { submodulesOf } from './repository';
import { credentialStores, deniedFor, installSettings } from './secrets';
import { type Clone, ownFolder, type Workspace } from './workspace';

/** An install also has the network, the package caches and the package managers' own settings. */
export async function confined(workspace: Workspace, given: Command, isInstall = false): Promise<Command> {
  const { checkout, site } = workspace;
  const env = {
    ...withoutKeys({ ...given.env, ...variablesOf({ ...workspace, env: given.env }) }, [
      ...(site.commands ?? []),
      site.setup ?? '',
    ]),
    ...(isInstall && installVariables(workspace)),
    PWD: given.cwd,
  };
  const sandbox = findSandbox(workspace.env);
  if (sandbox.kind === 'none') return { ...given, env };

  const network = isInstall || Boolean(site.network);
  const canWriteHome = sandbox.kind === 'bubblewrap' && sandbox.overlay;
  if (!canWriteHome) await lendGradle(workspace);
  const downloads = isInstall ? downloadCaches(workspace) : { folders: [], env: {} };
  const temp = ownFolder(workspace, 'tmp');
  const writable = [checkout, temp, ownFolder(workspace, 'caches'), ...downloads.folders].map(makePrivateFolder);
  const settings = installSettings(env).map(realPath);
  const hidden = [...hiddenFrom(workspace), ...(await deniedFor(workspace)).map(realPath), ...settings];
  const rules = (access: PathAccess['access'], paths: string[]) =>
    paths.map((path) => ({ path: realPath(path), access }));
  const paths = shallowestFirst([
    ...rules(
      'none',
      hidden.filter((path) => !(isInstall && settings.includes(path))),
    ),
    ...rules('read', await stillShown(workspace, env)),
    ...rules('write', writable),
  ]);
  return enter(
    { checkout, temp, paths, network, databases: site.network },
    { ...given, env: { ...env, ...ownCaches(workspace, network, canWriteHome), ...downloads.env } },
  );
}

/** The user's checkout holds other code than is being tested, and our own state has copies of denied files. */
function hiddenFrom({ project, env }: Workspace): string[] {
  const folders = [project, repositoryAround(project).home, stateFolder(env), ...credentialStores(env)].map(realPath);
  return folders.filter((folder) => pathInside(folder, realPath(homeFolder(env))) === undefined);
}

async function stillShown(workspace: Workspace, env: Env): Promise<string[]> {
  const { checkout, project } = workspace;
  // A toolchain may be kept in an ignored folder of the project.
  const toolchains = absoluteFolders(env.PATH, process.platform).flatMap((folder) => {
    const [top] = pathInside(project, folder)?.split('/') ?? [];
    return top ? join(project, top) : [];
  });
  return [dirname(checkout), join(stateFolder(env), 'bin'), ...toolchains, ...(await borrowedBy(workspace))];
}

async function borrowedBy(clone: Clone): Promise<string[]> {
  const inner = await Promise.all((await submodulesOf(clone)).map(borrowedBy));
  return [...['objects', 'lfs/objects'].map((name) => join(commonFolderOf(clone.project), name)), ...inner.flat()];
}

/** Gradle's wrapper locks the folder that holds Gradle itself, so it needs a copy. */
async function lendGradle(workspace: Workspace): Promise<void> {
  const { checkout, env } = workspace;
  const own = ownFolder(workspace, 'caches', 'gradle', 'wrapper');
  if (!existsSync(join(checkout, 'gradlew')) || existsSync(own) || realPath(own) !== own) return;
  await copyAll(join(env.GRADLE_USER_HOME ?? join(homeFolder(env), '.gradle'), 'wrapper'), own, { moves: [] });
}
