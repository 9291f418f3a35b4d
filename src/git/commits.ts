// Commits that are read or made with no checkout, hook or ref.

import { git, splitNul, tryGit } from './git';

export interface Commit {
  id: string;
  /** The first. */
  parent: string;
  message: string;
  author?: { name: string; email: string; date: string };
}

/** Reads them all at once. Answers with the function that gives each. */
export async function readCommits(root: string, ids: string[]): Promise<(id: string) => Commit> {
  const format = '--format=%H%n%P%n%an%n%ae%n%ad%n%B';
  const args = ['log', '--no-walk', '--stdin', '-z', '--no-show-signature', '--encoding=UTF-8', '--date=raw', format];
  const listed = ids.length > 0 ? splitNul(await git(root, args, { input: `${ids.join('\n')}\n` })) : [];
  const commits = new Map(
    listed.map((entry) => {
      const [id = '', parents = '', name = '', email = '', date = '', ...lines] = entry.split('\n');
      return [
        id,
        { id, parent: parents.split(' ')[0] ?? '', message: lines.join('\n'), author: { name, email, date } },
      ];
    }),
  );
  return (id) => {
    const commit = commits.get(id);
    if (commit) return commit;
    throw new Error(`Commit ${id} was not read`);
  };
}

/** Oldest first. One that the repository no longer has is left out. */
export async function inHistoryOrder(root: string, ids: string[]): Promise<string[]> {
  const args = ['rev-list', '--ignore-missing', '--topo-order', '--reverse', '--stdin'];
  const wanted = new Set(ids);
  return (await git(root, args, { input: `${ids.join('\n')}\n` })).split('\n').filter((id) => wanted.has(id));
}

export async function commitTree(
  root: string,
  made: Pick<Commit, 'message' | 'author'> & { tree: string; parents: string[]; sign?: boolean },
): Promise<string> {
  const { tree, parents, message, author, sign } = made;
  const args = ['commit-tree', sign ? '--gpg-sign' : '--no-gpg-sign', ...parents.flatMap((id) => ['-p', id]), tree];
  const env = author && { GIT_AUTHOR_NAME: author.name, GIT_AUTHOR_EMAIL: author.email, GIT_AUTHOR_DATE: author.date };
  return (await git(root, args, { input: `${message.trim()}\n`, env })).trim();
}

export async function signsCommits(root: string): Promise<boolean> {
  return (await tryGit(root, ['config', '--type=bool', 'commit.gpgSign'])) === 'true';
}
