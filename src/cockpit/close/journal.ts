import { existsSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as v from 'valibot';
import { ENCODINGS } from '../../files/decode';
import { namesIn } from '../../files/json';
import { MEGABYTE, readText } from '../../files/read';
import { stateFolder } from '../../files/state-folder';
import { makePrivateFolder, storageError, writeAtomic } from '../../files/write';
import { digest } from '../../git/disk';
import { git, splitNul, tryGit } from '../../git/git';
import { findCommit } from '../../git/revisions';
import type { Env } from '../../model/agent';
import { CockpitError, codeOf } from '../../model/errors';
import { someOf } from '../../model/text';
import { parseJson } from '../../model/unknown';
import { applyEdit, type Edit, holds, revertEdit } from '../edit/edit';
import { alignIndex, commitOnly } from './commit';

const FileEdit = v.object({
  file: v.string(),
  before: v.optional(v.string()),
  after: v.string(),
  encoding: v.picklist(ENCODINGS),
  mode: v.optional(v.number()),
});

/** The step that a close is about to take, kept outside the repository so that a killed close can be settled. */
const Entry = v.pipe(
  v.object({
    pid: v.pipe(v.number(), v.integer(), v.minValue(1)),
    /** Names the project's folder after it has been renamed. */
    folder: v.optional(v.string()),
    message: v.optional(v.string()),
    /** HEAD before the step's commit. */
    head: v.optional(v.string()),
    /** Absent until the first step. */
    files: v.optional(v.array(v.string())),
    edit: v.optional(v.object({ title: v.string(), root: v.string(), files: v.array(FileEdit) })),
  }),
  v.check(({ head, files, edit }) => files !== undefined || (head ?? edit) === undefined),
);

type Entry = Partial<v.InferOutput<typeof Entry>>;

export interface Journal {
  record(step: Omit<Entry, 'pid'>): void;
  close(): void;
}

/** Also the lock: only one close at a time has it. */
export function openJournal(root: string, env: Env): Journal {
  const path = journalPath(root, env);
  makePrivateFolder(dirname(path));
  try {
    writeFileSync(path, JSON.stringify({ pid: process.pid }), { flag: 'wx' });
  } catch (error) {
    throw codeOf(error) === 'EEXIST' ? busy(path) : storageError(path, error);
  }
  return {
    record: (step) => writeAtomic(path, JSON.stringify({ pid: process.pid, folder: identityOf(root), ...step })),
    close: () => rmSync(path, { force: true }),
  };
}

export function hasUnsettledClose(root: string, env: Env): boolean {
  return entryAt(findJournal(root, env)) !== undefined;
}

/** Finishes or rolls back a close that was killed, and says which. Undefined when there was none. */
export async function settleClose(root: string, env: Env): Promise<string | undefined> {
  const path = findJournal(root, env);
  const entry = entryAt(path);
  if (!entry) return undefined;
  if (entry.pid && isOwnProcess(entry.pid)) throw busy(path);
  const outcome = await settle(root, entry);
  for (const leftover of [path, ...(entry.edit?.files ?? []).map(({ file }) => join(root, file))]) {
    rmSync(join(dirname(leftover), `.${basename(leftover).slice(0, 100)}.${entry.pid}.tmp`), { force: true });
  }
  rmSync(path, { force: true });
  return `An earlier close was interrupted. ${outcome}`;
}

async function settle(root: string, { head, files, edit: recorded, message }: Entry): Promise<string> {
  if (!files) return 'It had written nothing.';
  const edit = recorded && { ...recorded, root };
  if ((await findCommit(root, 'HEAD')) !== head) {
    const subject = (await tryGit(root, ['log', '-1', '--format=%B'])) ?? '';
    const isOurs =
      (await findCommit(root, 'HEAD^')) === head &&
      subject.includes(message?.split('\n')[0]?.trim() ?? (edit ? 'chore(cockpit)' : ''));
    if (isOurs) {
      await alignIndex(root, 'HEAD', files);
      return edit
        ? 'It had made its commits, and is now complete.'
        : 'It had committed your work, and that commit is kept.';
    }
    if (!edit) return 'It had not touched the cockpit.';
    if (!head || (await tryGit(root, ['merge-base', '--is-ancestor', head, 'HEAD'])) === undefined) {
      return "The branch has changed since, so the cockpit's files are left as they are.";
    }
    const committed = splitNul(await git(root, ['diff', '--name-only', '-z', '--relative', head, 'HEAD', '--']));
    if (edit.files.some(({ file }) => committed.includes(file))) return finish(edit, files, committed, message);
  }
  const touched = edit?.files.find(
    (change) => !holds(root, change, change.after) && !holds(root, change, change.before),
  );
  if (touched) return `${touched.file} has been edited since, so the cockpit's files are left as they are.`;
  if (edit) revertEdit(edit);
  return 'Its changes to the cockpit are rolled back.';
}

/** Someone has committed part of the close, so only going on leaves it whole. */
async function finish(
  edit: Edit,
  files: string[],
  committed: string[],
  message = 'chore(cockpit): close',
): Promise<string> {
  const { root } = edit;
  const rest = edit.files.filter(({ file }) => !committed.includes(file));
  applyEdit({ ...edit, files: rest.filter((change) => holds(root, change, change.before)) });
  const owed = rest.map(({ file }) => file).filter((file) => files.includes(file));
  if (owed.length === 0) return 'Its changes to the cockpit have been committed since, so that session is closed.';
  await commitOnly(root, await findCommit(root, 'HEAD'), {
    message,
    files: owed.map((file) => ({ file, change: 'changed' })),
  });
  await alignIndex(root, 'HEAD', owed);
  return `Part of that close has been committed since. The rest (${someOf(owed)}) is now committed too, so that session is closed.`;
}

function findJournal(root: string, env: Env): string {
  const own = journalPath(root, env);
  if (existsSync(own)) return own;
  const isOurs = (path: string) =>
    v.is(v.object({ folder: v.literal(identityOf(root)) }), parseJson(readText(path, 256 * MEGABYTE)?.text ?? ''));
  return (
    namesIn(dirname(own))
      .filter((name) => name.endsWith('.json'))
      .map((name) => join(dirname(own), name))
      .find(isOurs) ?? own
  );
}

function identityOf(root: string): string {
  const { dev, ino, birthtimeNs } = statSync(root, { bigint: true });
  return `${dev} ${ino} ${birthtimeNs}`;
}

function entryAt(path: string): Entry | undefined {
  const text = readText(path, 256 * MEGABYTE)?.text;
  if (text === undefined) return undefined;
  // A close that was killed as it took the lock leaves an empty file.
  if (text === '') return {};
  const parsed = v.safeParse(Entry, parseJson(text));
  if (parsed.success) return parsed.output;
  const field = v.getDotPath(parsed.issues[0]);
  throw new CockpitError(
    'unreadable',
    `An earlier close was interrupted, and its journal, ${path}, is damaged${field ? ` at "${field}"` : ''}. Nothing was changed. Use git to see what that close changed, and keep or discard those changes. Then delete the journal.`,
  );
}

function journalPath(root: string, env: Env): string {
  return join(stateFolder(env), 'closing', `${digest(realpathSync.native(root), 24)}.json`);
}

/** The journal is this user's, so a pid that another user now holds is no close under way. */
function isOwnProcess(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

function busy(path: string): CockpitError {
  return new CockpitError(
    'busy',
    `Another close is under way in this project. Wait for it. If no close is running, delete ${path}.`,
  );
}
