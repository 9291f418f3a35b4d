import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { checkoutOn, commitsOnlyOn, deleteBranch } from '../../git/landing/branch';
import { compareTrees } from '../../git/listings';
import { findCommit } from '../../git/revisions';
import { landedOf, noteMerged } from '../../history/landed';
import type { QueueRecord } from '../../history/queues';
import { CockpitError } from '../../model/errors';
import type { QueuedSlice } from '../../model/queue';
import { isUnderWay } from '../../model/queue';
import { oneLine, someOf } from '../../model/text';
import { queueRecord } from '../../queue/ledger';
import { standingOf } from '../../queue/standing';
import { cancelRun } from '../cancel';
import { holdingsOfSlice, wayBack } from '../queue/holdings';
import { markDiscarded, removeQueueCheckouts } from '../queue/remove';
import type { Visit } from '../setup/context';
import { otherQueues, queueMeant } from './queue-meant';
import { inWorkshop } from './workshop';

/** What discarding a queue would lose, or has. */
export interface Discarding {
  version: 1;
  run: string;
  branch: string;
  result: 'ready' | 'discarded' | 'already-discarded';
  running: boolean;
  /** The branch's commit, by which git can bring it back for a while. */
  tip?: string;
  lost: {
    /** Shipped, and on no other branch. */
    shipped: Pick<QueuedSlice, 'prompt' | 'title'>[];
    /** Work in a workspace. Once that is given up, `commit` holds it. */
    unfinished: (Pick<QueuedSlice, 'prompt' | 'title' | 'question'> & { files: string[]; commit?: string })[];
    /** Commits that no slice made, and that only this branch or a workspace has. */
    commits: { id: string; subject: string }[];
  };
  notes: string[];
}

/** Says what would be lost, asks, and removes the queue's branch and workspaces. A dry run ends at `ready`. */
export async function discardQueue(context: Visit, run?: string): Promise<Discarding> {
  const { root, ask } = context;
  const record = await queueMeant(context, run);
  const { id, branch } = record;
  const found = await lossesOf(context, record);
  const isDone = record.queue.discarded && found.tip === undefined;
  const discarding: Discarding = { ...found, result: isDone ? 'already-discarded' : 'ready' };
  await requireUnused(context, branch);
  if (context.dryRun) return discarding;
  const question = {
    title: `Discard the queue's branch ${branch} and its workspaces?`,
    detail: lossText(discarding),
    action: 'Discard',
    topic: 'discard' as const,
  };
  if (!isDone && !(await ask.confirm(question))) throw new CockpitError('dismissed', 'Nothing was changed.');
  await cancelRun(context, id);
  await noteMerged(context.store, id);
  return inWorkshop(context, async () => {
    for (const slice of queueRecord({ ...context, id }).slices.filter(({ checkout }) => checkout)) {
      const unfinished = discarding.lost.unfinished.find(({ prompt }) => prompt === slice.prompt);
      const commit = await (await holdingsOfSlice(context, id, slice)).rescue();
      if (unfinished) unfinished.commit = commit;
    }
    // Marked first: what a kill leaves is then never built on, and discarding again removes it.
    markDiscarded(context, id);
    await removeQueueCheckouts(context, id);
    const tip = await findCommit(root, `refs/heads/${branch}`);
    if (tip) await deleteBranch(root, branch);
    return isDone ? discarding : { ...discarding, tip, result: 'discarded' };
  });
}

function lossText({ lost, running, result }: Discarding): string {
  const items = [
    ...lost.shipped.map(({ title }) => `${oneLine(title, 100)}: shipped, and not landed`),
    ...lost.unfinished.map(({ title, files, question, commit }) => {
      const parts = [files.length > 0 && `its changes to ${someOf(files, 3)}`, question && 'its question'];
      return `${oneLine(title, 100)}: ${parts.filter(Boolean).join(', and ') || 'its workspace'}${commit ? `. ${wayBack(commit)}` : ''}`;
    }),
    ...lost.commits.map(({ id, subject }) => `Commit ${id.slice(0, 8)} ${oneLine(subject, 100)}`),
  ];
  const [headline, nothing] =
    result === 'ready'
      ? ['This would be lost:', 'No work would be lost.']
      : ['This was discarded too:', 'No work was lost.'];
  return [
    ...(running && result === 'ready' ? ['The queue is still running, and would be stopped.'] : []),
    items.length > 0 ? headline : nothing,
    ...items.map((item) => `- ${item}`),
  ].join('\n');
}

