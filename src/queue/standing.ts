// Which of a queue's slices a commit of the user's holds. Git is asked, since the user may have rebased or reset since.

import { posix } from 'node:path';
import { bookkeeping, stemOf } from '../cockpit/base/names';
import { commitsNewTo } from '../git/landing/trees';
import { findCommit } from '../git/revisions';
import { copiesOf, heldBy, isUpToDate, landedOf, logsByWorkCommit, writeLanded } from '../history/landed';
import type { QueueRecord } from '../history/queues';
import { CockpitError } from '../model/errors';
import { type QueuedSlice, withDependents } from '../model/queue';
import { someOf } from '../model/text';
import type { Project } from '../runs/project';
import { entriesOf, type OnBranch } from './entries';
import { slicesNamed } from './named';
import { type CockpitPlace, inspectAt } from './place';
import type { Entry } from './replay';

export interface Standing {
  place?: CockpitPlace;
  /** With the log that each has there. One that `isLeftOut` has shipped there by hand, or in an earlier version. */
  arrived: (OnBranch & { log?: string; isLeftOut: boolean })[];
  /** The shipped slices that the commit lacks, in their order on the branch. */
  unlanded: OnBranch[];
  /** Those of them that need no slice which was sent back. */
  waiting: OnBranch[];
  /** All that a replay could bring. */
  entries: Entry[];
}

export async function standingOf(project: Project, record: QueueRecord, commit = 'HEAD'): Promise<Standing> {
  const { root, store } = project;
  const head = (await findCommit(root, commit)) ?? record.queue.base;
  const all = await entriesOf(project, record);
  const { place, shipped } = await cockpitOf(root, record, head);
  const logs = place ? await logsByWorkCommit(root, place, head) : [];
  const copies = copiesOf(store, record.id);
  const versionsOf = (slice: OnBranch) => [slice, ...(copies[slice.prompt] ?? [])];
  const known = all.flatMap((entry) =>
    'slice' in entry ? versionsOf(entry.slice).flatMap(({ workCommit, tip }) => [workCommit, tip]) : entry.prompts,
  );
  const held = await heldBy(root, head, known);
  const arrived: Standing['arrived'] = [];
  const entries = all.flatMap((entry): Entry[] => {
    if ('prompts' in entry) return held.has(entry.prompts) ? [] : [entry];
    const { slice } = entry;
    const versions = versionsOf(slice);
    const log =
      slice.logFile && logs.find(({ work }) => versions.some(({ workCommit }) => workCommit.startsWith(work)))?.file;
    const hasWork = versions.some(({ workCommit }) => held.has(workCommit));
    if (!log && !shipped.includes(slice.prompt) && !versions.some(({ tip }) => held.has(tip)))
      return [{ ...entry, hasWork }];
    const isHere = ({ workCommit }: (typeof versions)[number]) =>
      held.has(workCommit) || logs.some(({ work }) => workCommit.startsWith(work));
    arrived.push({ ...slice, log, isLeftOut: !versions.some((each) => isUpToDate(each, slice) && isHere(each)) });
    return [];
  });
  const slices = entries.flatMap((entry) => ('slice' in entry ? entry.slice : []));
  const sentBack = withDependents(
    slices,
    slices.flatMap(({ prompt, result }) => (result === 'shipped' ? [] : prompt)),
  );
  const unlanded = slices.filter(({ result }) => result === 'shipped');
  return { place, arrived, unlanded, waiting: unlanded.filter(({ prompt }) => !sentBack.includes(prompt)), entries };
}

/** Refuses slices that a branch of the user's holds. If they have taken a landing back, that is noted. */
export async function requireUnlanded(project: Project, record: QueueRecord, slices: QueuedSlice[]): Promise<void> {
  const landed = landedOf(project.store, record.id);
  const isOurs = ({ prompt }: { prompt: string }) => slices.some((slice) => slice.prompt === prompt);
  for (const into of new Set([undefined, ...landed.filter(isOurs).map((each) => each.into)])) {
    const found = (await standingOf(project, record, into ? `refs/heads/${into}` : 'HEAD')).arrived.find(isOurs);
    if (found)
      throw new CockpitError(
        'refused',
        `"${found.title}" has landed on ${into ?? 'your branch'}, so the queue can no longer change it. Revert it with git, or queue a prompt for the change.`,
      );
  }
  if (landed.some(isOurs))
    writeLanded(
      project.store,
      record.id,
      landed.filter((each) => !isOurs(each)),
    );
}

/** The slices to land whose commits the queue's branch no longer holds. */
export async function lostFrom(
  root: string,
  tip: string | undefined,
  head: string,
  { entries }: Standing,
): Promise<OnBranch[]> {
  const onBranch = new Set(tip ? (await commitsNewTo(root, [head], tip)).map(({ id }) => id) : []);
  return entries.flatMap((entry) => ('slice' in entry && !onBranch.has(entry.slice.tip) ? entry.slice : []));
}

/** The waiting slices up to the one that is named. None if that has arrived. */
export function slicesThrough({ slices }: QueueRecord, { waiting, arrived }: Standing, name: string): OnBranch[] {
  const [slice, another] = slicesNamed(slices, name);
  const names = waiting.map(({ prompt }) => stemOf(prompt));
  const advice = names.length > 0 ? `These slices can land: ${someOf(names, 10)}.` : 'No slice is waiting to land.';
  if (!slice) throw new CockpitError('not-found', `"${name}" is not a slice of this queue. ${advice}`);
  if (another) throw new CockpitError('usage', `"${name}" names several slices. Give the prompt's path.`);
  const isIt = ({ prompt }: QueuedSlice) => prompt === slice.prompt;
  if (arrived.some(isIt) || waiting.some(isIt)) return waiting.slice(0, waiting.findIndex(isIt) + 1);
  const why = slice.result === 'shipped' ? 'needs a slice that was sent back' : 'has not shipped';
  throw new CockpitError('refused', `${slice.prompt} ${why}, so it cannot land. ${advice}`);
}

/** Where the cockpit lies, and the prompts that `head` has as shipped. The cockpit may be on the queue's branch alone. */
async function cockpitOf(
  root: string,
  { queue, branch }: QueueRecord,
  head: string,
): Promise<{ place?: CockpitPlace; shipped: string[] }> {
  if (!queue.cockpit) return { shipped: [] };
  const { project, folder } = queue.cockpit;
  const prefix = project === '.' ? '' : project;
  const inTree = (path: string) => posix.join(prefix, path);
  const at = async (commit: string) => (await inspectAt(root, { prefix, folder }, commit)).cockpit;
  const [users, queues] = await Promise.all([at(head), at((await findCommit(root, `refs/heads/${branch}`)) ?? head)]);
  return {
    place: { prefix, folder, own: bookkeeping(queues).map(inTree), logs: inTree(queues.state.logsDir) },
    shipped: users.prompts.flatMap(({ file, status }) => (status === 'shipped' ? inTree(file) : [])),
  };
}
