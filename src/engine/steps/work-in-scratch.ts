import { mkdtempSync, rmSync } from 'node:fs';
import { hiddenIn } from '../../evidence/ignored-files';
import { freeze } from '../../git/freeze';
import { readManifest } from '../../git/raw/manifest';
import { storeWorkspace } from '../../git/raw/repository';
import type { Files } from '../../git/tree-files';
import { filesIn } from '../../git/tree-files';
import { snapshotStore } from '../../history/snapshots';
import type { GatePlan } from '../plan/task';
import type { Scratch } from '../workspace/scratch';
import { siteOf, withScratch } from '../workspace/scratch';
import type { StepScope, Written } from './scope';

/** A writer's work in a workspace: that in which its gates have just run, or a fresh one. `before` are its files as they were. */
export async function inScratch<Outcome>(
  scope: StepScope,
  { gates, network }: { gates: GatePlan; network?: boolean },
  written: Written,
  use: (scratch: Scratch, before: Files) => Promise<Outcome>,
): Promise<Outcome> {
  const paths = written.changes.map(({ path }) => path);
  const { scratch, checks } = scope.known;
  const { head } = written.before;
  if (scratch) return use(scratch, await filesIn(scratch.checkout, head ?? 'HEAD', paths));
  const folder = mkdtempSync(scope.store.path(scope.run.id, 'tested-'));
  const snapshots = snapshotStore(scope.store);
  try {
    const subject = await freeze(scope, head ? { kind: 'since', rev: head, paths } : { kind: 'uncommitted' }, folder);
    // Not from the last commit: the user's own uncommitted edits are no part of the writer's change.
    const before = await filesIn(storeWorkspace(snapshots), readManifest(snapshots, written.before.id).tree, paths);
    const surroundings = {
      site: siteOf(scope.root, gates, network),
      writer: written.writer,
      withheld: hiddenIn(checks),
    };
    return await withScratch(scope, scope.run.id, { subject, folder }, surroundings, (fresh) => use(fresh, before));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
