// What the user should know before they say yes to a landing.

import { join, posix } from 'node:path';
import type { Cockpit } from '../../cockpit/base/model';
import { isOpen, stemOf } from '../../cockpit/base/names';
import { sessionWork } from '../../cockpit/work';
import { readText } from '../../files/read';
import { splitNul, tryGit } from '../../git/git';
import { commitsNewTo } from '../../git/landing/trees';
import type { QueueRecord } from '../../history/queues';
import { isLockfile } from '../../model/file-kinds';
import { count, oneLine, someOf } from '../../model/text';
import { isManifest } from '../../workspace/manifests';
import { inspectAt } from './combine';
import type { Shipped, Standing } from './standing';

/** `slices` are those that would land on `head`. */
export async function notesOn(root: string, record: QueueRecord, standing: Standing, head: string, slices: Shipped[]) {
  const running = !record.endedAt && 'The queue is still running. What it ships from now on can be landed later.';
  const tip = slices.at(-1)?.tip;
  if (!tip) return running ? [running] : [];
  const { place } = standing;
  const cockpit = place && (await inspectAt(root, place)).cockpit;
  const notes = await Promise.all([
    strangersNote(root, record, head, tip),
    running || laterCommitsNote(root, record, standing, head),
    installNote(root, head, tip),
    cockpit && closedNote(cockpit, place.prefix, slices),
    cockpit && rewordedNote(root, slices),
    cockpit && unloggedNote(root, cockpit, tip),
  ]);
  return notes.flatMap((note) => note || []);
}

const named = (commits: { id: string; subject: string }[]) =>
  someOf(commits.map(({ id, subject }) => `${id.slice(0, 8)} ${oneLine(subject, 60)}`));

/** Later slices stand on these, so they cannot be left behind. */
async function strangersNote(root: string, { queue, slices }: QueueRecord, head: string, tip: string) {
  const own = new Set([...queue.promptCommits, ...slices.flatMap((slice) => [slice.workCommit, slice.tip])]);
  const strangers = (await commitsNewTo(root, [head, queue.base], tip)).filter(({ id }) => !own.has(id));
  return strangers.length > 0 && `Landed too, though no slice made them and no reviewer saw them: ${named(strangers)}.`;
}

async function laterCommitsNote(root: string, { queue, branch }: QueueRecord, standing: Standing, head: string) {
  const known = [head, ...standing.waiting.map(({ tip }) => tip), ...queue.promptCommits];
  const later = standing.tip ? await commitsNewTo(root, known, standing.tip) : [];
  return (
    later.length > 0 &&
    `Not landed, since no slice made and checked them: ${count(later.length, 'later commit')} on ${branch}.`
  );
}

/** The queue has installed in its workspaces alone. */
async function installNote(root: string, head: string, tip: string) {
  const changed = splitNul((await tryGit(root, ['diff', '--name-only', '-z', `${head}...${tip}`, '--'])) ?? '');
  const manifests = changed.filter((path) => isManifest(path) || isLockfile(path));
  return manifests.length > 0 && `It changes ${someOf(manifests)}, so you may need to install your dependencies again.`;
}

function closedNote({ prompts }: Cockpit, prefix: string, slices: Shipped[]) {
  const closed = prompts.filter(
    (each) => !isOpen(each) && slices.some(({ prompt }) => prompt === posix.join(prefix, each.file)),
  );
  return (
    closed.length > 0 &&
    `You have shipped or archived ${someOf(closed.map(({ file }) => stemOf(file)))} yourself. The queue's work for that lands all the same.`
  );
}

/** The landing marks the prompt as shipped, with words in it that its writer may never have had. */
async function rewordedNote(root: string, slices: Shipped[]) {
  const wordsOf = (prompt: string) =>
    prompt
      .replaceAll('\r', '')
      .replace(/^\ufeff?---\n.*?\n---\n/s, '')
      .trim();
  const reworded: string[] = [];
  for (const { prompt, workCommit } of slices) {
    const mine = readText(join(root, prompt))?.text;
    const built = mine && (await tryGit(root, ['cat-file', 'blob', `${workCommit}:${prompt}`]));
    if (mine && built && !built.includes('\0') && wordsOf(mine) !== wordsOf(built)) reworded.push(stemOf(prompt));
  }
  return (
    reworded.length > 0 &&
    `You have reworded ${someOf(reworded)} since the queue took it. Your words are kept: see that the work meets them.`
  );
}

/** The queue's closes come after the commits that it was built on, so no later close would list those. */
async function unloggedNote(root: string, cockpit: Cockpit, tip: string) {
  const { commits, head } = await sessionWork(cockpit);
  if (!head || commits.length === 0) return false;
  const after = await commitsNewTo(root, [tip], head);
  const under = commits.filter((commit) => !after.some(({ id }) => id.startsWith(commit.id)));
  return (
    under.length > 0 &&
    `No session log has ${named(under)}, and after this landing no close will ask for it. To log it, close first.`
  );
}
