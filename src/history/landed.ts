// A file beside the queue's record and not in it, since the runner may be writing that while the user lands.

import { posix } from 'node:path';
import * as v from 'valibot';
import { workCommitIn, workCommitLine } from '../cockpit/base/work-commit';
import { readStored, writeJson } from '../files/json';
import { tryGit } from '../git/git';
import { findCommit } from '../git/revisions';
import { LANDED_SLICE, type LandedSlice } from '../model/landing';
import type { QueuedSlice } from '../model/queue';
import type { RunRecord } from '../model/record';
import { kindOf } from '../model/roles';
import { dictionary, type Infer, optionalText, text } from '../model/schema';
import { ifDiskAllows } from '../runs/output';
import type { Project } from '../runs/project';
import type { RunStore } from '../runs/store';
import { turnsUpTo } from './turns';

export function landedOf(store: RunStore, id: string): LandedSlice[] {
  return readStored(store.path(id, 'landed.json'), v.array(LANDED_SLICE)) ?? [];
}

/** Those that are still on the branch that they landed on, or on the user's. A landing can be taken back. */
export async function stillLanded(project: Project, record: RunRecord): Promise<LandedSlice[]> {
  const { root, store } = project;
  await noteMerged(store, record.id);
  const noted = landedOf(store, record.id);
  if (noted.length === 0 || record.queue?.discarded) return noted;
  let gone = noted;
  for (const head of new Set([...noted.map(({ into }) => `refs/heads/${into}`), 'HEAD'])) {
    if (gone.length === 0 || !(await findCommit(root, head))) continue;
    gone = await lackedBy(project, record, head, gone);
  }
  return noted.filter((each) => !gone.includes(each));
}

/** The slices of which `head` has neither that commit nor, as after a rebase or a squash, the log. */
async function lackedBy<Slice extends Pick<LandedSlice, 'prompt' | 'commit'>>(
  { root, store }: Pick<Project, 'root' | 'store'>,
  { id, queue, slices = [] }: RunRecord,
  head: string,
  wanted: Slice[],
): Promise<Slice[]> {
  const held = await heldBy(
    root,
    head,
    wanted.map(({ commit }) => commit),
  );
  const lacked = wanted.filter(({ commit }) => !held.has(commit));
  const logFile = slices.find((slice) => slice.logFile)?.logFile;
  if (lacked.length === 0 || !logFile) return lacked;
  const prefix = queue?.cockpit?.project ?? '';
  const logs = await logsByWorkCommit(root, { prefix, logs: posix.join(prefix, posix.dirname(logFile)) }, head);
  const copies = copiesOf(store, id);
  const versionsOf = (prompt: string) =>
    slices.flatMap((slice) =>
      slice.prompt === prompt ? [slice, ...(copies[prompt] ?? []).filter((copy) => isUpToDate(copy, slice))] : [],
    );
  return lacked.filter(
    ({ prompt }) => !versionsOf(prompt).some(({ workCommit }) => logs.some(({ work }) => workCommit?.startsWith(work))),
  );
}

export const pullRequestFile = (store: RunStore, id: string): string => store.path(id, 'pull-request.json');

/** A queue's pull request that was merged and pulled has landed, and nothing but git tells us so. */
export async function noteMerged(store: RunStore, id: string): Promise<void> {
  const { root } = store;
  const request = readStored(pullRequestFile(store, id), v.object({ base: text }));
  const record = request && store.tryRead(id);
  if (!record || record.queue?.discarded) return;
  const isNew = ({ prompt }: { prompt: string }) => !landedOf(store, id).some((each) => each.prompt === prompt);
  const copies = copiesOf(store, id);
  const sent = (record.slices ?? [])
    .filter((slice) => slice.result === 'shipped' && isNew(slice))
    .flatMap((slice) => {
      const copy = copies[slice.prompt]?.findLast((each) => isUpToDate(each, slice));
      return copy ? { prompt: slice.prompt, commit: copy.tip } : [];
    });
  if (sent.length === 0) return;
  const into = request.base;
  const commit = await findCommit(root, `refs/heads/${into}`);
  if (!commit) return;
  const lacked = await lackedBy({ root, store }, record, commit, sent);
  const at = new Date().toISOString();
  const merged = sent
    .filter((each) => !lacked.includes(each) && isNew(each))
    .map(({ prompt }) => ({ prompt, into, commit, at, owesAfterClose: true }));
  if (merged.length > 0) ifDiskAllows(() => writeLanded(store, id, [...landedOf(store, id), ...merged]));
}

