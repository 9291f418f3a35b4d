// A night's work in the order in which it is worth reading.

import { changedTestsOf } from '../../evidence/experiments/asks';
import { GUARDED, pathMatcher } from '../../evidence/paths';
import { decodeText } from '../../files/decode';
import { runGit } from '../../git/git';
import { isBinary } from '../../git/left-out';
import { compareTrees } from '../../git/listings';
import { patchBetween } from '../../git/objects';
import { patchSections } from '../../git/patch';
import { nightReadingOf, readStateOf } from '../../history/reading';
import { isLockfile, isMigration, isTest } from '../../model/file-kinds';
import { isMissed, missedText } from '../../model/mutant';
import { related } from '../../model/relation';
import type { Run } from '../../model/run';
import { count, oneLine } from '../../model/text';
import type { Project } from '../../runs/project';
import { relocate } from '../../verdict/citations/relocate';
import { lineNow } from '../../verdict/memory/missed-lines';
import { isSettled } from '../../verdict/recommend';

/** The most pressing come first. */
const KINDS = ['finding', 'missed', 'test', 'migration', 'guarded', 'not-tried'] as const;

export interface Look {
  kind: (typeof KINDS)[number];
  line: number;
  why: string;
}

export interface GuideFile {
  prompt: string;
  /** The slice's place in the queue, and its title. */
  label: string;
  runId: string;
  path: string;
  /** The commits that hold its two sides. A side on which it does not exist has none. */
  before?: { commit: string; path: string };
  after?: { commit: string; path: string };
  looks: Look[];
}

/**
 * The files of every shipped slice, or of one. Of a slice that has changed since the user looked, it gives just that
 * change, and beside it no slice that is marked as read, unless the `whole` is asked for.
 */
export async function readingGuide(project: Project, run: Run, only?: string, whole = false): Promise<GuideFile[]> {
  const reading = nightReadingOf(project.store, run.id);
  const isGuarded = await pathMatcher(GUARDED);
  const files: GuideFile[] = [];
  const isSince =
    !whole && !only && run.slices?.some((each) => each.workCommit && readStateOf(reading, each) === 'changed');
  for (const [at, slice] of (run.slices ?? []).entries()) {
    const { prompt, title, runId = '', workCommit: commit } = slice;
    if (!commit || slice.dropped || (only ?? prompt) !== prompt) continue;
    if (isSince && readStateOf(reading, slice) === 'read') continue;
    const turn = run.children.find(({ id }) => id === runId);
    const seen = !whole && readStateOf(reading, slice) === 'changed' ? reading.seen[prompt]?.commit : undefined;
    const earlier = seen && seen !== commit ? await patchesOf(project.root, seen).catch(() => undefined) : undefined;
    const patches = await patchesOf(project.root, commit);
    for (const path of new Set([...patches.keys(), ...(earlier?.keys() ?? [])])) {
      const [now, then] = [patches.get(path), earlier?.get(path)];
      if (earlier && now?.lines === then?.lines) continue;
      const before = then ? then.after : now?.before;
      const after = now ? now.after : then?.before;
      const text = async () => (after && (await tryGitText(project.root, after))) || '';
      const looks = await looksAt(path, now?.first ?? 1, text, turn, isGuarded(path));
      files.push({ prompt, label: `${at + 1}. ${title}`, runId, path, before, after, looks });
    }
  }
  const rankOf = ({ looks, path }: GuideFile) =>
    looks[0] ? KINDS.indexOf(looks[0].kind) : KINDS.length + Number(isTest(path)) + 2 * Number(isLockfile(path));
  return files.sort((one, other) => rankOf(one) - rankOf(other));
}

/** A file's text in a commit. */
export async function tryGitText(
  root: string,
  { commit, path }: { commit: string; path: string },
): Promise<string | undefined> {
  const { exitCode, stdout } = await runGit(root, ['cat-file', 'blob', `${commit}:${path}`]);
  if (exitCode !== 0) return undefined;
  return isBinary(stdout) ? `A binary file of ${count(stdout.length, 'byte')}.` : decodeText(stdout).text;
}

/** By file. `lines` is the same wherever the commit is replayed. */
async function patchesOf(root: string, commit: string) {
  const trees: [string, string] = [`${commit}^`, commit];
  const [changes, patch] = await Promise.all([
    compareTrees(root, trees, { renames: true }),
    patchBetween({ cwd: root, env: {} }, trees, ['-M', '-U0']),
  ]);
  const sections = patchSections(patch.toString());
  return new Map(
    changes.map(({ path, before, after }, at) => {
      const section = sections[at] ?? '';
      const lines = section.includes('\n@@ ') ? section.replace(/^(?:@@|index) .*\n/gm, '') : section;
      const first = Math.max(1, Number(/^@@ \S+ \+(\d+)/m.exec(section)?.[1] ?? 1));
      const sides = { before: before && { commit: trees[0], path: before.path }, after: after && { commit, path } };
      return [path, { ...sides, lines, first }];
    }),
  );
}

async function looksAt(
  path: string,
  first: number,
  text: () => Promise<string>,
  turn: Run | undefined,
  isGuarded: boolean,
) {
  const review = turn && related(turn, 'review').at(-1);
  const findings = review?.findings.filter((each) => each.file === path && !isSettled(each)) ?? [];
  const missed = turn?.mutants?.filter((each) => each.file === path && isMissed(each)) ?? [];
  const untried = turn?.mutants?.filter(({ file, result }) => file === path && result === 'not-tried') ?? [];
  const lines = findings.length + missed.length > 0 ? (await text()).split(/\r?\n/) : [];
  const whole = (kind: Look['kind'], why: string, holds?: boolean): Look[] =>
    holds ? [{ kind, line: first, why }] : [];
  return [
    ...findings.map((each): Look => {
      const line = relocate(each, lines) ?? (each.oldSide ? first : (each.line ?? first));
      return { kind: 'finding', line, why: `Open finding, ${each.severity}: ${oneLine(each.title, 160)}` };
    }),
    ...missed.map(
      (each): Look => ({
        kind: 'missed',
        line: lineNow(each, lines) ?? each.line,
        why: `Not tested: ${missedText(each)}`,
      }),
    ),
    ...whole('test', 'An earlier test was changed', turn && changedTestsOf(turn).includes(path)),
    ...whole('migration', 'A migration', isMigration(path)),
    ...whole('guarded', 'A file that controls agents, CI or hooks', isGuarded),
    // No test is known to vouch for these either. They come in runs, so a file has one stop for them all.
    ...untried.slice(0, 1).map(
      ({ line }): Look => ({
        kind: 'not-tried',
        line,
        why: `We could not check whether the tests cover this line${untried.length > 1 ? ` and ${untried.length - 1} more in this file` : ''}`,
      }),
    ),
  ];
}
