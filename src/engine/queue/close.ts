// A slice's close, planned by the close that a user makes, and committed in a workspace.

import { join, posix } from 'node:path';
import { draftClose } from '../../cockpit/close/draft';
import { planClose, WORK_COMMIT } from '../../cockpit/close/plan';
import { applyEdit } from '../../cockpit/edit/edit';
import { writeAtomic } from '../../files/write';
import { git, joinNul } from '../../git/git';
import { compareTrees } from '../../git/listings';
import { commitIndex } from '../../git/plain-commits';
import type { QueuedSlice } from '../../model/queue';
import type { Bench } from './bench';
import { cockpitOf, inProject, workOf } from './earn';
import type { Earned } from './notes';

export type Closed = Required<Pick<QueuedSlice, 'base' | 'workCommit' | 'tip'>> &
  Pick<QueuedSlice, 'sessionId' | 'logFile'>;

/**
 * Closes the work commit, which the checkout at `root` holds, and moves no branch. `approve` runs the hooks on the close commit's
 * files, and answers with its message.
 */
export async function closeSlice(
  bench: Bench,
  root: string,
  { base, commit, evidence, account }: Earned,
  approve: (message: string, stage: () => Promise<unknown>) => Promise<string>,
): Promise<Closed> {
  const { told } = bench.notes;
  // The prompt that is closed is the one that was built.
  if (told?.prompt && bench.planned.inCockpit) writeAtomic(join(root, bench.planned.prompt), told.prompt.text);
  const cockpit = await cockpitOf(bench, root);
  if (!cockpit) return { base, workCommit: commit, tip: commit };
  await git(root, ['update-ref', '--no-deref', 'HEAD', commit]);
  const [changes, short] = await Promise.all([
    compareTrees(root, [base, commit]),
    git(root, ['rev-parse', '--short', commit]),
  ]);
  const work = workOf(
    bench,
    cockpit,
    base,
    changes.map(({ path }) => path),
  );
  const given = {
    ...account,
    prompt: inProject(bench, bench.planned.prompt),
    shipped: true,
    evidence: evidence.join('\n'),
  };
  const plan = await planClose(cockpit, draftClose(cockpit, work, given));
  // What a gate has left in the checkout passes for uncommitted work there, and is in neither commit.
  const edits = plan.edit.files.map((each) => ({ ...each, after: each.after.replaceAll(WORK_COMMIT, short.trim()) }));
  applyEdit({ ...plan.edit, files: edits });
  const files = edits.flatMap(({ file }) =>
    plan.ignored.includes(file) ? [] : posix.join(bench.shop.site.folder, file),
  );
  const stage = () => git(root, ['update-index', '--add', '--remove', '-z', '--stdin'], { input: joinNul(files) });
  await stage();
  const message = await approve(plan.stateCommit.message, stage);
  const { sessionId, logFile } = plan;
  return { base, workCommit: commit, tip: await commitIndex(root, commit, message), sessionId, logFile };
}