export function discardedText(discarding: Discarding): string {
  const { result, run, branch, tip, lost, notes } = discarding;
  if (result === 'already-discarded') return [`Run ${run} was already discarded.`, ...notes].join('\n');
  if (result === 'ready') return [`Discarding removes ${branch} and its workspaces.`, lossText(discarding)].join('\n');
  const commits = lost.shipped.length + lost.commits.length > 0 && tip;
  const back = commits ? ` The branch was at ${commits.slice(0, 12)}, which git keeps for a while.` : '';
  return `Discarded ${branch} and its workspaces.${back}\n${lossText(discarding)}`;
}

async function lossesOf(visit: Visit, record: QueueRecord): Promise<Omit<Discarding, 'result'>> {
  const { root, store } = visit;
  const { id, branch, slices } = record;
  const tip = await findCommit(root, `refs/heads/${branch}`);
  // What has landed on any branch is no loss, though its commits there are copies.
  const intos = new Set(['HEAD', ...landedOf(store, id).map(({ into }) => `refs/heads/${into}`)]);
  const arrived = (await Promise.all([...intos].map((into) => standingOf(visit, record, into)))).flatMap((each) =>
    each.arrived.filter(({ isLeftOut }) => !isLeftOut),
  );
  const alone = tip ? await commitsOnlyOn(root, branch) : [];
  const isAlone = (commit?: string) => alone.some((each) => each.id === commit);
  const shipped = slices.filter(
    (slice) => isAlone(slice.tip) && !arrived.some(({ prompt }) => prompt === slice.prompt),
  );
  const known = slices.flatMap((slice) => [slice.workCommit, slice.tip]);
  // A copy of the user's prompts is no loss while they still have the files.
  const copies = await intactCopies(root, record.queue.promptCommits.filter(isAlone));
  const unfinished: Discarding['lost']['unfinished'] = [];
  const inWorkspaces: Discarding['lost']['commits'] = [];
  for (const slice of slices) {
    const { prompt, title, question, checkout, result, runId } = slice;
    if (result === 'shipped' || (checkout ?? runId) === undefined || record.queue.discarded) continue;
    // One that is under way is its runner's alone.
    const { files, commits } = await holdingsOfSlice(
      visit,
      id,
      isUnderWay(slice) ? { ...slice, checkout: undefined } : slice,
    );
    unfinished.push({ prompt, title, question, files });
    inWorkspaces.push(...commits);
  }
  return {
    version: 1,
    run: id,
    branch,
    running: !record.endedAt,
    tip,
    lost: {
      shipped: shipped.map(({ prompt, title }) => ({ prompt, title })),
      unfinished,
      commits: [
        ...alone.filter((commit) => !known.includes(commit.id) && !copies.includes(commit.id)),
        ...inWorkspaces,
      ],
    },
    notes: otherQueues(store, id),
  };
}

async function intactCopies(root: string, commits: string[]): Promise<string[]> {
  const intact: string[] = [];
  for (const commit of commits) {
    const changes = await compareTrees(root, [`${commit}^`, commit]);
    if (changes.every(({ path, after }) => !after || existsSync(join(root, path)))) intact.push(commit);
  }
  return intact;
}

async function requireUnused({ root }: Visit, branch: string): Promise<void> {
  const checkout = await checkoutOn(root, branch);
  if (checkout === undefined) return;
  throw new CockpitError(
    'refused',
    `${branch} is checked out in ${checkout}, so nothing was discarded. Switch to another branch there, then discard again.`,
  );
}
