import { realPath } from '../files/paths';
import { findWorkingTree, type WorkingTree } from '../git/repository';
import type { Env } from '../model/agent';
import type { FrontEnd } from '../model/next-step';
import { RunStore } from './store';

/** A checkout to work in, and the store of runs that is the job's home. Nothing ties the one to the other's path. */
export interface Project extends WorkingTree {
  store: RunStore;
  env: Env;
  /** The front end that words a next step. A runner has none, and stores the step as data. */
  wording?: FrontEnd;
}

export async function openProject(folder: string, env: Env, wording?: FrontEnd): Promise<Project> {
  // Git resolves links by itself. A folder without git needs the same, to have one history under all its names.
  return projectAt(await findWorkingTree(realPath(folder)), env, wording);
}

export function projectAt({ root, git }: WorkingTree, env: Env, wording?: FrontEnd): Project {
  return { root, git, env, wording, store: new RunStore(root, env) };
}
