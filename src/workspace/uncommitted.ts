// What a workspace holds that the queue's commits do not, for when it is to be given up.

import { join } from 'node:path';
import { removeAll } from '../files/remove';
import { carry } from '../git/carry';
import { git, joinNul, tryGit } from '../git/git';
import { compareTrees, readStatus } from '../git/listings';
import { restoreRepository } from './repository';
import type { Clone } from './workspace';

export interface Holdings {
  /** Those that differ from the commit that the work started from. */
  files: string[];
  /** Made there, on any branch or in the stash. */
  commits: { id: string; subject: string }[];
  /** Puts it all in the user's repository as one commit on no branch, and answers with that. */
  rescue(message: string): Promise<string | undefined>;
}

export async function holdingsOf(clone: Clone, base: string): Promise<Holdings> {
  const { checkout, project } = clone;
  await restoreRepository(clone);
  const index = join(checkout, '.git', 'rescued');
  const env = { GIT_INDEX_FILE: index };
  await git(checkout, ['read-tree', base], { env });
  const changed = [...(await readStatus(checkout, env)).entries].flatMap(({ path, nested }) => (nested ? [] : path));
  const committed = (await tryGit(checkout, ['ls-files', '-z'])) ?? '';
  const input = joinNul(changed) + committed;
  await git(checkout, ['update-index', '--add', '--remove', '--replace', '--ignore-submodules', '-z', '--stdin'], {
    env,
    input,
  });
  const tree = (await git(checkout, ['write-tree'], { env })).trim();
  removeAll(index);
  const files = (await compareTrees(checkout, [base, tree])).map(({ path }) => path);
  const log = await git(checkout, ['log', '--format=%H %s', '--all', '--not', '--alternate-refs', base]);
  const commits = [...log.matchAll(/^(\w+) (.*)/gm)].map(([, id = '', subject = '']) => ({ id, subject }));
  return {
    files,
    commits,
    async rescue(message) {
      if (files.length + commits.length === 0) return undefined;
      const tips = await git(checkout, ['merge-base', '--independent', base, ...commits.map(({ id }) => id)]);
      const parents = tips
        .trim()
        .split('\n')
        .flatMap((id) => ['-p', id]);
      const commit = (
        await git(checkout, ['commit-tree', '--no-gpg-sign', ...parents, tree], { input: message })
      ).trim();
      await carry({ cwd: checkout, env: {} }, project, commit, base);
      return commit;
    },
  };
}
