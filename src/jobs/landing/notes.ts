// What the user should know before they say yes to a landing.

import { join, posix } from 'node:path';
import type { Cockpit } from '../../cockpit/base/model';
import { isOpen, stemOf } from '../../cockpit/base/names';
import { sessionWork } from '../../cockpit/work';
import { readText } from '../../files/read';
import { committedText, git, splitNul } from '../../git/git';
import { commitsNewTo } from '../../git/landing/trees';
import { findCommit } from '../../git/revisions';
import type { QueueRecord } from '../../history/queues';
import { isLockfile } from '../../model/file-kinds';
import { oneLine, someOf } from '../../model/text';
import type { OnBranch } from '../../queue/entries';
import { inspectAt } from '../../queue/place';
import type { Standing } from '../../queue/standing';
import { isManifest } from '../../workspace/manifests';

/** `slices` are those that would land on `head`. */
export async function notesOn(root: string, record: QueueRecord, standing: Standing, head: string, slices: OnBranch[]) {
  const running = !record.endedAt && 'The queue is still running. What it ships from now on can be landed later.';
  const leftOut = standing.arrived
    .filter(({ isLeftOut }) => isLeftOut)
    .map(
      ({ prompt, workCommit }) =>
        `Your branch has shipped ${stemOf(prompt)} in another version. The queue's version is left out, and is in commit ${workCommit.slice(0, 12)}.`,
    );
  const general = [running, ...leftOut];
  if (slices.length === 0) return general.flatMap((note) => note || []);
  const { place } = standing;
  const cockpit = place && (await inspectAt(root, place)).cockpit;
  const notes = await Promise.all([
    strangersNote(root, record, head),
    ...general,
    installNote(root, slices),
    cockpit && closedNote(cockpit, place.prefix, slices),
    cockpit && rewordedNote(root, slices),
    cockpit && unloggedNote(cockpit),
  ]);
  return notes.flatMap((note) => note || []);
}

const named = (commits: { id: string; subject: string }[]) =>
  someOf(commits.map(({ id, subject }) => `${id.slice(0, 8)} ${oneLine(subject, 60)}`));

async function strangersNote(root: string, { queue, slices, branch }: QueueRecord, head: string) {
  const own = new Set([...queue.promptCommits, ...slices.flatMap((slice) => [slice.workCommit, slice.tip])]);
  const tip = (await findCommit(root, `refs/heads/${branch}`)) ?? head;
  const strangers = (await commitsNewTo(root, [head, queue.base], tip)).filter(({ id }) => !own.has(id));
  return (
    strangers.length > 0 &&
    `These commits stay on ${branch}, since no slice made them and no reviewer saw them: ${named(strangers)}.`
  );
}

/** The queue has installed in its workspaces alone. */
async function installNote(root: string, slices: OnBranch[]) {
  const input = slices.map(({ workCommit }) => `${workCommit}\n`).join('');
  const changed = [
    ...new Set(
      splitNul(await git(root, ['diff-tree', '--stdin', '--no-commit-id', '-r', '--name-only', '-z'], { input })),
    ),
  ];
  const manifests = changed.filter((path) => isManifest(path) || isLockfile(path));
  return (
    manifests.length > 0 && `The work changes ${someOf(manifests)}, so you may need to install your dependencies again.`
  );
}

function closedNote({ prompts }: Cockpit, prefix: string, slices: OnBranch[]) {
  const closed = prompts.filter(
    (each) => !isOpen(each) && slices.some(({ prompt }) => prompt === posix.join(prefix, each.file)),
  );
  return (
    closed.length > 0 &&
    `You have closed or archived ${someOf(closed.map(({ file }) => stemOf(file)))} yourself. The queue's work for that lands anyway.`
  );
}

/** The landing marks the prompt as shipped, with words in it that its writer may never have had. */
function rewordedNote(root: string, slices: OnBranch[]) {
  const wordsOf = (prompt: string) =>
    prompt
      .replaceAll('\r', '')
      .replace(/^\ufeff?---\n.*?\n---\n/s, '')
      .trim();
  const reworded: string[] = [];
  for (const { prompt, workCommit } of slices) {
    const mine = readText(join(root, prompt))?.text;
    const built = mine && committedText(root, workCommit, prompt);
    if (mine && built && !built.includes('\0') && wordsOf(mine) !== wordsOf(built)) reworded.push(stemOf(prompt));
  }
  return (
    reworded.length > 0 &&
    `You have reworded ${someOf(reworded)} since the queue started on it. Your wording is kept. Check that the work still matches it.`
  );
}

/** The queue's closes come after the user's commits, so no later close would list those. */
async function unloggedNote(cockpit: Cockpit) {
  const { commits } = await sessionWork(cockpit);
  return (
    commits.length > 0 &&
    `No session log records ${named(commits)}. If you land now, that work will never be logged. To log it, close the session first.`
  );
}
