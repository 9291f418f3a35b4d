import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { decodeText } from '../../files/decode';
import { isUnder } from '../../files/paths';
import { codeOf, messageOf } from '../../model/errors';
import { fieldsOf, listOf, parseJson } from '../../model/unknown';
import type { Cockpit, CockpitLocation, State } from '../base/model';
import { bookkeeping, stateFolders } from '../base/names';
import { parseNow } from '../read/now';
import { closeOf, nestedCloses, unclosedSince } from './closes';
import type { Revert } from './queries';
import {
  type Commit,
  commitIn,
  commitsBetween,
  NO_GIT,
  readObjects,
  repositoryOf,
  revertsIn,
  treeStatus,
} from './queries';

/** What git knows about a cockpit. Paths are relative to the project. */
export interface History {
  shallow: boolean;
  /** Absent before the first commit. */
  tip?: string | undefined;
  /** Where `last_commit` stands. It is `elsewhere` when the commit exists and is no ancestor of the tip. */
  standing: 'pending' | 'malformed' | 'missing' | 'elsewhere' | 'ancestor';
  /** The full id of `last_commit`, or of the commit that a squash or a rebase put in place of its close. */
  base?: string | undefined;
  /** The commits since `last_commit` that change more than the cockpit, prompts and logs, newest first. */
  work: (Commit & { files: string[] })[];
  /** A merge has brought in work that another close covers. */
  othersClosed?: boolean | undefined;
  /** The recent reverts that still stand. */
  reverts: Revert[];
  /** The projects inside this one that have closed a session of their own since. What they closed is not in `work`. */
  nested: string[];
  /** Absent when a commit is being judged, and not the working tree. */
  tree?: { branch: string; uncommitted: string[]; ignored: string[]; stateIsNew: boolean } | undefined;
  /** The last few commits, along first parents. */
  recent: Commit[];
  /** The cockpit as it stood before the last close. */
  earlier?: { focus: string; shipped: number } | undefined;
}

export interface NoHistory {
  absent: string;
  /** There is a repository, and git would not answer. */
  refused?: boolean | undefined;
}

export interface HistoryOptions {
  /** The full id of the commit to judge in place of the working tree. */
  commit?: string | undefined;
  /** List uncommitted files in the whole project, and not only in the cockpit's own folders. */
  wholeTree?: boolean | undefined;
}

const RECENT = 5;
/** One more process would slow every check, so reverts are looked for only if one of these commits speaks of one. */
const GLANCED_AT = 40;

export const AGENT_FILES = ['CLAUDE.md', 'AGENTS.md'];

