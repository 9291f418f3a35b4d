import { join } from 'node:path';
import { stemOf } from '../../cockpit/base/names';
import { hasUnsettledClose } from '../../cockpit/close/journal';
import { isUnder } from '../../files/paths';
import { diskAt } from '../../git/disk';
import { requireBranchAtRest } from '../../git/landing/ready';
import { commitsNewTo, copiesDroppedBy } from '../../git/landing/trees';
import { compareTrees } from '../../git/listings';
import { findCommit, resolveCommit } from '../../git/revisions';
import type { QueueRecord } from '../../history/queues';
import { writersWord } from '../../history/writers-word';
import { requireNoWriter } from '../../history/writing-lock';
import { CockpitError } from '../../model/errors';
import { oneLine, someOf } from '../../model/text';
import type { OnBranch } from '../../queue/entries';
import { newFailures } from '../../queue/place';
import { clashText, type Entry, type Replayed, replay } from '../../queue/replay';
import { lostFrom, type Standing, slicesThrough, standingOf } from '../../queue/standing';
import type { Project } from '../../runs/project';
import { forAPerson } from '../../verdict/show/admitted';
import { type Arrival, keepUncommitted } from './keep-uncommitted';
import type { Landing } from './landing';
import { notesOn } from './notes';
import { otherQueues } from './queue-meant';
import type { Shop } from './workshop';

export interface LandingPlan {
  landing: Landing;
  standing: Standing;
  /** Present when the landing is `ready`. */
  work?: { arrival: Arrival; slices: OnBranch[]; replayed: Replayed; sentBack?: string[] };
}

export interface Wanted {
  /** The last slice to land. */
  through?: string;
  /** A new branch to land on, in place of the user's. */
  newBranch?: string;
  sign?: boolean;
}

/** The user's branch and its commit, provided that nothing else is at work in their checkout. */
export async function requireRest(project: Project, { queue, branch }: QueueRecord) {
  const { root, env } = project;
  await requireNoWriter(project);
  if (queue.cockpit && hasUnsettledClose(join(root, queue.cockpit.project), env))
    throw new CockpitError('busy', 'A close is under way or was interrupted, so nothing was landed.', {
      next: { action: 'close' },
    });
  const head = await requireBranchAtRest(root, queue.from);
  if (head.branch !== branch) return head;
  throw new CockpitError(
    'refused',
    `You are on the queue's own branch. Switch to ${queue.from ?? 'your own branch'}, then land again.`,
  );
}

/** Works the whole landing out. It makes commits, and moves nothing. */
export async function planLanding(
  project: Project,
  shop: Shop,
  record: QueueRecord,
  wanted: Wanted,
): Promise<LandingPlan> {
  const { root, store } = project;
  const { through, newBranch } = wanted;
  const { branch: into, commit: head } = newBranch
    ? { branch: newBranch, commit: await resolveCommit(root, 'HEAD') }
    : await requireRest(project, record);
  const standing = await standingOf(project, record, head);
  const { unlanded, waiting, arrived, place } = standing;
  const tip = await findCommit(root, `refs/heads/${record.branch}`);
  requireOnBranch(record, await lostFrom(root, tip, head, standing), tip);
  const slices = through === undefined ? waiting : slicesThrough(record, standing, through);
  const landing: Landing = {
    version: 1,
    run: record.id,
    branch: record.branch,
    into,
    result: 'already-landed',
    slices: slices.map(({ prompt, title, runId }) => ({
      prompt,
      title,
      ...writersWord(store, runId),
      requirements: forAPerson(store.tryRead(runId ?? '')?.requirements),
    })),
    commits: [],
    needsGates: false,
    kept: [],
    left: standing.entries.flatMap((entry) =>
      'slice' in entry && !slices.includes(entry.slice) ? stemOf(entry.slice.prompt) : [],
    ),
    problems: [],
    notes: [...(await notesOn(root, record, standing, head, slices)), ...otherQueues(store, record.id)],
    from: head,
  };
  const last = slices.at(-1);
  if (!last && arrived.length === 0) throw nothingShipped(record, unlanded);
  if (!last) return { landing, standing };

  const upToLast = standing.entries.slice(
    0,
    standing.entries.findIndex((entry) => 'slice' in entry && entry.slice === last) + 1,
  );
  const entries = upToLast.filter((entry) => 'prompts' in entry || slices.includes(entry.slice));
  const prompts = entries.flatMap((entry) => ('prompts' in entry ? entry.prompts : []));
  const arrival = { head, prompts, built: [...arrived, ...unlanded].map(({ prompt }) => prompt), place };
  const own = new Set([...prompts, ...slices.flatMap((slice) => [slice.workCommit, slice.tip])]);
  const stopped = async (by: Landing) => {
    const commits = (await commitsNewTo(root, [head], last.tip)).filter(({ id }) => own.has(id));
    return { standing, landing: { ...by, commits } };
  };
  const replayed = await replayOn(shop, record, arrival, entries, wanted.sign);
  const skipped = upToLast.flatMap((entry) =>
    'slice' in entry && entry.slice.result !== 'shipped' ? entry.slice.title : [],
  );
  const sentBack = skipped.length > 0 ? skipped : undefined;
  if ('kind' in replayed)
    return stopped({
      ...landing,
      result: 'conflict',
      without: sentBack && !('kind' in (await replayOn(shop, record, arrival, upToLast))) ? sentBack : undefined,
      problems:
        replayed.kind === 'conflict' ? replayed.files : [`${stemOf(replayed.prompt)} ${clashText(replayed, someOf)}`],
    });
  if ('unsettled' in replayed) return stopped({ ...landing, result: 'cockpit-conflict', problems: replayed.unsettled });
  const kept = newBranch ? { shared: [] } : await keepUncommitted(shop, arrival, replayed.tip);
  if (!('shared' in kept)) return stopped(stoppedByUncommitted(landing, kept));
  const differing = await compareTrees(root, [last.tip, replayed.tip]);
  return {
    standing,
    work: { arrival, slices, replayed, sentBack },
    landing: {
      ...landing,
      result: 'ready',
      commits: await commitsNewTo(root, [head], replayed.tip),
      needsGates: Boolean(last.untested) || differing.some(({ path }) => !isUnder(place?.own ?? [], path)),
      kept: kept.shared,
    },
  };
}

