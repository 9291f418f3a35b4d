// A branch is a list of accepted commits, replayed on a base, with a close made after each. No project code runs here.

import { posix } from 'node:path';
import { repeatedMigrations } from '../cockpit/base/migrations';
import { readMigrations } from '../cockpit/read/migrations';
import { diskSource } from '../cockpit/read/source';
import { isUnder } from '../files/paths';
import { carry } from '../git/carry';
import { type Commit, commitTree, readCommits } from '../git/commits';
import { git, runGit, splitNul } from '../git/git';
import { indexRecords, type Placement } from '../git/landing/trees';
import { compareTrees } from '../git/listings';
import { updateIndex } from '../git/objects';
import { CockpitError } from '../model/errors';
import type { QueuedSlice } from '../model/queue';
import { oneLine } from '../model/text';
import { resetFiles } from '../workspace/files';
import { checkOut, setHead } from '../workspace/repository';
import type { Clone } from '../workspace/workspace';
import { type Closed, type Closing, closeSlice, cockpitIn, type Shelf } from './close';

export type Entry =
  /** A commit of the prompts that the user had not committed. */
  | { prompts: string }
  /** `hasWork`: the base holds its work commit already, and lacks only the close. */
  | { slice: QueuedSlice & { workCommit: string; tip: string }; closing: Closing; hasWork?: boolean };

/** What keeps a slice's work from going on a commit. */
export interface Clash {
  /** The files that git cannot merge, or else the migrations that share a number. */
  files: string[];
  kind: 'conflict' | 'migration';
}

export interface Replayed {
  tip: string;
  /** By prompt. */
  slices: Map<string, Closed>;
  /** Each commit of prompts, and the one that it has become. */
  prompts: Map<string, string>;
}

export interface Replaying {
  /** Taken only when a commit has to be made. */
  clone(): Promise<Clone>;
  /** The user's checkout, whose repository is given the commits. */
  root: string;
  shelf?: Shelf;
  sign?: boolean;
  /** The cockpit's files of which the base has the user's own later version, and the prompts that they have deleted. */
  usersOwn?: Set<string>;
  deleted?: string[];
}

/** An entry that stands on the right commit already keeps its own. */
export async function replay(
  how: Replaying,
  onto: string,
  entries: Entry[],
): Promise<Replayed | (Clash & { prompt: string })> {
  const ids = entries.flatMap((entry) =>
    'slice' in entry ? [entry.slice.workCommit, entry.slice.tip] : entry.prompts,
  );
  const commits = await readCommits(how.root, ids);
  const done: Replayed = { tip: onto, slices: new Map(), prompts: new Map() };
  let clone: Clone | undefined;
  for (const entry of entries) {
    const commit = commits('slice' in entry ? entry.slice.workCommit : entry.prompts);
    const stays = commit.parent === done.tip && !how.sign && !clone;
    if (!stays && !clone) {
      clone = await how.clone();
      await resetFiles(clone, done.tip, done.tip);
    }
    if ('prompts' in entry) {
      done.tip = clone ? await copyPrompts(how, clone, done.tip, commit) : commit.id;
      done.prompts.set(commit.id, done.tip);
      continue;
    }
    const { prompt, workCommit, tip, sessionId, logFile } = entry.slice;
    const closed = clone
      ? await copySlice(how, clone, done.tip, entry, commit, commits(tip))
      : { base: done.tip, workCommit, tip, sessionId, logFile };
    if ('kind' in closed) return { ...closed, prompt };
    done.slices.set(prompt, closed);
    done.tip = closed.tip;
  }
  if (clone) await carry({ cwd: clone.checkout, env: {} }, how.root, done.tip, onto);
  return done;
}

async function copySlice(
  how: Replaying,
  clone: Clone,
  base: string,
  { closing, hasWork }: Extract<Entry, { slice: unknown }>,
  work: Commit,
  close: Commit,
): Promise<Closed | Clash> {
  const clash = hasWork ? undefined : await applyWork(clone, work.id, how.shelf);
  if (clash) return clash;
  const commit = await commitStaged(how, clone, base, work);
  return closeSlice(
    clone,
    how.shelf,
    { ...closing, deleted: how.deleted },
    { base, commit, built: work },
    (message) => {
      // Its hooks have passed the earlier message, and may have wanted another than ours.
      const number = /session \d+/.exec(message)?.[0] ?? '$&';
      return commitStaged(how, clone, commit, { ...close, message: close.message.replace(/session \d+/, number) });
    },
  );
}

