// Slices join the branch one at a time. Whatever cuts that off, it starts again from the commit that was earned.

import { bullets, code, paragraphs, pathCode, quoted } from '../../brief/markdown';
import { git, runGit, splitNul } from '../../git/git';
import { commitIndex } from '../../git/plain-commits';
import { reclaimBranch } from '../../history/queue-branch';
import { checkoutsOf, shipped } from '../../history/queues';
import { snapshotAfter, snapshotBefore } from '../../history/snapshots';
import { CockpitError } from '../../model/errors';
import type { GateResult, RunRecord } from '../../model/record';
import { oneLine, someOf } from '../../model/text';
import { CHECK, failed, passed } from '../../verdict/checks/names';
import { gateChecks } from '../../verdict/checks/writing';
import type { Step } from '../plan/step';
import { turnAfter } from '../plan/turn';
import { findStep, ownSteps } from '../plan/walk';
import { bringBack, setAside } from './aside';
import type { Bench } from './bench';
import { furnish, resetCheckout, setUp, untrackedIn } from './checkout';
import { type Closed, closeSlice } from './close';
import { approved, hooksIn } from './hooks';
import { inRoom } from './in-room';
import { changeQueue, queueRecord, tipOf } from './ledger';
import type { Earned } from './notes';
import { moveBranch } from './trial';

/** Why work that had earned `ship` does not fit the branch. Its writer can mend that. */
export interface Misfit {
  reason: string;
  tip: string;
}

/** `asEarned`: the checkout holds the work, staged, and nothing has happened in it since. */
export async function joinBranch(bench: Bench, earned: Earned, asEarned: boolean): Promise<Misfit | undefined> {
  const { scope } = bench.shop;
  const tip = tipOf(scope);
  const isTested = asEarned && tip === earned.base && !earned.ignored?.length && !earned.retest;
  const closed =
    isTested && (await hooksIn(bench.room)).names.length === 0
      ? await closeSlice(bench, earned, async (message) => message)
      : await bench.underRun('Join the branch', (run) => tryOnTip(bench, run, earned, tip, isTested));
  if ('reason' in closed) return closed;
  const record = queueRecord(scope);
  changeQueue(scope, await reclaimBranch(scope.root, { ...record, checkouts: checkoutsOf(scope.store, scope.id) }));
  // Stored first, so that a crash between the two can be told from the branch.
  bench.change(closed);
  await moveBranch(scope, record.branch, closed.tip, tip);
  changeQueue(scope, { tip: closed.tip });
  bench.change(shipped(bench.slice));
  return undefined;
}

async function tryOnTip(bench: Bench, run: RunRecord, earned: Earned, tip: string, isTested: boolean) {
  const { place, room, shop } = bench;
  const { store, root } = place;
  const handBack = async (reason: string, news: string[], conflicts: string[] = []): Promise<Misfit> => {
    if (place.signal.aborted) throw new CockpitError('refused', 'The queue stopped before it was done.');
    await layForWriter(bench, run.id, earned, tip);
    const last = store.read(bench.slice.runId ?? run.id);
    const moved =
      tip === earned.base ? [] : ['Other work has joined the branch since you began, and is now in your checkout.'];
    const turn = { ...turnAfter(store, last), news: [...moved, ...news] };
    bench.note({ earned: undefined, conflicts, next: { turn, after: last.id, measureFrom: run.id } });
    return { reason, tip };
  };
  const red = (what: string, gates: GateResult[]) => {
    const record = store.update(run.id, { gates, checks: gateChecks(gates), outcome: 'reported' });
    const details = gates.filter(({ result }) => result !== 'passed').map(({ detail }) => detail);
    const { news } = turnAfter(store, record);
    return handBack(`${what}, ${details.join('; ')}.`, [
      `${what}, your work does not pass.`,
      ...(news.length > 0 ? news : details),
    ]);
  };

  if (!isTested) {
    setAside(room, earned.commit, earned.ownIgnored);
    await resetCheckout(room, tip);
    furnish(room, shop.site);
    const conflicts = await apply(root, earned.commit);
    if (conflicts.length > 0) {
      const reason = `It conflicts with the branch in ${someOf(conflicts)}`;
      store.update(run.id, { checks: [failed(CHECK.gate, reason)], outcome: 'reported' });
      const advice = 'Your work conflicts with it in these files. Keep what both meant, and leave no conflict marker:';
      return handBack(`${reason}.`, [paragraphs(advice, quoted(bullets(conflicts.map(pathCode))))], conflicts);
    }
    const setup = await setUp(place, run.id, room, shop.site);
    if (setup && setup.result !== 'passed') return red(whatWasTried(earned, tip), [setup]);
  }

  const hooks = await hooksIn(room);
  const restage = () => git(root, ['add', '--update']);
  const before = await git(root, ['write-tree']);
  const approval = await approved(
    bench,
    run.id,
    hooks,
    { head: tip, message: oneLine(bench.slice.title, 72) },
    restage,
  );
  if (approval.refused?.command === 'pre-commit') return red('At its commit', [approval.refused]);
  if (approval.refused) throw refusal(approval.refused);
  const commit = await commitIndex(root, tip, approval.message);

  const evidence = [...earned.evidence];
  if (!isTested || before !== (await git(root, ['write-tree']))) {
    const gating = inRoom(gatesOf(bench), room, shop.site.folder, tip, await untrackedIn(room));
    await shop.scope.runTree(place, run, gating, { checks: [] });
    const { gates = [] } = store.read(run.id);
    if (gates.length === 0 || gates.some(({ result }) => result !== 'passed'))
      return red(whatWasTried(earned, tip), gates);
    evidence.push(
      `- **Gates on ${code(tip.slice(0, 7))} with this slice** : ${gates.map(({ detail }) => detail).join('; ')}`,
    );
  } else store.update(run.id, { checks: [passed(CHECK.gate, 'the commit hooks passed')], outcome: 'reported' });

  const closed: Closed = await closeSlice(bench, { ...earned, base: tip, commit, evidence }, async (message, stage) => {
    const tried = (text: string) => approved(bench, run.id, hooks, { head: commit, message: text }, stage);
    const first = await tried(message);
    // A hook that wants a ticket in each message has just passed the work's.
    const close =
      first.refused?.command === 'commit-msg' ? await tried(approval.message.replace(/$/m, ' (close)')) : first;
    if (close.refused) throw refusal(close.refused);
    return close.message;
  });
  return closed;
}

