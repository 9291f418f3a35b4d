// A slice's workspace, taken from the pool or taken up again.

import { dirname } from 'node:path';
import { git } from '../../git/git';
import { CockpitError } from '../../model/errors';
import { gateChecks } from '../../verdict/checks/writing';
import type { Need } from '../../workspace/dependencies';
import { copyIgnored, linkNeighbours, resetFiles } from '../../workspace/files';
import { forgetWorktrees, giveBack, keepFor, keptAt } from '../../workspace/pool';
import { checkOutSubmodules, renewRefs, restoreRepository, setHead } from '../../workspace/repository';
import { type Clone, changeNote, noteOf } from '../../workspace/workspace';
import { installer, lay, takeWorkspace, workspaceOf } from '../workspace/use';
import type { Bench } from './bench';
import { tipOf } from './ledger';
import { installWork } from './packages';
import { entriesOfWork } from './work';

/** A slice keeps the workspace that holds its work. Any other starts at the tip, and so sees all that has shipped. */
export async function openWorkspace(bench: Bench): Promise<void> {
  const { shop, slice, notes } = bench;
  const { scope, site } = shop;
  const tip = tipOf(scope);
  const held = slice.checkout && slice.runId && keptAt(scope.store, scope.id, slice.prompt, slice.checkout);
  if (held) {
    bench.moveInto(workspaceOf(scope, { checkout: held, project: scope.root }, site, bench.writer));
    bench.change({ checkout: held });
    return takeUp(bench, slice.base ?? tip);
  }
  if (!notes.earned) bench.note({ next: undefined, conflicts: undefined, recheck: undefined });
  bench.say('making its workspace');
  const workspace = await takeWorkspace(scope, site, bench.writer);
  keepFor(workspace, scope.id, slice.prompt);
  await giveBack(scope.store, workspace);
  bench.moveInto(workspace);
  bench.note({ leftovers: undefined });
  bench.change({ checkout: workspace.checkout, base: tip, ...(!notes.earned && { runId: undefined }) });
  // Work that is only to join the branch again needs no packages here, unless it goes back to its writer.
  if (notes.earned) return resetFiles(workspace, tip, tip);
  const broken = await lay(workspace, { tree: tip, head: tip }, shop.given(), ownInstaller(bench));
  if (broken)
    throw new CockpitError('refused', [`Its install did not pass: ${broken.detail}.`, broken.output].join('\n').trim());
}

/** The project may have been renamed, or the user may have approved an install, since the slice was parked. */
async function takeUp(bench: Bench, base: string): Promise<void> {
  const { workspace, notes } = bench;
  // An earlier release worked in a linked worktree, which becomes a clone here, and noted what its set-up had made.
  forgetWorktrees(workspace.project, dirname(workspace.checkout));
  if (notes.leftovers) changeNote(workspace, { kept: [...noteOf(workspace).kept, ...notes.leftovers] });
  bench.note({ leftovers: undefined });
  await backToBase(workspace, base);
  await renewRefs(workspace);
  await checkOutSubmodules(workspace, base, true);
  linkNeighbours(workspace);
  if (notes.earned) return;
  await readyForWriter(bench);
  if (notes.needsInstall) bench.note({ needsInstall: undefined, recheck: true });
}

/** Makes whatever was committed in a workspace uncommitted work again. */
export async function backToBase(clone: Clone, base: string): Promise<void> {
  await restoreRepository(clone);
  setHead(clone, base);
  await git(clone.checkout, ['reset', '--quiet']);
}

/** Installs what the work so far needs. If that fails, it is tried again after the turn, and counts then. */
export async function readyForWriter(bench: Bench): Promise<void> {
  const { workspace, shop } = bench;
  await copyIgnored(workspace, (await shop.given()).copied);
  const changed = (await entriesOfWork(workspace)).map(({ path }) => path);
  await installWork(bench, changed, ownInstaller(bench));
}

/** Each command gets a run of its own, which keeps its output and ends it after a crash. */
function ownInstaller(bench: Bench): Need['run'] {
  const { place, workspace } = bench;
  return (line, folder) =>
    bench.underRun('Set up', async ({ id }) => {
      const gate = await installer(place, id, workspace)(line, folder);
      place.store.update(id, { gates: [gate], checks: gateChecks([gate]), outcome: 'reported' });
      return gate;
    });
}