export function writeLanded(store: RunStore, id: string, slices: LandedSlice[]): void {
  writeJson(store.path(id, 'landed.json'), slices);
  store.announce();
}

const COPIES = dictionary(v.array(v.object({ workCommit: text, tip: text, runId: optionalText })));
type Copy = Infer<typeof COPIES>[string][number];

/** By prompt, the commits that each landing or pull request has made of a slice. They tell it in the user's history. */
export function copiesOf(store: RunStore, id: string): Infer<typeof COPIES> {
  return readStored(store.path(id, 'copies.json'), COPIES) ?? {};
}

/** A copy that was made before the slice was sent back lacks its later work. */
export const isUpToDate = (copy: Pick<Copy, 'runId'>, { runId }: QueuedSlice): boolean =>
  (copy.runId ?? runId) === runId;

export function addCopies(
  store: RunStore,
  { id, slices }: { id: string; slices: QueuedSlice[] },
  made: Map<string, Copy>,
): void {
  const copies = copiesOf(store, id);
  for (const { prompt, runId } of slices) {
    const copy = made.get(prompt);
    if (copy) copies[prompt] = [...(copies[prompt] ?? []), { workCommit: copy.workCommit, tip: copy.tip, runId }];
  }
  writeJson(store.path(id, 'copies.json'), copies);
}

/** Those of the commits that `head` has in its history. */
export async function heldBy(root: string, head: string, commits: string[]): Promise<Set<string>> {
  const list = async (...args: string[]) =>
    (
      await tryGit(root, ['rev-list', '--ignore-missing', '--stdin', ...args], { input: `${commits.join('\n')}\n` })
    )?.split('\n') ?? [];
  const [existing, others] = await Promise.all([list('--no-walk'), list(`^${head}`)]);
  const lacking = new Set(others);
  return new Set(existing.filter((id) => !lacking.has(id)));
}

/** Each log of a commit, relative to the cockpit's project, with the work commit that it records. A rebase keeps that. */
export async function logsByWorkCommit(root: string, place: { prefix: string; logs: string }, commit: string) {
  const search = ['grep', '-z', '--no-color', '--no-line-number', '--no-column', '-F', '-e', workCommitLine('')];
  const found = (await tryGit(root, ['--literal-pathspecs', ...search, commit, '--', place.logs])) ?? '';
  return found.split('\n').flatMap((line) => {
    const [path = '', text = ''] = line.slice(commit.length + 1).split('\0');
    const work = workCommitIn(text);
    return work ? { work, file: posix.relative(`/${place.prefix}`, `/${path}`) } : [];
  });
}

/** The reviews of the slices that have landed. Their findings are the checkout's from then on. */
export function landedReviews(store: RunStore, queue: string): RunRecord[] {
  const landed = new Set(landedOf(store, queue).flatMap(({ prompt, isLeftOut }) => (isLeftOut ? [] : prompt)));
  const slices = landed.size > 0 ? (store.tryRead(queue)?.slices ?? []) : [];
  return slices
    .flatMap(({ prompt, runId }) => (landed.has(prompt) ? turnsUpTo(store, runId).reverse() : []))
    .flatMap((turn) => store.family(turn).flatMap((id) => store.tryRead(id) ?? []))
    .filter(({ role }) => kindOf(role) === 'review');
}

/** Whether this is such a review. */
export function hasLanded(store: RunStore, { id, job, role }: RunRecord): boolean {
  if (kindOf(role) !== 'review') return false;
  const landed = new Set(landedOf(store, job).map(({ prompt }) => prompt));
  const slices = landed.size > 0 ? (store.tryRead(job)?.slices ?? []) : [];
  return slices.some(
    ({ prompt, runId }) => landed.has(prompt) && turnsUpTo(store, runId).some((turn) => id.startsWith(`${turn}.`)),
  );
}
