import { realpath } from 'node:fs/promises';
import { findWorkingTree, type WorkingTree } from '../git/repository';
import type { Env } from '../model/agent';
import { RunStore } from './store';

/** A working tree and its run records. */
export interface Project extends WorkingTree {
  store: RunStore;
  env: Env;
}

export async function openProject(folder: string, env: Env): Promise<Project> {
  // Git resolves links by itself. A folder without git needs the same, to have one history under all its names.
  return projectAt(await findWorkingTree(await realpath(folder).catch(() => folder)), env);
}

export function projectAt({ root, git }: WorkingTree, env: Env): Project {
  return { root, git, env, store: new RunStore(root, env) };
}