/** Whole files, so there is nothing to conflict. What the user has committed since grew out of this copy. */
async function copyPrompts(how: Replaying, clone: Clone, base: string, commit: Commit): Promise<string> {
  const isOurs = (path: string) => !how.usersOwn?.has(path) && !how.deleted?.includes(path);
  const changes = (await compareTrees(clone.checkout, [commit.parent, commit.id])).filter(({ path }) => isOurs(path));
  const placements = changes.map(({ path, after }): Placement => [path, after]);
  await updateIndex({ cwd: clone.checkout, env: {} }, ['--index-info'], indexRecords(placements, base.length));
  const copy = await commitStaged(how, clone, base, commit);
  await git(clone.checkout, ['read-tree', '--reset', base]);
  await checkOut(clone, copy);
  return copy;
}

/** Commits what is staged, with an earlier commit's message and author. With nothing staged there is no commit. */
async function commitStaged({ root, sign }: Replaying, clone: Clone, parent: string, like: Commit): Promise<string> {
  const { checkout } = clone;
  const [tree = '', before = ''] = await Promise.all(
    [['write-tree'], ['rev-parse', `${parent}^{tree}`]].map(async (args) => (await git(checkout, args)).trim()),
  );
  if (tree === before) return parent;
  // The program that signs is the user's, and must not be looked for among a writer's files.
  if (sign) await carry({ cwd: checkout, env: {} }, root, tree);
  const commit = await commitTree(sign ? root : checkout, { ...like, tree, parents: [parent], sign });
  setHead(clone, commit);
  return commit;
}

/** Stages a commit's changes on top of what the workspace holds. A conflict is left in the files. */
export async function applyWork({ checkout }: Clone, commit: string, shelf?: Shelf): Promise<Clash | undefined> {
  const result = await runGit(checkout, ['-c', 'rerere.enabled=false', 'cherry-pick', '--no-commit', commit]);
  if (result.exitCode === 0) return shelf && repeatedNumbers(checkout, commit, shelf);
  const files = splitNul(await git(checkout, ['diff-files', '-z', '--name-only', '--diff-filter=U']));
  if (files.length > 0) return { kind: 'conflict', files: [...new Set(files)] };
  throw new CockpitError(
    'git',
    `Commit ${commit.slice(0, 8)} could not be applied to the queue's branch: ${oneLine(result.stderr, 600)}`,
  );
}

/** Git merges two migrations of one number without a word, and only one of them would run. */
export async function repeatedNumbers(checkout: string, commit: string, shelf: Shelf): Promise<Clash | undefined> {
  const changes = await compareTrees(checkout, [`${commit}^`, commit]);
  const added = changes.flatMap(({ path, before }) => (!before && /\/V?\d/.test(path) ? path : []));
  if (added.length === 0) return undefined;
  const { migrations } = await cockpitIn(checkout, shelf);
  // Few cockpits say where the migrations are, and most folders do.
  const named = added.flatMap((path) => /^(?:.*\/)?migrations?(?=\/)/.exec(path)?.[0] ?? []);
  const folders = new Set([...named, ...(migrations ? [posix.join(shelf.project, migrations.folder)] : [])]);
  const reading = { root: checkout, source: diskSource(checkout), problems: [], missing: [] };
  const files = [...folders]
    .flatMap((migrationsDir) => repeatedMigrations({ migrations: readMigrations(reading, { migrationsDir }) }))
    .find((group) => group.files.some((file) => added.some((path) => isUnder([file], path))))?.files;
  return files && { kind: 'migration', files };
}

export function clashText({ kind, files }: Clash, list: (files: string[]) => string): string {
  return kind === 'conflict' ? `has conflicts in ${list(files)}` : `repeats the number of a migration: ${list(files)}`;
}
