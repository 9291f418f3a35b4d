import { git } from '../git';
import { readLog } from '../revisions';

/** The commits that would be on no branch, tag or remote branch without this one, oldest first. */
export async function commitsOnlyOn(root: string, branch: string): Promise<{ id: string; subject: string }[]> {
  const others = ['--not', 'HEAD', `--exclude=${branch}`, '--branches', '--tags', '--remotes'];
  return (await readLog(root, '%H %s', ['--topo-order', '--reverse', `refs/heads/${branch}`, ...others])).map(
    (line) => {
      const [id = '', ...words] = line.split(' ');
      return { id, subject: words.join(' ') };
    },
  );
}

/** The working tree that has the branch checked out. */
export async function checkoutOn(root: string, branch: string): Promise<string | undefined> {
  const listed = await git(root, ['for-each-ref', '--format=%(worktreepath)', `refs/heads/${branch}`]);
  return listed.replace(/\n$/, '') || undefined;
}

export async function deleteBranch(root: string, branch: string): Promise<void> {
  await git(root, ['branch', '--quiet', '--delete', '--force', '--', branch]);
}
