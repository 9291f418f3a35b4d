// Which of a queue's slices a commit of the user's holds. Git is asked, since the user may have merged or reset by hand.

import { posix } from 'node:path';
import { bookkeeping, phaseKey, stemOf } from '../../cockpit/base/names';
import { workCommitIn, workCommitLine } from '../../cockpit/git/closes';
import { tryGit } from '../../git/git';
import { commitsNewTo, isAncestor } from '../../git/landing/trees';
import { findCommit } from '../../git/revisions';
import type { QueueRecord } from '../../history/queues';
import { CockpitError } from '../../model/errors';
import type { QueuedSlice } from '../../model/queue';
import { someOf } from '../../model/text';
import { inspectAt } from './combine';
import type { CockpitPlace } from './settle';

export type Shipped = QueuedSlice & { tip: string };

export interface Standing {
  place?: CockpitPlace;
  arrived: Shipped[];
  /** In their order on the branch. */
  waiting: Shipped[];
  /** The last commit before those that the user's branch holds as a copy, after a rebase or a squash. */
  copiedUpTo?: string;
  /** Slices whose commits are neither with the user nor on the queue's branch. */
  lost: Shipped[];
  /** The queue's branch, if it exists. */
  tip?: string;
}

export async function standingOf(root: string, record: QueueRecord, head: string): Promise<Standing> {
  const shipped = record.slices.filter(
    (slice): slice is Shipped => slice.result === 'shipped' && slice.tip !== undefined,
  );
  const tip = await findCommit(root, `refs/heads/${record.branch}`);
  const order = tip ? (await commitsNewTo(root, [head], tip)).map(({ id }) => id) : [];
  const place = await placeOf(root, record, tip ?? head);
  const logs = await logsByWorkCommit(root, place, head);
  const arrived: Shipped[] = [];
  for (const slice of shipped) {
    if (logOf(logs, slice) || (!order.includes(slice.tip) && (await isAncestor(root, slice.tip, head))))
      arrived.push(slice);
  }
  const onBranch = order.flatMap((id) => shipped.filter((slice) => slice.tip === id));
  const waiting = onBranch.filter((slice) => !arrived.includes(slice));
  const copiedUpTo = waiting[0] && onBranch[onBranch.indexOf(waiting[0]) - 1]?.tip;
  const lost = shipped.filter((slice) => !arrived.includes(slice) && !waiting.includes(slice));
  return { place, arrived, waiting, copiedUpTo, lost, tip };
}

/** The waiting slices up to the one that is named, by its path, its file's name or its title. None if that has arrived. */
export function slicesThrough({ slices }: QueueRecord, { waiting, arrived }: Standing, name: string): Shipped[] {
  const tests = [
    ({ prompt }: QueuedSlice) => prompt === name,
    ({ prompt }: QueuedSlice) => prompt.endsWith(`/${posix.normalize(name.replaceAll('\\', '/'))}`),
    ({ prompt }: QueuedSlice) => phaseKey(stemOf(prompt)) === phaseKey(stemOf(name.replaceAll('\\', '/'))),
    ({ title }: QueuedSlice) => title.toLowerCase() === name.toLowerCase(),
  ];
  const [slice, another] = tests.map((test) => slices.filter(test)).find((found) => found.length > 0) ?? [];
  const names = waiting.map(({ prompt }) => stemOf(prompt));
  const advice = names.length > 0 ? `These can land: ${someOf(names, 10)}.` : 'No slice is waiting to land.';
  if (!slice) throw new CockpitError('not-found', `"${name}" is not a slice of this queue. ${advice}`);
  if (another) throw new CockpitError('usage', `"${name}" names several slices. Give the prompt's path.`);
  const isIt = ({ prompt }: QueuedSlice) => prompt === slice.prompt;
  if (arrived.some(isIt) || waiting.some(isIt)) return waiting.slice(0, waiting.findIndex(isIt) + 1);
  throw new CockpitError('refused', `${slice.prompt} has not shipped, so it is not on the branch. ${advice}`);
}

/** Each log of a commit, relative to the cockpit's project, with the work commit that it records. */
export async function logsByWorkCommit(root: string, place: CockpitPlace | undefined, commit: string) {
  if (!place) return [];
  const search = ['grep', '-z', '--no-color', '--no-line-number', '--no-column', '-F', '-e', workCommitLine('')];
  const found = (await tryGit(root, ['--literal-pathspecs', ...search, commit, '--', place.logs])) ?? '';
  return found.split('\n').flatMap((line) => {
    const [path = '', text = ''] = line.slice(commit.length + 1).split('\0');
    const work = workCommitIn(text);
    return work ? { work, file: posix.relative(`/${place.prefix}`, `/${path}`) } : [];
  });
}

/** A slice's log is known by its work commit, since a repair may have given it another number. */
export function logOf(
  logs: { work: string; file: string }[],
  { workCommit, logFile }: QueuedSlice,
): string | undefined {
  return logFile === undefined ? undefined : logs.find(({ work }) => workCommit?.startsWith(work))?.file;
}

async function placeOf(root: string, { queue }: QueueRecord, commit: string): Promise<CockpitPlace | undefined> {
  if (!queue.cockpit) return undefined;
  const { project, folder } = queue.cockpit;
  const prefix = project === '.' ? '' : project;
  const { cockpit } = await inspectAt(root, { prefix, folder }, commit);
  const inTree = (path: string) => posix.join(prefix, path);
  return { prefix, folder, own: bookkeeping(cockpit).map(inTree), logs: inTree(cockpit.state.logsDir) };
}
