// A slice's close, planned by the close that a user makes, and committed in a workspace.

import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Cockpit } from '../cockpit/base/model';
import { bookkeeping } from '../cockpit/base/names';
import { draftClose } from '../cockpit/close/draft';
import { planClose, WORK_COMMIT } from '../cockpit/close/plan';
import { applyEdit } from '../cockpit/edit/edit';
import { promptFileFor } from '../cockpit/edit/new';
import { PendingEdit } from '../cockpit/edit/pending';
import { readCockpit } from '../cockpit/read/cockpit';
import type { SessionWork } from '../cockpit/work';
import { isUnder } from '../files/paths';
import { writeAtomic } from '../files/write';
import type { Commit } from '../git/commits';
import { committedText, git, joinNul, splitNul } from '../git/git';
import { compareTrees } from '../git/listings';
import type { QueuedSlice, QueueFacts } from '../model/queue';
import { setHead } from '../workspace/repository';
import type { Clone } from '../workspace/workspace';
import type { Earned } from './notes';

/** Where a queue's cockpit lies in its trees. */
export type Shelf = NonNullable<QueueFacts['cockpit']>;

export type Closed = Required<Pick<QueuedSlice, 'base' | 'workCommit' | 'tip'>> &
  Pick<QueuedSlice, 'sessionId' | 'logFile'>;

/** What a slice's close says. */
export interface Closing extends Pick<Earned, 'evidence' | 'account' | 'promptText'> {
  /** Absent for a typed task, which closes nothing. */
  prompt?: string;
  /** The prompt as the user rewrote it while it was being built. */
  rewritten?: string;
  /** Prompts that the user has deleted, and that must not be made again as the next. */
  deleted?: string[];
}

export function cockpitIn(checkout: string, { project, folder }: Shelf): Promise<Cockpit> {
  return readCockpit({ root: join(checkout, project), folder });
}

export function inProject({ project }: Shelf, path: string): string {
  return posix.relative(`/${project}`, `/${path}`);
}

/** The slice's own files, as a close counts them. Whatever was committed before its base is none of its work. */
export function workOf(shelf: Shelf, cockpit: Cockpit, base: string, paths: string[]): SessionWork {
  const leaveOut = bookkeeping(cockpit);
  const files = paths.map((path) => inProject(shelf, path)).filter((file) => !isUnder(leaveOut, file));
  return { base, head: base, commits: [], files, uncommitted: files, leaveOut, closedInside: [], nested: [] };
}

/**
 * Closes the work `commit`, which the workspace holds and which is a copy of `built`. `finish` commits what is then
 * staged, and may have it staged again.
 */
export async function closeSlice(
  clone: Clone,
  shelf: Shelf | undefined,
  closing: Closing,
  { base, commit, built }: { base: string; commit: string; built: Pick<Commit, 'id' | 'parent'> },
  finish: (message: string, stage: () => Promise<unknown>) => Promise<string>,
): Promise<Closed> {
  const { checkout } = clone;
  if (!shelf || closing.prompt === undefined) return { base, workCommit: commit, tip: commit };
  setHead(clone, commit);
  const [prompt, changes, short] = await Promise.all([
    placePrompt(checkout, closing.prompt, closing, built.id),
    compareTrees(checkout, [built.parent, built.id]),
    git(checkout, ['rev-parse', '--short', commit]),
  ]);
  const cockpit = await withoutDeleted(checkout, shelf, closing.deleted);
  const paths = changes.map(({ path }) => path);
  const given = {
    ...closing.account,
    prompt: inProject(shelf, prompt),
    shipped: true,
    evidence: closing.evidence.join('\n'),
  };
  const plan = await planClose(cockpit, draftClose(cockpit, workOf(shelf, cockpit, base, paths), given));
  // What a gate has left in the checkout passes for uncommitted work there, and is in neither commit.
  const edits = plan.edit.files.map((each) => ({ ...each, after: each.after.replaceAll(WORK_COMMIT, short.trim()) }));
  applyEdit({ ...plan.edit, files: edits });
  const files = edits.flatMap(({ file }) => (plan.ignored.includes(file) ? [] : posix.join(shelf.project, file)));
  const stage = () => git(checkout, ['update-index', '--add', '--remove', '-z', '--stdin'], { input: joinNul(files) });
  await stage();
  const { sessionId, logFile } = plan;
  return { base, workCommit: commit, tip: await finish(plan.stateCommit.message, stage), sessionId, logFile };
}

/** The prompt that is closed is the one that was built, unless the user has committed other words or another name. */
async function placePrompt(
  checkout: string,
  prompt: string,
  { rewritten, promptText }: Closing,
  built: string,
): Promise<string> {
  const file = join(checkout, prompt);
  if (existsSync(file) && rewritten === undefined) return prompt;
  const listed = splitNul(await git(checkout, ['diff-tree', '-r', '-z', '-M', '--name-status', built, 'HEAD']));
  const at = listed.indexOf(prompt);
  if (listed[at - 1]?.startsWith('R')) return listed[at + 1] ?? prompt;
  if (at < 0 || !existsSync(file))
    writeAtomic(file, rewritten ?? committedText(checkout, built, prompt) ?? promptText ?? '');
  return prompt;
}

/** A close writes a prompt for a queued phase that has none, so the phases of deleted prompts go to the backlog. */
async function withoutDeleted(checkout: string, shelf: Shelf, deleted: string[] = []): Promise<Cockpit> {
  const cockpit = await cockpitIn(checkout, shelf);
  const isDeleted = (phase: string) => deleted.includes(posix.join(shelf.project, promptFileFor(cockpit, phase)));
  const phases = deleted.length > 0 ? cockpit.state.queued.map(({ text }) => text).filter(isDeleted) : [];
  if (phases.length === 0) return cockpit;
  const pending = new PendingEdit(cockpit);
  const changes = phases.flatMap((item) => [
    { removeFrom: 'phases_queued', item },
    { addTo: 'phases_backlog', item },
  ]);
  await pending.changeState(cockpit, changes);
  applyEdit(pending.edit('Take deleted prompts out of the queue'));
  return cockpitIn(checkout, shelf);
}
