// Which state folder is a checkout's. It is named after the checkout's first path, and follows it wherever it goes.

import { existsSync, lstatSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as v from 'valibot';
import { namesIn, readJson, readStored, writeJson } from '../files/json';
import { stateFolder } from '../files/state-folder';
import { makePrivateFolder } from '../files/write';
import { digest } from '../git/disk';
import { clonedFrom, headLog } from '../git/git-folder';
import type { Env } from '../model/agent';
import type { Infer } from '../model/schema';
import { optionalText, text, texts } from '../model/schema';
import { fieldsOf, stringOf } from '../model/unknown';
import { ifDiskAllows } from './output';

const CLAIM = v.object({
  /** Where the checkout was last seen. */
  root: text,
  /** Those of the folders that have had this state, the latest first: a fresh clone takes over from the one before. */
  identities: texts,
  /** The first entry of its reflog, which is all that a move to another disk leaves to know it by. */
  origin: optionalText,
  /** For a linked worktree: the state folder of its repository. */
  home: optionalText,
});

interface Candidate {
  folder: string;
  claim?: Infer<typeof CLAIM>;
}

interface Trace {
  root: string;
  commit: unknown;
  at: number;
}

const MOST_IDENTITIES = 5;
const RUNS_LOOKED_AT = 20;

export interface CheckoutFolder {
  folder: string;
  /** Makes the folder, and notes whose it is. Merely looking makes none. */
  claim(): void;
}

export function checkoutFolder(root: string, env: Env, home?: string): CheckoutFolder {
  const usual = usualFolder(root, env);
  const identity = identityOf(root);
  const isOwn = ({ claim }: Candidate) => claim?.identities.includes(identity) ?? false;
  const first = candidate(usual);
  if (first.claim?.root === root && (identity === '' || isOwn(first))) return { folder: usual, claim() {} };

  const all = namesIn(dirname(usual)).map((name) => candidate(join(dirname(usual), name)));
  const here = all.filter(({ folder, claim }) => (claim ? claim.root === root : folder === usual));
  const found = all.find(isOwn) ?? here.find((each) => !wasSetAside(each, root)) ?? orphanOf(root, all);
  // From the same listing: a folder that has appeared since is this checkout's own, made by a command beside this one.
  const isTaken = all.some((each) => each.folder === usual);
  const folder = found?.folder ?? (isTaken ? `${usual}-${digest(identity, 6)}` : usual);
  let claimed = found?.claim?.root === root && (identity === '' || isOwn(found));
  const claim = () =>
    ifDiskAllows(() => {
      if (claimed) return;
      // One that comes back, from wherever it was moved to, takes its state from those that took it over meanwhile.
      const earlier = found?.claim?.identities ?? [];
      const identities = [identity, ...earlier.slice(earlier.indexOf(identity) + 1)]
        .filter(Boolean)
        .slice(0, MOST_IDENTITIES);
      writeJson(join(makePrivateFolder(folder), 'checkout.json'), { root, identities, origin: originOf(root), home });
      claimed = true;
    });
  if (found) claim();
  return { folder, claim };
}

export function usualFolder(root: string, env: Env): string {
  const key = digest(root, 12);
  const name = basename(root).replace(/[^\w-]/g, '_');
  return join(stateFolder(env), 'trees', `${name.slice(0, 40)}-${key}`);
}

/** The state folders whose checkout is no longer where it was last seen. */
export function foldersLeftBehind(env: Env): { folder: string; root: string; home?: string }[] {
  const trees = join(stateFolder(env), 'trees');
  return namesIn(trees)
    .map((name) => candidate(join(trees, name)))
    .flatMap(({ folder, claim }) => (claim && !existsSync(claim.root) ? { ...claim, folder } : []));
}

function candidate(folder: string): Candidate {
  return { folder, claim: readStored(join(folder, 'checkout.json'), CLAIM) };
}

/** A rename keeps both numbers. An inode alone goes to the next new folder, so without a birth time there is none. */
function identityOf(folder: string): string {
  try {
    const { ino, birthtimeNs } = lstatSync(folder, { bigint: true });
    return birthtimeNs > 0 ? `${ino}-${birthtimeNs}` : '';
  } catch {
    return '';
  }
}

function originOf(root: string): string | undefined {
  const [first] = headLog(root);
  return first && `${first.commit} ${first.at}`;
}

/** The checkout that was here is now beside this one, or is what this one was cloned from, and keeps its history. */
function wasSetAside({ claim }: Candidate, root: string): boolean {
  const [latest] = claim?.identities ?? [];
  if (latest === undefined) return false;
  const beside = namesIn(dirname(root)).map((name) => join(dirname(root), name));
  return [...beside, clonedFrom(root) ?? ''].some((folder) => identityOf(folder) === latest);
}

/** The state of a checkout that is gone from its path, and that this one is shown by its reflog, or by its times, to be. */
function orphanOf(root: string, all: Candidate[]): Candidate | undefined {
  const [log, origin] = [headLog(root), originOf(root)];
  if (log.length === 0) return undefined;
  return all.find(({ folder, claim }) => {
    if (claim && existsSync(claim.root)) return false;
    if (claim?.origin) return claim.origin === origin && !stoodBeside(root, { folder, claim });
    const traces = tracesIn(folder);
    // Its claim is damaged.
    if (!claim && traces.at(-1)?.root === root) return true;
    if (!claim && traces.every(({ commit }) => commit === undefined)) return wasRenamedFrom(root, traces.at(-1));
    // A clone that was made later has the same commits, but had none of them when the run started.
    return traces.some(
      (trace) =>
        !existsSync(claim?.root ?? trace.root) &&
        log.some(({ commit, at }) => commit === trace.commit && at <= trace.at),
    );
  });
}

/**
 * Copies, and worktrees made in one second, start their reflogs alike. But a move to another disk makes every file
 * anew, so a checkout with a file from before the claim is another one. Without identities, it may be a mere rename.
 */
function stoodBeside(root: string, { folder, claim }: Candidate): boolean {
  const statsOf = (...parts: string[]) => lstatSync(join(...parts), { throwIfNoEntry: false });
  const claimedAt = statsOf(folder, 'checkout.json')?.mtimeMs ?? 0;
  const isOlder = (name: string) => (statsOf(root, name)?.ctimeMs ?? claimedAt) < claimedAt;
  return Boolean(claim?.identities.length) && namesIn(root).some(isOlder);
}

/** For runs that name no commit, such as gates. A rename changes a folder's status time, and not that of its content. */
function wasRenamedFrom(root: string, trace?: Trace): boolean {
  if (!trace || existsSync(trace.root)) return false;
  const { birthtimeMs, mtimeMs, ctimeMs } = lstatSync(root);
  const isNear = dirname(trace.root) === dirname(root) || basename(trace.root) === basename(root);
  return isNear && birthtimeMs <= trace.at && ctimeMs > Math.max(trace.at, mtimeMs);
}

/** Where its latest runs worked, and on top of which commit. A folder of 0.1 says nothing else about its checkout. */
function tracesIn(folder: string): Trace[] {
  return namesIn(join(folder, 'runs'))
    .sort()
    .slice(-RUNS_LOOKED_AT)
    .flatMap((id) => {
      const fields = (name: string) => fieldsOf(readJson(join(folder, 'runs', id, name)));
      const { tree, plan } = fields('plan.json');
      const root = stringOf(fieldsOf(tree).root);
      if (root === undefined) return [];
      const { subject, startedAt } = fields('run.json');
      const commit =
        fieldsOf(fields('snapshots.json').before).head ?? fieldsOf(subject).base ?? fieldsOf(fieldsOf(plan).target).rev;
      return { root, commit, at: Date.parse(String(startedAt)) };
    });
}
