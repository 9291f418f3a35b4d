// Slices join the branch one at a time. Whatever cuts that off, it starts again from the commit that was earned.

import { bullets, code, paragraphs, pathCode, quoted } from '../brief/markdown';
import { gatesOfAll } from '../engine/plan/queue';
import { turnAfter } from '../engine/plan/turn';
import { runGatesIn } from '../engine/steps/gates';
import { approved } from '../engine/workspace/hooks';
import { installer, installFor } from '../engine/workspace/use';
import { CHECK, failed, passed } from '../evidence/checks';
import { gateChecks } from '../evidence/writing';
import { carry } from '../git/carry';
import { type Commit, readCommits } from '../git/commits';
import { git } from '../git/git';
import { commitIndex } from '../git/plain-commits';
import { CockpitError } from '../model/errors';
import type { GateResult } from '../model/record';
import { oneLine, someOf } from '../model/text';
import { copyIgnored, resetFiles } from '../workspace/files';
import { commitHooks } from '../workspace/hooks';
import type { Workspace } from '../workspace/workspace';
import type { Bench } from './bench';
import { changeBranch } from './branch';
import { type Closed, closeSlice } from './close';
import { closingOf } from './entries';
import { queueRecord, SHIPPED, tipOf } from './ledger';
import { type Earned, notesOf } from './notes';
import { layForWriter } from './open';
import { placeOnBranch, rebuild } from './rebuild';
import { applyWork, type Clash, clashText, repeatedNumbers } from './replay';

/** Why work that had earned `ship` does not fit the branch. Its writer can mend that. */
export interface Misfit {
  reason: string;
  onto: string;
}

/** A slice's commit on its way to `onto`, under run `id`. */
interface Joining {
  bench: Bench;
  workspace: Workspace;
  id: string;
  earned: Earned;
  work: Commit;
  onto: string;
}

const CLASH_ADVICE = {
  conflict: 'Your work conflicts with it in these files. Keep what both meant, and leave no conflict marker:',
  migration: 'These migrations have the same number. Give yours the next free one, and leave the other as it is:',
};

/**
 * Puts it last, or in its old place if it was sent back. `asEarned`: the slice's workspace holds the work, staged,
 * and nothing has happened in it since.
 */
export async function joinBranch(bench: Bench, earned: Earned, asEarned: boolean): Promise<Misfit | undefined> {
  const { sitting, slice } = bench;
  const { scope } = sitting;
  const record = queueRecord(scope);
  const missing = record.slices.find(({ prompt, workCommit }) => slice.needs.includes(prompt) && !workCommit);
  if (missing)
    throw new CockpitError(
      'refused',
      `The slice has passed, but it needs "${missing.title}", which is no longer on the branch.`,
    );
  const place = slice.workCommit ? await placeOnBranch(sitting, [slice.prompt]) : undefined;
  const onto = place?.onto ?? tipOf(scope);
  const isTested = asEarned && onto === earned.base && Boolean(earned.isTested);
  const workspace = isTested ? bench.workspace : await bench.spare();
  const work = (await readCommits(scope.root, [earned.commit]))(earned.commit);
  const shelf = record.queue.cockpit;
  const clash = isTested && shelf ? await repeatedNumbers(workspace.checkout, work.id, shelf) : undefined;
  const joining = { bench, workspace, earned, work, onto };
  const closed =
    isTested && !clash && (await commitHooks(workspace)).length === 0
      ? await close({ ...joining, id: scope.id }, work.id)
      : await bench.underRun('Add to the branch', ({ id }) => {
          if (clash) return clashed({ ...joining, id }, clash);
          return isTested ? closeTested({ ...joining, id }) : tryOnto({ ...joining, id });
        });
  if ('reason' in closed) return closed;
  await carry({ cwd: workspace.checkout, env: {} }, scope.root, closed.tip, onto);
  await bench.leaveSpare();
  const slices = new Map([[slice.prompt, { ...closed, ...SHIPPED }]]);
  await (place ? rebuild(sitting, closed.tip, place.later, slices) : changeBranch(scope, { tip: closed.tip, slices }));
  bench.note({ sentBack: undefined, asShipped: undefined });
  return undefined;
}

function closeTested(joining: Joining): Promise<Closed> {
  const { bench, id, work } = joining;
  bench.place.store.update(id, { checks: [passed(CHECK.gate, 'the commit hooks passed')], outcome: 'reported' });
  return close(joining, work.id);
}

