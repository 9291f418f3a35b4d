// A slice's workspace, taken from the pool or taken up again.

import { dirname } from 'node:path';
import { pathCode } from '../brief/markdown';
import { installWork } from '../engine/attempt/packages';
import { backToBase, entriesOfWork } from '../engine/attempt/work';
import { installer, lay, takeWorkspace, workspaceOf } from '../engine/workspace/use';
import { CHECK, passed } from '../evidence/checks';
import { gateChecks } from '../evidence/writing';
import { git } from '../git/git';
import { snapshotAfter, snapshotBefore } from '../history/snapshots';
import { CockpitError } from '../model/errors';
import { someOf } from '../model/text';
import type { Need } from '../workspace/dependencies';
import { copyIgnored, linkNeighbours, resetFiles } from '../workspace/files';
import { forgetWorktrees, giveBack, keepFor, keptAt } from '../workspace/pool';
import { checkOut, checkOutSubmodules, renewRefs, setHead } from '../workspace/repository';
import { type Clone, changeNote, nameOf, noteOf } from '../workspace/workspace';
import type { Bench } from './bench';
import { tipOf } from './ledger';
import { mendOf } from './mend';
import { applyWork } from './replay';

/**
 * A slice keeps the workspace that holds its work. One that was sent back starts from its own commit. Any other starts
 * at the tip, and so sees all that has shipped.
 */
export async function openWorkspace(bench: Bench): Promise<void> {
  const { sitting, slice, notes } = bench;
  const { scope, plan } = sitting;
  const isLaid = !notes.next?.unlaid && slice.runId && slice.checkout;
  const held = isLaid && keptAt(scope.store, scope.id, slice.prompt, isLaid);
  if (held) {
    bench.moveInto(workspaceOf(scope, { checkout: held, project: scope.root }, plan.site, bench.writer));
    bench.change({ checkout: held });
    return takeUp(bench);
  }
  const shipped = notes.earned || !notes.next ? undefined : notes.sentBack;
  if (!notes.earned && !shipped) bench.note({ next: undefined, conflicts: undefined, recheck: undefined });
  bench.say('making its workspace');
  // An agent's session may be bound to the folder where it began.
  const last = shipped && scope.store.tryRead(slice.runId ?? '')?.checkout;
  const isLast = (clone: Pick<Clone, 'checkout'>) =>
    Boolean(last) && nameOf(clone) === nameOf({ checkout: last || '' });
  const workspace = await takeWorkspace(scope, plan.site, bench.writer, isLast);
  keepFor(workspace, scope.id, slice.prompt);
  await giveBack(scope.store, workspace);
  bench.moveInto(workspace);
  bench.note({ leftovers: undefined });
  const base = shipped?.base ?? tipOf(scope);
  bench.change({ checkout: workspace.checkout, base, ...(!notes.earned && !shipped && { runId: undefined }) });
  // Work that is only to join the branch again needs no packages here, unless it goes back to its writer.
  if (notes.earned || shipped) await resetFiles(workspace, base, base);
  if (shipped) return takeBack(bench, shipped.commit, base);
  const broken =
    !notes.earned && (await lay(workspace, { tree: base, head: base }, sitting.given(), ownInstaller(bench)));
  if (broken)
    throw new CockpitError(
      'refused',
      [`The install in the slice's workspace failed: ${broken.detail}.`, broken.output].join('\n').trim(),
    );
}

function takeBack(bench: Bench, commit: string, base: string): Promise<void> {
  return bench.underRun('Restore the workspace', async ({ id }) => {
    await layForWriter(bench, id, commit, base);
    bench.place.store.update(id, {
      checks: [passed(CHECK.restored, "the slice's work was put back in a workspace")],
      outcome: 'reported',
    });
    const { next } = bench.notes;
    bench.note({ conflicts: undefined, next: next && { ...next, measureFrom: id, run: undefined, unlaid: undefined } });
  });
}

/** The project may have been renamed, or the user may have approved an install, since the slice was parked. */
async function takeUp(bench: Bench): Promise<void> {
  const { workspace, notes, base } = bench;
  // An earlier release worked in a linked worktree, which becomes a clone here, and noted what its set-up had made.
  forgetWorktrees(workspace.project, dirname(workspace.checkout));
  if (notes.leftovers) changeNote(workspace, { kept: [...noteOf(workspace).kept, ...notes.leftovers] });
  bench.note({ leftovers: undefined });
  await backToBase(workspace, base);
  await renewRefs(workspace);
  await checkOutSubmodules(workspace, base, true);
  linkNeighbours(workspace);
  await noteMend(bench);
  if (bench.notes.earned) return;
  await readyForWriter(bench);
  if (notes.needsInstall) bench.note({ needsInstall: undefined, recheck: true });
}

/** What the user has changed by hand is a turn of its own, and is checked before a writer is paid. */
async function noteMend(bench: Bench): Promise<void> {
  const { place, slice, notes } = bench;
  const mend = await mendOf(bench.sitting.scope, place.id, slice);
  if (!mend) return;
  const { files, from, waiting } = mend;
  const edited = `The user has changed ${someOf(files.map(pathCode), 40)} by hand. Keep what they meant.`;
  const next = waiting?.said
    ? { ...waiting, turn: { ...waiting.turn, news: [...new Set([...waiting.turn.news, edited])] } }
    : {
        turn: { news: [edited] },
        after: slice.runId ?? from,
        measureFrom: from,
        review: (waiting ?? notes.next)?.review ?? mend.review,
        byUser: true,
      };
  bench.note({ next, earned: undefined });
}

/** Leaves a commit's work uncommitted on `base`, and measured from there, so that the next turn answers for it alone. */
export async function layForWriter(bench: Bench, id: string, commit: string, base: string): Promise<void> {
  const { place, workspace } = bench;
  const { checkout } = workspace;
  // The writer's ignored files stay where they are.
  setHead(workspace, base);
  await checkOut(workspace, base);
  await git(checkout, ['clean', '--quiet', '-ffd']);
  await snapshotBefore(place, id);
  await applyWork(workspace, commit);
  await git(checkout, ['reset', '--quiet']);
  bench.change({ base });
  await readyForWriter(bench);
  await snapshotAfter(place, id);
}

/** Installs what the work so far needs. If that fails, it is tried again after the turn, and counts then. */
async function readyForWriter(bench: Bench): Promise<void> {
  const { workspace, sitting, base, notes } = bench;
  await copyIgnored(workspace, (await sitting.given()).copied);
  const changed = (await entriesOfWork(workspace)).map(({ path }) => path);
  await installWork(
    workspace,
    { base, given: sitting.given, accepted: notes.told?.allow },
    changed,
    ownInstaller(bench),
  );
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
