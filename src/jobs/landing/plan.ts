import { join } from 'node:path';
import { stemOf } from '../../cockpit/base/names';
import { hasUnsettledClose } from '../../cockpit/close/journal';
import { requireBranchAtRest } from '../../git/landing/ready';
import { commitsNewTo, isAncestor, type Workshop } from '../../git/landing/trees';
import type { QueueRecord } from '../../history/queues';
import { writersWord } from '../../history/writers-word';
import { requireNoWriter } from '../../history/writing-lock';
import { CockpitError } from '../../model/errors';
import { oneLine, someOf } from '../../model/text';
import type { Project } from '../../runs/project';
import { type Arrival, type Combined, combineCommits, keepUncommitted } from './combine';
import type { Landing } from './landing';
import { notesOn } from './notes';
import { otherQueues } from './queue-meant';
import { type Shipped, type Standing, slicesThrough, standingOf } from './standing';

export interface LandingPlan {
  landing: Landing;
  standing: Standing;
  /** Present when the landing is `ready`. */
  work?: { arrival: Arrival; combined: Combined; slices: Shipped[] };
}

/** The user's branch and its commit, provided that nothing else is at work in their checkout. */
export async function requireRest(project: Project, { queue, branch }: QueueRecord) {
  const { root, env } = project;
  await requireNoWriter(project);
  if (queue.cockpit && hasUnsettledClose(join(root, queue.cockpit.project), env))
    throw new CockpitError('busy', 'A close is under way or was interrupted.', { next: { action: 'close' } });
  const head = await requireBranchAtRest(root, queue.from);
  if (head.branch !== branch) return head;
  throw new CockpitError(
    'refused',
    `You are on the queue's own branch. Switch to ${queue.from ?? 'yours'}, then land again.`,
  );
}

/** Works the whole landing out, and changes nothing. */
export async function planLanding(
  project: Project,
  shop: Workshop,
  record: QueueRecord,
  through?: string,
): Promise<LandingPlan> {
  const { root, store } = project;
  const { branch: into, commit: head } = await requireRest(project, record);
  const standing = await standingOf(root, record, head);
  const { waiting, arrived, copiedUpTo, place } = standing;
  requireOnBranch(record, standing);
  const slices = through === undefined ? waiting : slicesThrough(record, standing, through);
  const tip = slices.at(-1)?.tip;
  const landing: Landing = {
    version: 1,
    run: record.id,
    branch: record.branch,
    into,
    result: 'already-landed',
    slices: slices.map(({ prompt, title, runId }) => ({ prompt, title, ...writersWord(store, runId) })),
    commits: tip ? await commitsNewTo(root, [head, ...(copiedUpTo ? [copiedUpTo] : [])], tip) : [],
    merges: tip !== undefined && !(await isAncestor(root, head, tip)),
    kept: [],
    left: waiting.slice(slices.length).map(({ prompt }) => stemOf(prompt)),
    problems: [],
    notes: [...(await notesOn(root, record, standing, head, slices)), ...otherQueues(store, record.id)],
    from: head,
  };
  if (!tip && arrived.length === 0) throw nothingShipped(record);
  if (!tip) return { landing, standing };

  const message = `Merge ${record.branch} into ${into}\n\n${slices.map(({ title }) => `- ${oneLine(title)}\n`).join('')}`;
  const built = [...arrived, ...waiting].map(({ prompt }) => prompt);
  const arrival = { head, tip, copiedUpTo, prompts: record.queue.promptCommits, built, place, message };
  const combined = await combineCommits(shop, arrival);
  if ('conflicts' in combined)
    return { standing, landing: { ...landing, result: 'conflict', problems: combined.conflicts } };
  if ('unsettled' in combined)
    return { standing, landing: { ...landing, result: 'cockpit-conflict', problems: combined.unsettled } };
  const kept = await keepUncommitted(shop, arrival, combined.commit);
  if (!('files' in kept)) return { standing, landing: stoppedByUncommitted(landing, kept) };
  const notes = [...combined.notes, ...landing.notes];
  return {
    standing,
    work: { arrival, combined, slices },
    landing: { ...landing, result: 'ready', kept: kept.shared, notes },
  };
}

export function stoppedByUncommitted(landing: Landing, by: { conflicts: string[] } | { unsettled: string[] }): Landing {
  return { ...landing, result: 'uncommitted-conflict', problems: 'conflicts' in by ? by.conflicts : by.unsettled };
}

function requireOnBranch({ branch, id }: QueueRecord, { lost, tip }: Standing): void {
  const [first] = lost;
  if (!first) return;
  const names = someOf(lost.map(({ prompt }) => stemOf(prompt)));
  throw new CockpitError(
    'refused',
    tip
      ? `${branch} has been rewritten, and no longer holds the commits that run ${id} checked (${names}). Merge it with git if you trust it, or discard the queue.`
      : `The branch ${branch} is gone, with ${names}. Git may still have its commits: make the branch again at ${lost.at(-1)?.tip.slice(0, 12)}, or discard the queue.`,
  );
}

function nothingShipped({ id, endedAt }: QueueRecord): CockpitError {
  const next = { action: endedAt ? 'list-runs' : 'follow-run', run: id } as const;
  return new CockpitError(
    'refused',
    `No slice of run ${id} has shipped${endedAt ? '' : ' yet'}, so there is nothing to land.`,
    { next },
  );
}
