import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CockpitError } from '../../model/errors';
import { someOf } from '../../model/text';
import { gitFolderOf } from '../git-folder';
import { headOf } from '../repository';
import { conflictsIn } from './trial-merge';

const UNFINISHED = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  sequencer: 'cherry-pick or revert',
  BISECT_START: 'bisect',
};

/** The branch that a checkout is on and its commit, provided that git is in the middle of nothing there. */
export async function requireBranchAtRest(root: string, usual?: string): Promise<{ branch: string; commit: string }> {
  const folder = gitFolderOf(root);
  const unfinished = Object.entries(UNFINISHED).find(([name]) => existsSync(join(folder, name)))?.[1];
  if (unfinished) throw notNow('conflict', `A ${unfinished} is unfinished here`, 'Complete or abort it');
  const lock = join(folder, 'index.lock');
  if (existsSync(lock))
    throw notNow(
      'busy',
      'Another git command is running here, or was killed',
      `Wait for it. If it is not running, delete ${lock}`,
    );
  const [{ branch, commit }, conflicts] = await Promise.all([headOf(root), conflictsIn(root)]);
  const unresolved = someOf(conflicts.map(({ path }) => path));
  if (unresolved) throw notNow('conflict', `There are unresolved conflicts in ${unresolved}`, 'Resolve and stage them');
  const advice = `Switch to ${usual ?? 'a branch'}, or create a branch here`;
  if (!branch) throw notNow('refused', 'HEAD is detached, and the work would be on no branch', advice);
  if (!commit) throw notNow('refused', `${branch} has no commit yet`, `Switch to ${usual ?? 'another branch'}`);
  return { branch, commit };
}

function notNow(code: 'conflict' | 'busy' | 'refused', cause: string, advice: string): CockpitError {
  return new CockpitError(code, `${cause}, so nothing was landed. ${advice}, then land again.`);
}