/** The install and the gates, on the work together with what the branch has gained. */
async function tryOnto(joining: Joining): Promise<Closed | Misfit> {
  const { bench, workspace, id, work, onto } = joining;
  const { place, sitting, planned } = bench;
  const { slices, queue } = queueRecord(place);
  const { ignored, copied } = await sitting.given();
  await resetFiles(workspace, onto, onto);
  const clash = await applyWork(workspace, work.id, queue.cockpit);
  if (clash) return clashed(joining, clash);
  await copyIgnored(workspace, copied);
  const tree = (await git(workspace.checkout, ['write-tree'])).trim();
  const broken = await installFor(workspace, {
    ignored,
    untracked: copied,
    tree,
    run: installer(place, id, workspace),
  });
  if (broken) return red(joining, [broken]);

  const commit = work.parent === onto ? work.id : await commitIndex(workspace.checkout, onto, work.message);
  // A slice that was sent back stands before some of the others, whose gates may name what they have built.
  const others = bench.slice.workCommit
    ? []
    : slices.flatMap(({ prompt, result }) => (result === 'shipped' ? prompt : []));
  const plan = gatesOfAll([planned, ...sitting.plan.slices.filter(({ prompt }) => others.includes(prompt))]);
  const { gates, checks } = await runGatesIn(place, id, workspace, tree, plan ?? planned.attempt.gates);
  if (gates.length === 0 || gates.some(({ result }) => result !== 'passed')) return red(joining, gates);
  place.store.update(id, { gates, checks: [...gateChecks(gates), ...checks], outcome: 'reported' });
  const details = gates.map(({ detail }) => detail).join('; ');
  return close(joining, commit, [`- **Gates on ${code(onto.slice(0, 7))} with this slice** : ${details}`]);
}

async function close(joining: Joining, commit: string, evidence: string[] = []): Promise<Closed> {
  const { bench, workspace, id, earned, work, onto } = joining;
  const { place, planned, notes } = bench;
  const said = { ...earned, evidence: [...earned.evidence, ...evidence] };
  const closing = closingOf(planned.inCockpit ? planned.prompt : undefined, notes, said);
  const shelf = queueRecord(place).queue.cockpit;
  return closeSlice(workspace, shelf, closing, { base: onto, commit, built: work }, async (usual, restage) => {
    const hooks = await commitHooks(workspace);
    const tried = (message: string) => approved(place, id, workspace, hooks, { head: commit, message, restage });
    const first = await tried(usual);
    // A hook that wants a ticket in each message has passed the work's.
    const last =
      first.refused?.command === 'commit-msg' ? await tried(`${work.message.split('\n')[0]} (close)`) : first;
    if (last.refused) throw refusal(last.refused);
    return commitIndex(workspace.checkout, commit, last.message);
  });
}

export function refusal({ command, detail, output }: GateResult): CockpitError {
  const advice =
    command === 'commit-msg' &&
    "The commit message starts with the slice's title. Change the title in the prompt, and run the queue again.";
  return new CockpitError(
    'git',
    [`The slice cannot be committed: ${detail}.`, output, advice].filter(Boolean).join('\n'),
  );
}

function clashed(joining: Joining, clash: Clash): Promise<Misfit> {
  const reason = `On top of the queue's branch, this slice ${clashText(clash, someOf)}`;
  joining.bench.place.store.update(joining.id, { checks: [failed(CHECK.gate, reason)], outcome: 'reported' });
  const news = paragraphs(CLASH_ADVICE[clash.kind], quoted(bullets(clash.files.map(pathCode))));
  return handBack(joining, `${reason}.`, [news], clash.kind === 'conflict' ? clash.files : []);
}

function red(joining: Joining, gates: GateResult[]): Promise<Misfit> {
  const { bench, id, earned, onto } = joining;
  const { store } = bench.place;
  const what =
    onto === earned.base
      ? 'With only the files that would be committed'
      : "Together with the newer work on the queue's branch";
  const { news } = turnAfter(store, store.update(id, { gates, checks: gateChecks(gates), outcome: 'reported' }));
  const details = gates.filter(({ result }) => result !== 'passed').map(({ detail }) => detail);
  const told = [`${what}, your work does not pass.`, ...(news.length > 0 ? news : details)];
  return handBack(joining, `${what}, ${details.join('; ')}.`, told);
}

async function handBack(
  { bench, id, earned, onto }: Joining,
  reason: string,
  news: string[],
  conflicts: string[] = [],
): Promise<Misfit> {
  const { store, signal } = bench.place;
  if (signal.aborted) throw new CockpitError('refused', 'The queue stopped before this slice was done.');
  await layForWriter(bench, id, earned.commit, onto);
  const last = store.read(bench.slice.runId ?? id);
  const moved =
    onto === earned.base
      ? []
      : [
          'The branch has changed since you began. Your checkout now has it as it is, with your work on top.',
          ...steering(bench),
        ];
  const turn = { ...turnAfter(store, last), news: [...moved, ...news] };
  bench.note({ earned: undefined, conflicts, next: { turn, after: last.id, measureFrom: id } });
  return { reason, onto };
}

/** What the user has asked of the other slices. A writer that does not know it may undo it. */
function steering({ place, slice }: Bench): string[] {
  return queueRecord(place).slices.flatMap(({ prompt, title, dropped, workCommit }) => {
    const name = code(oneLine(title, 100));
    if (dropped) return `The user has left out the slice ${name}. Do not bring its work back.`;
    const asked = workCommit && prompt !== slice.prompt ? (notesOf(place, prompt).told?.later ?? []) : [];
    if (asked.length === 0) return [];
    return paragraphs(
      `The writer of the slice ${name} was told this. Your code and your tests must not undo it:`,
      ...asked.map(quoted),
    );
  });
}
