// Slices join the branch one at a time. Whatever cuts that off, it starts again from the commit that was earned.

import { bullets, code, paragraphs, pathCode, quoted } from '../../brief/markdown';
import { carry } from '../../git/carry';
import { git, runGit, splitNul } from '../../git/git';
import { commitIndex } from '../../git/plain-commits';
import { reclaimBranch } from '../../history/queue-branch';
import { shipped } from '../../history/queues';
import { snapshotAfter, snapshotBefore } from '../../history/snapshots';
import { CockpitError } from '../../model/errors';
import type { GateResult, RunRecord } from '../../model/record';
import { oneLine, someOf } from '../../model/text';
import { CHECK, failed, passed } from '../../verdict/checks/names';
import { gateChecks } from '../../verdict/checks/writing';
import { copyIgnored, resetFiles } from '../../workspace/files';
import { commitHooks } from '../../workspace/hooks';
import { checkOut, setHead } from '../../workspace/repository';
import type { Workspace } from '../../workspace/workspace';
import type { GatePlan } from '../plan/task';
import { turnAfter } from '../plan/turn';
import { findStep, ownSteps } from '../plan/walk';
import { runGatesIn } from '../steps/gates';
import { approved } from '../workspace/hooks';
import { installer, installFor } from '../workspace/use';
import type { Bench } from './bench';
import { moveBranch } from './branch';
import { type Closed, closeSlice } from './close';
import { changeQueue, queueRecord, tipOf } from './ledger';
import type { Earned } from './notes';
import { readyForWriter } from './open';

/** Why work that had earned `ship` does not fit the branch. Its writer can mend that. */
export interface Misfit {
  reason: string;
  tip: string;
}

/** `asEarned`: the slice's workspace holds the work, staged, and nothing has happened in it since. */
export async function joinBranch(bench: Bench, earned: Earned, asEarned: boolean): Promise<Misfit | undefined> {
  const { scope } = bench.shop;
  const tip = tipOf(scope);
  const isTested = asEarned && tip === earned.base && Boolean(earned.isTested);
  const workspace = isTested ? bench.workspace : await bench.spare();
  const closed =
    isTested && (await commitHooks(workspace)).length === 0
      ? await closeSlice(bench, workspace.checkout, earned, async (message) => message)
      : await bench.underRun('Join the branch', (run) => tryOnTip(bench, workspace, run, earned, { tip, isTested }));
  if ('reason' in closed) return closed;
  await carry({ cwd: workspace.checkout, env: {} }, scope.root, closed.tip, tip);
  const record = queueRecord(scope);
  changeQueue(scope, await reclaimBranch(scope.root, record));
  // Stored first, so that a crash between the two can be told from the branch.
  bench.change(closed);
  await moveBranch(scope, record.branch, closed.tip, tip);
  changeQueue(scope, { tip: closed.tip });
  bench.change(shipped(bench.slice));
  return undefined;
}

async function tryOnTip(
  bench: Bench,
  workspace: Workspace,
  run: RunRecord,
  earned: Earned,
  { tip, isTested }: { tip: string; isTested: boolean },
) {
  const { place, shop } = bench;
  const { store } = place;
  const { checkout: root } = workspace;
  const writeTree = async () => (await git(root, ['write-tree'])).trim();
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
    const { ignored, copied } = await shop.given();
    await resetFiles(workspace, tip, tip);
    const conflicts = await apply(root, earned.commit);
    if (conflicts.length > 0) {
      const reason = `It conflicts with the branch in ${someOf(conflicts)}`;
      store.update(run.id, { checks: [failed(CHECK.gate, reason)], outcome: 'reported' });
      const advice = 'Your work conflicts with it in these files. Keep what both meant, and leave no conflict marker:';
      return handBack(`${reason}.`, [paragraphs(advice, quoted(bullets(conflicts.map(pathCode))))], conflicts);
    }
    await copyIgnored(workspace, copied);
    const need = { ignored, untracked: copied, tree: await writeTree(), run: installer(place, run.id, workspace) };
    const broken = await installFor(workspace, need);
    if (broken) return red(whatWasTried(earned, tip), [broken]);
  }

  const hooks = await commitHooks(workspace);
  const before = await writeTree();
  const due = hooks.filter(({ event }) => !isTested || event !== 'pre-commit');
  const approval = await approved(place, run.id, workspace, due, {
    head: tip,
    message: oneLine(bench.slice.title, 72),
  });
  if (approval.refused?.command === 'pre-commit') return red('At its commit', [approval.refused]);
  if (approval.refused) throw refusal(approval.refused);
  const commit = await commitIndex(root, tip, approval.message);

  const evidence = [...earned.evidence];
  const tree = await writeTree();
  if (!isTested || tree !== before) {
    const { gates, checks } = await runGatesIn(place, run.id, workspace, tree, gatesOf(bench));
    store.update(run.id, { gates, checks: [...gateChecks(gates), ...checks], outcome: 'reported' });
    if (gates.length === 0 || gates.some(({ result }) => result !== 'passed'))
      return red(whatWasTried(earned, tip), gates);
    evidence.push(
      `- **Gates on ${code(tip.slice(0, 7))} with this slice** : ${gates.map(({ detail }) => detail).join('; ')}`,
    );
  } else store.update(run.id, { checks: [passed(CHECK.gate, 'the commit hooks passed')], outcome: 'reported' });

  const closed: Closed = await closeSlice(
    bench,
    root,
    { ...earned, base: tip, commit, evidence },
    async (message, restage) => {
      const tried = (text: string) =>
        approved(place, run.id, workspace, hooks, { head: commit, message: text, restage });
      const first = await tried(message);
      // A hook that wants a ticket in each message has just passed the work's.
      const close =
        first.refused?.command === 'commit-msg' ? await tried(approval.message.replace(/$/m, ' (close)')) : first;
      if (close.refused) throw refusal(close.refused);
      return close.message;
    },
  );
  return closed;
}

function whatWasTried({ base }: Earned, tip: string): string {
  return tip === base ? 'As it would be committed' : 'On the combined code';
}

function refusal({ command, detail, output }: GateResult): CockpitError {
  const advice =
    command === 'commit-msg' && "The message is the slice's title. Change that in its prompt, and run the queue again.";
  return new CockpitError('git', [`It cannot be committed: ${detail}.`, output, advice].filter(Boolean).join('\n'));
}

/** The slice's own gates, and those of every slice that is on the branch. */
function gatesOf({ shop, planned }: Bench): GatePlan {
  const onBranch = new Set(
    queueRecord(shop.scope).slices.flatMap(({ prompt, result }) => (result === 'shipped' ? prompt : [])),
  );
  const steps = [planned, ...shop.planned.filter(({ prompt }) => onBranch.has(prompt))].flatMap(
    ({ step }) => findStep(ownSteps(step), 'gates') ?? [],
  );
  const [own] = steps;
  if (!own) throw new Error('A slice needs its gates');
  return { ...own.gates, approved: {}, commands: [...new Set(steps.flatMap(({ gates }) => gates.commands))] };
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
  const { place, workspace } = bench;
  const { checkout } = workspace;
  // The writer's ignored files stay where they are.
  setHead(workspace, tip);
  await checkOut(workspace, tip);
  await git(checkout, ['clean', '--quiet', '-ffd']);
  await snapshotBefore(place, id);
  await apply(checkout, earned.commit);
  await git(checkout, ['reset', '--quiet']);
  bench.change({ base: tip });
  await readyForWriter(bench);
  await snapshotAfter(place, id);
}
