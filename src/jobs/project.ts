import { findWorkingTree, type WorkingTree } from '../git/repository';
import type { Env } from '../model/agent';
import { RunStore } from '../runs/store';

/** A working tree and its run records. */
export interface Project extends WorkingTree {
  store: RunStore;
  env: Env;
}

export async function openProject(folder: string, env: Env): Promise<Project> {
  return projectAt(await findWorkingTree(folder), env);
}

export function projectAt({ root, git }: WorkingTree, env: Env): Project {
  return { root, git, env, store: new RunStore(root, env) };
}
