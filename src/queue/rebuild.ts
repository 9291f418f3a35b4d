// The branch after a slice has been changed or taken out: the slices that came after it are replayed and tested.

import { runChild } from '../engine/interpret';
import { gatesOfAll } from '../engine/plan/queue';
import { takeClone } from '../engine/workspace/use';
import { git } from '../git/git';
import { commitsNewTo } from '../git/landing/trees';
import { oldTipsOf } from '../history/queues';
import { CockpitError } from '../model/errors';
import { isUnderWay, type QueuedSlice, withDependents } from '../model/queue';
import { count } from '../model/text';
import { giveBack } from '../workspace/pool';
import type { Clone } from '../workspace/workspace';
import type { Sitting } from './bench';
import { type BranchChange, changeBranch, offBranch } from './branch';
import { commitOf, entriesOf } from './entries';
import { DROPPED, forgetWork, queueRecord, tipOf } from './ledger';
import { type Entry, type Replayed, replay } from './replay';

/** Where the first of these slices stands on the branch: the commit before it, and all that follows it but for them. */
export async function placeOnBranch({ scope }: Sitting, prompts: string[]): Promise<{ onto: string; later: Entry[] }> {
  const record = queueRecord(scope);
  const entries = await entriesOf(scope, record);
  const isNamed = (entry: Entry) => 'slice' in entry && prompts.includes(entry.slice.prompt);
  const first = entries.find(isNamed);
  if (!first) return { onto: tipOf(scope), later: [] };
  const onto = (await git(scope.root, ['rev-parse', `${commitOf(first)}^`])).trim();
  return { onto, later: entries.slice(entries.indexOf(first)).filter((entry) => !isNamed(entry)) };
}

/**
 * Moves the branch to `onto` with the `later` entries on it, in one step with the `change` that calls for that. If
 * they conflict or fail the gates, they join it again one by one, so that the trouble goes to the slice that causes it.
 */
export async function rebuild(
  sitting: Sitting,
  onto: string,
  later: Entry[],
  change: BranchChange['slices'],
): Promise<void> {
  const { scope } = sitting;
  const { queue, slices } = queueRecord(scope);
  const moving = later.flatMap((entry) => ('slice' in entry ? entry.slice : []));
  const whole = await replayed(sitting, onto, later);
  const fits = whole && (moving.length === 0 || (await passes(sitting, whole.tip, change)));
  const result = fits
    ? whole
    : await replayed(
        sitting,
        onto,
        later.filter((entry) => 'prompts' in entry),
      );
  if (!result || scope.signal.aborted) throw new CockpitError('refused', 'The queue stopped before it was done.');

  const moved = moving.map((slice, at): [string, Partial<QueuedSlice>] => {
    const closed = result.slices.get(slice.prompt);
    if (!closed) return [slice.prompt, offBranch(scope, slice)];
    // One that was sent back is being worked on where it stood.
    const base = slice.result === 'shipped' ? closed.base : slice.base;
    return [slice.prompt, { ...closed, base, untested: at < moving.length - 1 }];
  });
  const before = tipOf(scope);
  const own = new Set([...queue.promptCommits, ...slices.flatMap(({ workCommit, tip }) => [workCommit, tip])]);
  const strangers = (await commitsNewTo(scope.root, [onto], before)).filter(({ id }) => !own.has(id));
  await git(scope.root, ['update-ref', `${oldTipsOf(scope.id)}/${before}`, before]);
  await changeBranch(scope, {
    tip: result.tip,
    slices: new Map([...moved, ...change]),
    promptCommits: [...new Set(queue.promptCommits.map((commit) => result.prompts.get(commit) ?? commit))],
    stray: strangers.at(-1)?.id,
  });
  if (!fits) for (const { prompt, result } of moving) if (result === 'shipped') sitting.wanted.add(prompt);
}

/** Takes a slice off the branch, with all that need it. Their prompts stay queued. */
export async function leaveOut(sitting: Sitting, prompt: string): Promise<void> {
  const { scope } = sitting;
  const { slices } = queueRecord(scope);
  const named = withDependents(slices, [prompt]);
  const leaving = slices.filter((slice) => named.includes(slice.prompt) && slice.workCommit);
  if (leaving.length === 0 || leaving.some(isUnderWay)) return;
  scope.log.step(scope.id, `Leaving out ${count(leaving.length, 'slice')}`);
  const title = slices.find((slice) => slice.prompt === prompt)?.title;
  const change = leaving.map(({ prompt: each, workCommit = '' }): [string, Partial<QueuedSlice>] => {
    const why = each === prompt ? 'You left it out.' : `It was left out with "${title}", which it needs.`;
    return [each, { ...DROPPED, reason: `${why} Its work is kept in commit ${workCommit.slice(0, 12)}.` }];
  });
  const { onto, later } = await placeOnBranch(sitting, named);
  await rebuild(sitting, onto, later, new Map(change));
  for (const slice of leaving) forgetWork(scope, slice.prompt);
}

async function replayed({ scope }: Sitting, onto: string, entries: Entry[]): Promise<Replayed | undefined> {
  let taken: Clone | undefined;
  const clone = async () => (taken = await takeClone(scope, { ...scope.runner, job: scope.id }));
  try {
    const result = await replay({ clone, root: scope.root, shelf: queueRecord(scope).queue.cockpit }, onto, entries);
    return 'kind' in result ? undefined : result;
  } finally {
    if (taken) await giveBack(scope.store, taken);
  }
}

async function passes({ scope, plan }: Sitting, commit: string, change: BranchChange['slices']): Promise<boolean> {
  const record = queueRecord(scope);
  const staying = record.slices.flatMap((slice) =>
    ({ ...slice, ...change.get(slice.prompt) }).workCommit ? slice.prompt : [],
  );
  const planned = plan.slices.filter(({ prompt }) => staying.includes(prompt));
  const gates = gatesOfAll(planned);
  if (!gates) return false;
  const trial = { kind: 'trial' as const, site: plan.site, commit, gates, writer: planned[0]?.attempt.task.agent };
  const facts = { relation: 'gates' as const, asked: 'Run the gates on the rebuilt branch' };
  const { outcome, gates: ran = [] } = await runChild(scope, record, facts, trial, { checks: [] });
  return outcome === 'reported' && ran.length > 0 && ran.every(({ result }) => result === 'passed');
}