/** Every question is put to git at once, and none can reject. */
export async function readHistory(
  { root, folder }: CockpitLocation,
  state: State,
  { commit, wholeTree }: HistoryOptions,
): Promise<History | NoHistory> {
  const written = state.lastCommit?.text.toLowerCase() ?? 'pending';
  const id = /^[0-9a-f]{4,64}$/.test(written) ? written : undefined;
  const own = stateFolders({ folder, state });
  const tipName = commit ?? 'HEAD';
  const atBase = id ? [`${id}^{commit}`, `${id}:./${folder}/now.md`, `${id}:./${state.file}`] : [];
  const atTop = existsSync(join(root, '.git', 'HEAD'));
  const [repository, objects, between, status] = await Promise.allSettled([
    // At a repository's top, its folder answers as well as one more process would.
    atTop ? { prefix: '', shallow: existsSync(join(root, '.git', 'shallow')) } : repositoryOf(root),
    readObjects(root, [...Array.from({ length: GLANCED_AT }, (_, back) => `${tipName}^{commit}~${back}`), ...atBase]),
    id ? commitsBetween(root, id, tipName) : [],
    commit ? undefined : treeStatus(root, wholeTree ? ['.'] : own),
  ]);
  const refused = ({ reason }: PromiseRejectedResult) => ({ absent: messageOf(reason), refused: true });
  if (repository.status === 'rejected') return refused(repository);
  if ('absent' in repository.value) return repository.value;
  if (objects.status === 'rejected') return codeOf(objects.reason) === 'no-git' ? NO_GIT : refused(objects);
  if (status.status === 'rejected') return refused(status);

  const { prefix, shallow } = repository.value;
  const recent = objects.value.slice(0, RECENT);
  const [[tip], [named, now, stateThen]] = [recent, objects.value.slice(GLANCED_AT)];
  // A branch may be named like a commit id.
  const base = id && named?.id.startsWith(id) ? named.id : undefined;
  if (base && tip && between.status === 'rejected') return refused(between);
  const commits = between.status === 'fulfilled' ? between.value : [];
  const placed = tip && commits.every(({ inTip }) => inTip) ? 'ancestor' : 'elsewhere';
  const standing = base ? placed : id ? 'missing' : written === 'pending' ? 'pending' : 'malformed';

  // Adding the cockpit's section to the agent's instructions is part of making the cockpit.
  const isWork = (file: string, files: string[]) =>
    !isUnder(own, file) && !(AGENT_FILES.includes(file) && !stateThen && files.includes(state.file));
  if (tip && id && !shallow && standing !== 'ancestor') {
    // Counting from the commit that brought the close gives one answer, whether or not the old commit lingers.
    const text = await closeOf(root, state.logsDir, tip.id, id).catch(() => undefined);
    const lastCommit = { file: state.file, line: 1, text: text ?? '' };
    if (text && text !== id) return readHistory({ root, folder }, { ...state, lastCommit }, { commit, wholeTree });
  }
  const nested = base && standing === 'ancestor' ? await nestedCloses(root, base, commits).catch(() => []) : [];
  const isClosedInside = (file: string, commitId: string) =>
    nested.some(([project, covered]) => covered.has(commitId) && isUnder([project], file));
  const since = commits
    .map(({ id: short, subject, files }) => ({
      id: short,
      subject,
      files: files.filter((file) => isWork(file, files) && !isClosedInside(file, short)),
    }))
    .filter(({ files }) => standing === 'ancestor' && files.length > 0);
  const closes = commits.filter(({ files }) => files.some((file) => isUnder([state.logsDir], file))).length;
  // The close that named this commit comes after it, and covers nothing more.
  const othersClosed = since.length > 0 && closes > (id === base ? 0 : 1);
  const unclosed =
    othersClosed && tip && base
      ? await unclosedSince(root, state.logsDir, tip.id, base).catch(() => undefined)
      : undefined;
  const work = since.filter((each) => unclosed?.has(each.id) ?? true);
  const messages = [
    ...objects.value.slice(0, GLANCED_AT).map((each) => `${each?.content}`),
    ...commits.map(({ subject }) => subject),
  ];
  const mayRevert = messages.some((message) => /revert/i.test(message));
  const paths = (ignored: boolean) =>
    (status.value?.changes ?? [])
      .filter(({ code }) => (code === '!!') === ignored)
      .map(({ path }) => path.slice(prefix.length));
  return {
    shallow,
    tip: tip?.id,
    standing,
    base,
    work,
    othersClosed,
    reverts: mayRevert ? await revertsIn(root, tipName).catch(() => []) : [],
    nested: nested.map(([project]) => project),
    recent: recent.flatMap((object) => (object ? commitIn(object) : [])),
    tree: status.value && {
      branch: status.value.branch,
      uncommitted: [...new Set(paths(false))],
      ignored: paths(true),
      stateIsNew: status.value.changes.some(({ code, path }) => path === prefix + state.file && /^[A?]/.test(code)),
    },
    earlier: now &&
      stateThen && {
        focus: parseNow(decodeText(now.content).text, '').focus?.text ?? '',
        shipped: listOf(fieldsOf(parseJson(decodeText(stateThen.content).text)).phases_shipped).length,
      },
  };
}

/** The work commits, less those that change only prompts kept outside the prompt folder. */
export function workCommits(cockpit: Cockpit, { work }: History): Commit[] {
  const own = work.length > 0 ? bookkeeping(cockpit) : [];
  return work
    .filter(({ files }) => files.some((file) => !isUnder(own, file)))
    .map(({ id, subject }) => ({ id, subject }));
}
