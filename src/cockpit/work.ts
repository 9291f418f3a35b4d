import { isUnder } from '../files/paths';
import { git, splitNul, tryGit } from '../git/git';
import { CockpitError } from '../model/errors';
import type { Cockpit } from './base/model';
import { bookkeeping } from './base/names';
import { readHistory, workCommits } from './git/history';
import type { Commit } from './git/queries';
import { nestedBookkeeping } from './nested';

/** Everything from `last_commit` to the working tree, whoever did it. Paths are relative to the project. */
export interface SessionWork {
  /** The full id of the commit that the work starts from. Absent when the session began with no commit. */
  base?: string | undefined;
  /** Why `base` is not `last_commit`, when it is not. */
  caveat?: string | undefined;
  head?: string | undefined;
  /** Newest first. */
  commits: Commit[];
  /** Changed since `base`, committed or not. */
  files: string[];
  uncommitted: string[];
  /** The cockpit, prompt and log folders and any prompt outside them, which none of the above include. */
  leaveOut: string[];
  /** Changed since `base` only by commits that another close covers, as a merge brings them. */
  closedElsewhere?: string[] | undefined;
  /** Projects inside this one whose own cockpit has closed all that changed in them. */
  closedInside: string[];
  /** The cockpit, prompt and log folders of projects inside this one, which are for their own closes to commit. */
  nested: string[];
}

export async function sessionWork(cockpit: Cockpit): Promise<SessionWork> {
  const { root, state } = cockpit;
  let history = await readHistory(cockpit, state, { wholeTree: true });
  let caveat: string | undefined;
  if (!('absent' in history) && history.standing !== 'ancestor' && history.tip) {
    const text = (await tryGit(root, ['rev-list', '-1', 'HEAD', '--', state.file])) || history.tip;
    const fault = history.standing === 'pending' ? 'is not set yet' : "is not in this branch's history";
    caveat = `last_commit ${fault}, so the session's work is counted from ${text.slice(0, 7)}.`;
    history = await readHistory(
      cockpit,
      { ...state, lastCommit: { file: state.file, line: 1, text } },
      { wholeTree: true },
    );
  }
  if ('absent' in history) {
    throw new CockpitError(
      'no-git',
      `We cannot tell what changed in this session: ${history.absent}. Make "git status" work first.`,
    );
  }
  const { base, tip, work, tree } = history;
  const unclosed = new Set(work.flatMap(({ files }) => files));
  const nested = await nestedBookkeeping(root, [...unclosed, ...(tree?.uncommitted ?? [])]);
  const leaveOut = [...bookkeeping(cockpit), ...nested];
  const isWork = (file: string) => !isUnder(leaveOut, file) && !file.endsWith('/');
  const uncommitted = tree?.uncommitted.filter(isWork) ?? [];
  const diff = ['diff', '--name-only', '-z', '--no-renames', '--relative'];
  const committed =
    base && tip && (work.length > 0 || history.othersClosed)
      ? splitNul(await git(root, [...diff, base, tip, '--']))
      : [];
  const files = [
    ...new Set([...committed.filter((file) => isWork(file) && unclosed.has(file)), ...uncommitted]),
  ].sort();
  return {
    base,
    caveat,
    head: tip,
    commits: workCommits(cockpit, history),
    files,
    uncommitted,
    leaveOut,
    nested,
    closedElsewhere: history.othersClosed
      ? committed.filter((file) => isWork(file) && !files.includes(file))
      : undefined,
    closedInside: history.nested.filter((project) => !files.some((file) => isUnder([project], file))),
  };
}
