import { join } from 'node:path';
import { readText } from '../../files/read';
import { git } from '../../git/git';
import { findCommit } from '../../git/revisions';
import type { Env } from '../../model/agent';
import { CockpitError, messageOf } from '../../model/errors';
import { someOf } from '../../model/text';
import { applyEdit, changedSincePreview, type Edit, holds, requireUnchanged, revertEdit } from '../edit/edit';
import { alignIndex, commitOnly } from './commit';
import { type Journal, openJournal } from './journal';
import { type ClosePlan, type PlannedCommit, stampOf, WORK_COMMIT } from './plan';

export interface CloseCommits {
  workCommit?: string | undefined;
  stateCommit: string;
}

/** Makes both commits or neither: on a failure, files, index and branch are put back as they were. */
export async function applyClose(plan: ClosePlan, env: Env): Promise<CloseCommits> {
  const journal = openJournal(plan.root, env);
  const undo: (() => unknown)[] = [];
  try {
    await requirePreviewed(plan);
    return await run(plan, journal, undo);
  } catch (error) {
    for (const step of undo.reverse()) await step();
    if (!(error instanceof CockpitError) || error.code === 'conflict') throw error;
    const planned = [...(plan.workCommit?.files ?? []), ...plan.stateCommit.files];
    const fixed = planned
      .filter(({ file, stamp }) => stamp && stamp !== stampOf(plan.root, file))
      .map(({ file }) => file);
    const state =
      fixed.length > 0
        ? `nothing was committed. A hook changed ${someOf(fixed)}, and those edits are kept`
        : 'nothing was changed';
    const next = fixed.length > 0 ? { action: 'close-again' as const } : error.next;
    throw new CockpitError(error.code, `The session is not closed, and ${state}. ${messageOf(error)}`, {
      cause: error,
      next,
    });
  } finally {
    journal.close();
  }
}

/** A hook may have rewritten what the edit wrote. */
function asOnDisk(edit: Edit): Edit {
  const files = edit.files.map((change) => ({
    ...change,
    after: readText(join(edit.root, change.file))?.text ?? change.after,
  }));
  return { ...edit, files };
}

async function requirePreviewed({ root, head, edit, workCommit, stateCommit }: ClosePlan): Promise<void> {
  if ((await findCommit(root, 'HEAD')) !== head) throw changedSincePreview('The branch');
  requireUnchanged(edit);
  for (const { file, stamp } of [...(workCommit?.files ?? []), ...stateCommit.files]) {
    if (stamp && stamp !== stampOf(root, file)) throw changedSincePreview(file);
  }
}

async function run(plan: ClosePlan, journal: Journal, undo: (() => unknown)[]): Promise<CloseCommits> {
  const { root } = plan;
  const staged = (await git(root, ['write-tree'])).trim();
  let head = plan.head;

  const commit = async (planned: PlannedCommit, edit?: Edit) => {
    const parent = head;
    const files = planned.files.map(({ file }) => file);
    journal.record({ head: parent, files, edit, message: planned.message });
    if (edit) {
      applyEdit(edit);
      undo.push(() => revertEdit(asOnDisk(edit)));
    }
    await commitOnly(root, parent, planned).catch((error: unknown) => {
      // A formatter that rewrote our own text would do so at every close, so its version is tried at once.
      if (!edit || edit.files.every((change) => holds(root, change, change.after))) throw error;
      return commitOnly(root, parent, planned);
    });
    const [made = '', short = ''] = (await git(root, ['rev-parse', 'HEAD', '--short', 'HEAD'])).split('\n');
    undo.push(() => git(root, parent ? ['update-ref', 'HEAD', parent, made] : ['update-ref', '-d', 'HEAD', made]));
    await alignIndex(root, made, files);
    undo.push(() => alignIndex(root, staged, files));
    head = made;
    return short;
  };

  const workCommit = plan.workCommit && (await commit(plan.workCommit));
  const files = plan.edit.files.map((change) =>
    workCommit ? { ...change, after: change.after.replaceAll(WORK_COMMIT, workCommit) } : change,
  );
  return { workCommit, stateCommit: await commit(plan.stateCommit, { ...plan.edit, files }) };
}
