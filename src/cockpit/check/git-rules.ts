import { isUnder } from '../../files/paths';
import { count, someOf } from '../../model/text';
import type { Cockpit, Item } from '../base/model';
import { logsSinceClose, stateFolders } from '../base/names';
import { type History, workCommits } from '../git/history';
import { leadingTo, type Report, type Rule, report, syncRepair, warning } from './finding';
import { isNew } from './session-rules';

export const GIT_RULES: Rule[] = [
  { id: 'GIT-001', severity: 'fail', needs: 'git', find: lastCommitLost },
  { id: 'GIT-002', severity: 'warn', needs: 'git', find: workSince },
  { id: 'GIT-004', severity: 'warn', needs: 'git', find: reverted },
  { id: 'WORKTREE-001', severity: 'warn', needs: 'tree', find: uncommitted },
  { id: 'WORKTREE-002', severity: 'warn', needs: 'tree', find: ignored },
];

function lastCommitLost(cockpit: Cockpit, { standing, shallow, tip }: History): Report[] {
  const last = cockpit.state.lastCommit;
  if (!last || standing === 'ancestor' || (standing === 'pending' && isNew(cockpit))) return [];
  const repair = tip ? syncRepair(cockpit) : undefined;
  const fix = "Set it to the id of the last session's work commit.";
  if (standing === 'pending') return [warning(report(last, 'last_commit is still "pending".', fix, repair))];
  if (standing === 'malformed') return [report(last, `last_commit "${last.text}" is not a commit id.`, fix, repair)];
  if (shallow) {
    const message = `last_commit ${last.text} cannot be traced in this shallow clone.`;
    return [warning(report(last, message, 'Run "git fetch --unshallow" to check it.'))];
  }
  // One wording whether or not the old commit lingers in this clone, since a fresh clone must agree.
  const message = `last_commit ${last.text} is not in this branch's history. A rebase or a squash merge may have replaced it.`;
  return [leadingTo('sync', report(last, message, fix, repair))];
}

function workSince(cockpit: Cockpit, history: History): Report[] {
  const { state } = cockpit;
  const work = workCommits(cockpit, history);
  if (!state.lastCommit || work.length === 0) return [];
  const listed = someOf(work.map(({ id, subject }) => `${id} ${subject}`));
  const message = `${count(work.length, 'commit')} of work since the last close: ${listed}.`;
  return [leadingTo('close', report(state.lastCommit, message, 'No session log records this work yet.'))];
}

function reverted({ state, logs }: Cockpit, { reverts }: History): Report[] {
  return reverts.flatMap(({ by, of }) => {
    const closes = logs.filter(
      ({ workCommit }) => workCommit && (of.startsWith(workCommit) || workCommit.startsWith(of)),
    );
    // A phase that was built again has a later log.
    const isReverted = ({ text }: Item) =>
      closes.some((log) => log.phases.includes(text) && log === logs.findLast(({ phases }) => phases.includes(text)));
    return state.shipped
      .filter(isReverted)
      .map((phase) =>
        report(
          phase,
          `"${phase.text}" is listed as shipped, but commit ${by} reverts its work.`,
          'To build it again, set the status of its prompt to queued, then repair the cockpit.',
        ),
      );
  });
}

function uncommitted(cockpit: Cockpit, { tree }: History): Report[] {
  // A cockpit that was just created has nothing in git to drift from, and its first close commits it.
  if (tree?.stateIsNew && isNew(cockpit)) return [];
  // Nor has the log of the session under way, until it says that a phase has shipped.
  const started = logsSinceClose(cockpit).findLast(({ phases }) => phases.length === 0)?.file;
  const files = tree?.uncommitted.filter((file) => file !== started && isUnder(stateFolders(cockpit), file)) ?? [];
  const place = { file: files.find((file) => !file.endsWith('/')) ?? cockpit.state.file, line: 1 };
  return files.length > 0
    ? [report(place, `Not committed: ${someOf(files)}.`, 'Commit them, or close the session.')]
    : [];
}

function ignored({ state, now, roadmap, prompts, logs }: Cockpit, { tree }: History): Report[] {
  if (!tree?.ignored.length) return [];
  const exact = new Set(tree.ignored);
  const folders = tree.ignored.filter((path) => path === '' || path.endsWith('/'));
  const files = [state, now, roadmap, ...prompts, ...logs]
    .map(({ file }) => file)
    .filter((file) => exact.has(file) || folders.some((folder) => file.startsWith(folder)));
  const message = `Git ignores these files, so no other clone has them: ${someOf(files)}.`;
  return files[0] ? [report({ file: files[0], line: 1 }, message, 'Change .gitignore, then commit them.')] : [];
}
