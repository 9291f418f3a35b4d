// The commit that a queue's branch starts from, and what of the user's it does not see.

import { bookkeeping, isOpen } from '../../cockpit/base/names';
import { readPromptText } from '../../cockpit/read/prompt-body';
import { sessionWork } from '../../cockpit/work';
import type { Opening } from '../../engine/plan/queue';
import { isUnder } from '../../files/paths';
import { digest } from '../../git/disk';
import { tryGit } from '../../git/git';
import { ignoredAmong, readStatus } from '../../git/listings';
import { commitFiles } from '../../git/plain-commits';
import { CockpitError } from '../../model/errors';
import { someOf } from '../../model/text';
import type { Session } from '../../session/session';
import type { Context } from '../setup/context';

/** A branch that goes on from where it is, with the prompts that it was last given, and those that it has closed. */
export interface Going extends Required<Pick<Opening, 'base' | 'from' | 'prompts'>> {
  closed: string[];
}

export interface StartPoint {
  /** The commit that the prompts go on. */
  parent: string;
  /** The cockpit's files that the branch has yet to be given. */
  files: string[];
  /** Uncommitted work. */
  unseen: string[];
  /** How many commits no close has recorded. */
  unclosed: number;
  opening: Omit<Opening, 'start'>;
}

export async function startPoint(
  { root, git }: Context,
  { cockpit, inTree }: Session,
  going?: Going,
): Promise<StartPoint> {
  if (!git)
    throw new CockpitError(
      'no-git',
      `${root} is not a git repository, so we cannot make a workspace from it. Run "git init" first.`,
    );
  const { head, entries } = await readStatus(root);
  if (!head) throw new CockpitError('refused', 'This repository has no commit to build on. Commit your work first.');
  if (entries.some(({ conflicted }) => conflicted))
    throw new CockpitError('conflict', 'A merge, rebase or cherry-pick is unfinished. Complete or abort it first.');
  if (!(await tryGit(root, ['var', 'GIT_COMMITTER_IDENT'])))
    throw new CockpitError(
      'git',
      'Git does not know who you are, so nothing could be committed. Set user.name and user.email with "git config".',
    );
  const own = cockpit ? bookkeeping(cockpit).map(inTree) : [];
  const open = cockpit?.prompts.filter(isOpen) ?? [];
  const prompts = Object.fromEntries(
    open.map(({ file }) => [inTree(file), digest(readPromptText(root, inTree(file)), 12)]),
  );
  if (cockpit) await requireSeenByGit(root, [inTree(cockpit.state.file), ...Object.keys(prompts)]);
  const dirty = entries.map(({ path }) => path);
  return {
    parent: going?.from ?? head,
    files: going
      ? Object.keys(prompts).filter((path) => prompts[path] !== going.prompts[path] && !going.closed.includes(path))
      : entries.flatMap(({ path, nested }) => (!nested && isUnder(own, path) ? path : [])),
    unseen: dirty.filter((path) => !isUnder(own, path)),
    unclosed: cockpit && !going ? (await sessionWork(cockpit)).commits.length : 0,
    opening: { base: going?.base ?? head, from: going?.from, prompts },
  };
}

/** Commits the prompts as they are now, on no branch, and leaves the user's index alone. */
export async function openingAt({ root, store }: Context, id: string, point: StartPoint): Promise<Opening> {
  const { parent, files, opening } = point;
  const message = 'docs(cockpit): queue the prompts';
  const made = await commitFiles(root, { parent, files, message, scratch: store.path(id) });
  return { ...opening, start: made ?? parent, holdsPrompts: made !== undefined };
}

async function requireSeenByGit(root: string, files: string[]): Promise<void> {
  const ignored = await ignoredAmong(root, files);
  if (ignored.length > 0)
    throw new CockpitError(
      'refused',
      `Git ignores ${someOf(ignored)}, so the queue could not commit its updates to the cockpit. Take the cockpit out of the ignore rules.`,
    );
}
