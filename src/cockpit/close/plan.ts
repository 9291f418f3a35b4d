import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { isUnder } from '../../files/paths';
import { git, tryGit } from '../../git/git';
import { ignoredAmong } from '../../git/listings';
import { findCommit } from '../../git/revisions';
import { CockpitError } from '../../model/errors';
import { localDay } from '../base/dates';
import type { Cockpit, CockpitLocation } from '../base/model';
import { bookkeeping } from '../base/names';
import { type Edit, editDiff, isTaken } from '../edit/edit';
import { withQueueSettled } from '../edit/queue';
import { changeState, requireSoundState } from '../edit/state-json';
import { treeStatus } from '../git/queries';
import { nestedBookkeeping } from '../nested';
import type { CloseDraft } from './draft';
import { logChange, sessionLog } from './log';
import { architectureChange } from './memory';
import { nowChange, roadmapChange } from './pages';
import { promptChanges, stateChanges } from './pointers';
import { validDraft } from './validate';

/** Every step of a close, as plain data. Nothing is written until `applyClose`. */
export interface ClosePlan extends CockpitLocation {
  sessionId: string;
  logFile: string;
  head?: string | undefined;
  /** Absent when all the work is committed. */
  workCommit?: PlannedCommit | undefined;
  /** Until the work is committed, its texts hold WORK_COMMIT in place of that commit's id. */
  edit: Edit;
  stateCommit: PlannedCommit;
  /** Edited files that git ignores, and that the state commit therefore leaves out. */
  ignored: string[];
}

export interface PlannedCommit {
  message: string;
  files: PlannedFile[];
}

export interface PlannedFile {
  file: string;
  change: 'added' | 'changed' | 'removed';
  /** How the file looked at the preview. Absent for one that the edit writes. */
  stamp?: string;
}

export const WORK_COMMIT = '<work-commit>';

const UNFINISHED = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply'];

/** `leaveOut` names uncommitted files that belong in neither commit. `message` is for a state commit that is the only one. */
export async function planClose(
  cockpit: Cockpit,
  given: CloseDraft,
  { leaveOut = [] as string[], day = localDay(), message = undefined as string | undefined } = {},
): Promise<ClosePlan> {
  requireSoundState(cockpit);
  const { root, folder } = cockpit;
  const draft = validDraft(cockpit, given);
  const [head, short, dirty] = await Promise.all([
    findCommit(root, 'HEAD'),
    tryGit(root, ['rev-parse', '--short', 'HEAD']),
    uncommittedFiles(root),
  ]);
  const nested = await nestedBookkeeping(
    root,
    dirty.map(({ file }) => file),
  );
  const pending = dirty.filter(({ file }) => !leaveOut.includes(file) && !isUnder(nested, file));
  const own = bookkeeping(cockpit);
  const isState = ({ file }: PlannedFile) => isUnder(own, file);
  const work = pending.filter((each) => !isState(each));

  const log = sessionLog(
    cockpit,
    draft.slug,
    day,
    pending.filter(({ change }) => change === 'added').map(({ file }) => file),
  );
  const closing = { draft, log, day, commit: work.length > 0 ? WORK_COMMIT : (short ?? 'pending') };
  const files = await withQueueSettled(cockpit, [
    ...logChange(cockpit, draft, log, closing.commit, day),
    ...promptChanges(cockpit, closing),
    ...nowChange(
      cockpit,
      closing,
      dirty.some(({ file, change }) => file === cockpit.now.file && change === 'changed'),
    ),
    ...roadmapChange(cockpit, closing),
    ...architectureChange(cockpit, closing),
    ...(await changeState(cockpit, stateChanges(cockpit, closing))),
  ]);
  const ignored = await ignoredAmong(
    root,
    files.map(({ file }) => file),
  );
  const edited = files
    .filter(({ file }) => !ignored.includes(file))
    .map(({ file, before }): PlannedFile => ({ file, change: before === undefined ? 'added' : 'changed' }));
  const others = pending.filter((each) => isState(each) && !files.some(({ file }) => file === each.file));
  return {
    root,
    folder,
    sessionId: log.id,
    logFile: log.file,
    head,
    workCommit: work.length > 0 ? { message: draft.commitMessage, files: work } : undefined,
    edit: { title: `Close session ${log.id}`, root, files },
    stateCommit: {
      message: (work.length === 0 && message) || `chore(cockpit): session ${log.id.split('-')[3]} close`,
      files: [...edited, ...others],
    },
    ignored,
  };
}

/** The commits with their files, then the diff. */
export async function planText(plan: ClosePlan): Promise<string> {
  return `${commitsText(plan)}\n\n${await editDiff(previewedEdit(plan))}`.trimEnd();
}

/** The edit as a person reads it, before the work commit has an id. */
export function previewedEdit({ edit }: ClosePlan): Edit {
  const files = edit.files.map((change) => ({
    ...change,
    after: change.after.replaceAll(WORK_COMMIT, '(id of the new commit)'),
  }));
  return { ...edit, files };
}

export function commitsText({ workCommit, stateCommit, ignored }: ClosePlan): string {
  const listed = (name: string, { message, files }: PlannedCommit) =>
    [`${name}: ${message}`, ...files.map(({ change, file }) => `  ${change.padEnd(8)}${file}`)].join('\n');
  return [
    workCommit ? listed('Work commit', workCommit) : 'There is no uncommitted work.',
    listed('State commit', stateCommit),
    ...ignored.map((file) => `Written and not committed, because git ignores it: ${file}`),
  ].join('\n');
}

export function stampOf(root: string, file: string): string {
  const stats = isTaken(root, file) ? lstatSync(join(root, file)) : undefined;
  return stats ? `${stats.mode} ${stats.size} ${stats.mtimeMs}` : 'absent';
}

async function uncommittedFiles(root: string): Promise<PlannedFile[]> {
  const [{ changes }, answer] = await Promise.all([
    treeStatus(root, ['.']),
    git(root, ['rev-parse', '--absolute-git-dir', '--show-prefix']),
  ]);
  const [gitDir = '', prefix = ''] = answer.split('\n');
  if (UNFINISHED.some((name) => isTaken(gitDir, name)) || changes.some(({ code }) => /U|AA|DD/.test(code))) {
    throw new CockpitError(
      'conflict',
      'A merge, rebase or cherry-pick is unfinished. Complete or abort it, then close.',
    );
  }
  if (isTaken(gitDir, 'BISECT_START')) {
    throw new CockpitError(
      'conflict',
      'A bisect is under way, so the commits would be on no branch. End it with "git bisect reset", then close.',
    );
  }
  const byFile = new Map<string, PlannedFile>();
  for (const { code, path } of changes) {
    // A trailing slash marks a repository nested in this one.
    if (code === '!!' || path.endsWith('/')) continue;
    const file = path.slice(prefix.length);
    const change = code.includes('D') ? 'removed' : /[A?]/.test(code) ? 'added' : 'changed';
    // A file taken out of the index is listed twice, and its removal is what the user asked for.
    if (!byFile.has(file)) byFile.set(file, { file, change, stamp: stampOf(root, file) });
  }
  return [...byFile.values()];
}