function whatWasTried({ base, ignored = [] }: Earned, tip: string): string {
  const tried = tip === base ? 'As it would be committed' : 'On the combined code';
  return ignored.length > 0 ? `${tried}, without ${someOf(ignored)}, which git ignores` : tried;
}

function refusal({ command, detail, output }: GateResult): CockpitError {
  const advice =
    command === 'commit-msg' && "The message is the slice's title. Change that in its prompt, and run the queue again.";
  return new CockpitError('git', [`It cannot be committed: ${detail}.`, output, advice].filter(Boolean).join('\n'));
}

/** The slice's own gates, and those of every slice that is on the branch. */
function gatesOf({ shop, planned }: Bench): Step {
  const onBranch = new Set(
    queueRecord(shop.scope).slices.flatMap(({ prompt, result }) => (result === 'shipped' ? prompt : [])),
  );
  const steps = [planned, ...shop.planned.filter(({ prompt }) => onBranch.has(prompt))].flatMap(
    ({ step }) => findStep(ownSteps(step), 'gates') ?? [],
  );
  const [own] = steps;
  if (!own) throw new Error('A slice needs its gates');
  return {
    ...own,
    gates: { ...own.gates, approved: {}, commands: [...new Set(steps.flatMap(({ gates }) => gates.commands))] },
  };
}

/** Stages a commit's changes on top of the checkout's. Answers with the files that conflict. */
async function apply(root: string, commit: string): Promise<string[]> {
  const result = await runGit(root, ['-c', 'rerere.enabled=false', 'cherry-pick', '--no-commit', commit]);
  if (result.exitCode === 0) return [];
  const conflicts = splitNul(await git(root, ['diff-files', '-z', '--name-only', '--diff-filter=U']));
  if (conflicts.length > 0) return [...new Set(conflicts)];
  throw new CockpitError('git', `Its work could not be put on the branch: ${oneLine(result.stderr, 600)}`);
}

/** Leaves the work uncommitted on the tip, and measured from there, so that the next turn answers for it alone. */
async function layForWriter(bench: Bench, id: string, earned: Earned, tip: string): Promise<void> {
  const { place, room, shop } = bench;
  setAside(room, earned.commit, earned.ownIgnored);
  await resetCheckout(room, tip);
  furnish(room, shop.site);
  await setUp(place, id, room, shop.site);
  bench.note({ leftovers: await untrackedIn(room) });
  await snapshotBefore(place, id);
  await apply(place.root, earned.commit);
  await git(place.root, ['reset', '--quiet']);
  bringBack(room, earned.commit, earned.ownIgnored);
  await snapshotAfter(place, id);
  bench.change({ base: tip });
}