/** Afterwards the check has no failure that is new. */
async function replayOn(shop: Shop, { queue }: QueueRecord, arrival: Arrival, entries: Entry[], sign?: boolean) {
  const { root, clone } = shop;
  const { head, prompts, built, place } = arrival;
  const disk = diskAt(root);
  const deleted = (await copiesDroppedBy(root, head, prompts)).filter(
    (path) => !built.includes(path) && !('stats' in disk(path)),
  );
  const usersOwn = new Set(
    prompts.length > 0 ? (await compareTrees(root, [queue.base, head])).map(({ path }) => path) : [],
  );
  try {
    const replayed = await replay({ root, clone, shelf: queue.cockpit, sign, usersOwn, deleted }, head, entries);
    const failures = 'tip' in replayed ? await newFailures(root, place, head, replayed.tip) : [];
    if (failures.length === 0) return replayed;
    return { unsettled: failures.map(({ rule, file, line, message }) => `${rule} ${file}:${line} ${message}`) };
  } catch (error) {
    if (!(error instanceof CockpitError) || ['git', 'no-git', 'storage'].includes(error.code)) throw error;
    return { unsettled: [error.message] };
  }
}

export function stoppedByUncommitted(landing: Landing, by: { conflicts: string[] } | { unsettled: string[] }): Landing {
  return { ...landing, result: 'uncommitted-conflict', problems: 'conflicts' in by ? by.conflicts : by.unsettled };
}

function requireOnBranch({ branch, id }: QueueRecord, lost: OnBranch[], tip?: string): void {
  if (lost.length === 0) return;
  const names = someOf(lost.map(({ prompt }) => stemOf(prompt)));
  throw new CockpitError(
    'refused',
    tip
      ? `${branch} has been rewritten, and no longer holds the commits that run ${id} checked (${names}). Merge it with git if you trust it, or discard the queue.`
      : `The branch ${branch} is gone, with ${names}. Git may still have its commits: make the branch again at ${lost.at(-1)?.tip.slice(0, 12)}, or discard the queue.`,
  );
}

function nothingShipped({ id, endedAt, slices }: QueueRecord, held: OnBranch[]): CockpitError {
  const next = { action: endedAt ? 'show-run' : 'follow-run', run: id } as const;
  const sentBack = someOf(
    slices.flatMap(({ title, workCommit, result }) =>
      workCommit && result !== 'shipped' ? `"${oneLine(title, 80)}"` : [],
    ),
  );
  const why = sentBack
    ? `You sent back ${sentBack}${held.length > 0 ? ', which the other slices need' : ''}`
    : `No slice of run ${id} has shipped${endedAt ? '' : ' yet'}`;
  return new CockpitError('refused', `${why}, so there is nothing to land.`, { next });
}
